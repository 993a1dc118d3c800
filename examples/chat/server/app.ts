import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { toSSEResponse } from 'stepstream';
import { createPlanExecuteAgent, createReActAgent, createReflexionAgent } from 'stepstream/agents';
import { z } from 'zod';
import { buildAssets } from './assets.js';
import type { Backend } from './backend.js';

const MAX_BODY_BYTES = 256 * 1024;
const AGENTS = { react: createReActAgent, plan: createPlanExecuteAgent, reflexion: createReflexionAgent };

const ChatRequest = z.object({
  agent: z.enum(['react', 'plan', 'reflexion']).default('react'),
  message: z.string().trim().min(1).max(8000),
  history: z.array(z.object({ role: z.enum(['user', 'assistant']), content: z.string() })).default([]),
});

export async function createApp(backend: Backend, { isLoopback }: { isLoopback: boolean }): Promise<Hono> {
  const app = new Hono();
  app.use(secureHeaders({ contentSecurityPolicy: { defaultSrc: ["'self'"], imgSrc: ['data:'] } }));
  app.use(async (c, next) => {
    // Another site could point its own name at this machine, and spend the key.
    const isLocal = ['localhost', '127.0.0.1', '[::1]'].includes(new URL(c.req.url).hostname);
    return isLoopback && !isLocal ? c.json({ error: 'This server answers only to localhost' }, 403) : next();
  });

  for (const [route, { type, body }] of Object.entries(await buildAssets())) {
    app.get(route, (c) => c.body(body, 200, { 'content-type': `${type}; charset=utf-8` }));
  }
  app.get('/api/model', (c) => c.json({ label: backend.label, isScripted: backend.isScripted }));

  const limit = bodyLimit({
    maxSize: MAX_BODY_BYTES,
    onError: (c) => c.json({ error: `The request is larger than ${MAX_BODY_BYTES} bytes` }, 413),
  });
  app.post('/api/chat', limit, async (c) => {
    // A page on another site cannot send this type without asking first.
    if (!c.req.header('content-type')?.startsWith('application/json'))
      return c.json({ error: 'Send JSON' }, 415);
    const { data, error } = ChatRequest.safeParse(await c.req.json().catch(() => undefined));
    if (error) return c.json({ error: z.prettifyError(error) }, 400);

    const model = backend.createModel(data.agent === 'reflexion');
    const agent = AGENTS[data.agent]({ model, tools: backend.tools, deadline: 300_000 });
    return toSSEResponse(agent.run(data.message, { history: data.history }), { signal: c.req.raw.signal });
  });
  return app;
}
