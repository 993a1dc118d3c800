import { toSSEResponse } from 'stepstream';
import type { Agent } from 'stepstream/agents';

// Next.js: export const POST = chatHandler(agent)
// Hono:    app.post('/api/chat', (c) => chatHandler(agent)(c.req.raw))
export function chatHandler(agent: Agent): (request: Request) => Promise<Response> {
  return async (request) => {
    const { message } = (await request.json()) as { message: string };
    return toSSEResponse(agent.run(message), { signal: request.signal, onError: console.error });
  };
}
