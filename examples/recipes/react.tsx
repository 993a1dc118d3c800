import { type ReactNode, useEffect, useState } from 'react';
import { scan } from 'rxjs';
import { type Conversation, readSSE, reduceConversation, type RunEvent } from 'stepstream';

/** One answer from a `chatHandler` whose protocol is `'stepstream'`. */
export function Answer({ message }: { message: string }): ReactNode {
  const [conversation, setConversation] = useState<Conversation>([]);
  const [error, setError] = useState<Error>();

  useEffect(() => {
    const headers = { 'content-type': 'application/json' };
    const body = JSON.stringify({
      chatId: crypto.randomUUID(),
      messages: [{ role: 'user', content: message }],
    });
    const run = readSSE<RunEvent>(fetch('/api/chat', { method: 'POST', headers, body }))
      .pipe(scan(reduceConversation, []))
      .subscribe({ next: setConversation, error: setError });
    return () => {
      run.unsubscribe();
      setError(undefined);
    };
  }, [message]);

  return <p>{error?.message ?? conversation.at(-1)?.answer}</p>;
}
