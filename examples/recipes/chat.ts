import { calculator, type Model, type Usage } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { type ChatHandler, chatHandler, type History } from 'stepstream/server';

export interface App {
  model: Model;
  userOf: (request: Request) => Promise<string | null>;
  /** Such as `postgresHistory(pool)`. Without one, chats last as long as the process. */
  history?: History;
  bill: (user: string, usage: Usage) => Promise<void>;
}

// Next.js, in app/api/chat/[[...path]]/route.ts:  export { handle as GET, handle as POST, handle as DELETE }
// Hono:                                           app.all('/api/chat/*', (c) => handle(c.req.raw))
export function createHandler({ model, userOf, history, bill }: App): ChatHandler {
  return chatHandler({
    agent: createAgent({ model, tools: [calculator()], instructions: 'You are a patient tutor.' }),
    owner: userOf,
    history,
    onFinish: ({ owner, usage }) => bill(owner, usage),
    onError: console.error,
  });
}
