import { calculator, type Message, type Model } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { chatHandler } from 'stepstream/server';

export interface App {
  model: Model;
  userOf: (request: Request) => Promise<string | null>;
  save: (user: string, chatId: string, messages: Message[]) => Promise<void>;
}

// Next.js, in app/api/chat/[[...path]]/route.ts:  export { handle as GET, handle as POST, handle as DELETE }
// Hono:                                           app.all('/api/chat/*', (c) => handle(c.req.raw))
export function createHandler({ model, userOf, save }: App): (request: Request) => Promise<Response> {
  return chatHandler({
    agent: createAgent({ model, tools: [calculator()], instructions: 'You are a patient tutor.' }),
    owner: userOf,
    onFinish: ({ owner, chatId, input, messages }) => save(owner, chatId, [...input.slice(-1), ...messages]),
    onError: console.error,
  });
}
