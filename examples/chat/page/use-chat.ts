import { useEffect, useReducer, useRef } from 'react';
import type { Subscription } from 'rxjs';
import { type Conversation, type Message, readSSE, reduceConversation } from 'stepstream';
import { reduceTimings, type StepTiming } from './timings.js';

const HISTORY_TURNS = 6;
const HISTORY_CHARACTERS = 4000;

export interface ChatState {
  conversation: Conversation;
  /** For each turn, its steps. */
  timings: StepTiming[][];
  send: (message: string, agent: string) => void;
  stop: () => void;
}

function historyOf(conversation: Conversation): Message[] {
  return conversation
    .filter(({ outcome, answer }) => outcome === 'answered' && answer)
    .slice(-HISTORY_TURNS)
    .flatMap(({ task, answer }) => [
      { role: 'user', content: (task ?? '').slice(0, HISTORY_CHARACTERS) },
      { role: 'assistant', content: answer.slice(0, HISTORY_CHARACTERS) },
    ]);
}

export function useChat(): ChatState {
  const [conversation, dispatch] = useReducer(reduceConversation, []);
  const [timings, dispatchTiming] = useReducer(reduceTimings, []);
  const run = useRef<Subscription>(undefined);
  useEffect(() => () => run.current?.unsubscribe(), []);

  const take: typeof dispatch = (event) => {
    dispatch(event);
    dispatchTiming({ type: event.type, at: performance.now() });
  };

  const send = (message: string, agent: string): void => {
    // The turn starts here, so that the message shows at once, and even if the server refuses it.
    take({ type: 'runStart', agent: 'react', task: message, traceId: '' });
    const body = JSON.stringify({ message, agent, history: historyOf(conversation) });
    run.current = readSSE(
      fetch('/api/chat', { method: 'POST', headers: { 'content-type': 'application/json' }, body }),
    ).subscribe({
      next: (event) => event.type !== 'runStart' && take(event),
      error: (error: Error) => take({ type: 'error', message: error.message }),
    });
  };

  const stop = (): void => {
    run.current?.unsubscribe();
    take({ type: 'abort' });
  };
  return { conversation, timings, send, stop };
}
