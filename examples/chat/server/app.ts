import { Hono } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { secureHeaders } from 'hono/secure-headers';
import { parse } from 'hono/utils/cookie';
import type { Model } from 'stepstream';
import { chatHandler, memoryStore } from 'stepstream/server';
import { SUGGESTIONS } from '#demo';
import { createAgents } from './agents.js';
import { buildAssets } from './assets.js';
import { FORMAT_SUGGESTIONS } from './format-script.js';
import { lookUps } from './look-ups.js';
import { watchStalls } from './stalls.js';

interface AppOptions {
  /** Undefined for the scripted one. */
  model: Model | undefined;
  label: string;
  isLoopback: boolean;
}

/** Where an application would look up its user, this gives each browser a random name. */
function visitorOf(request: Request): string | undefined {
  return parse(request.headers.get('cookie') ?? '')['visitor'];
}

export async function createApp({ model, label, isLoopback }: AppOptions): Promise<Hono> {
  const app = new Hono();
  app.use(secureHeaders({ contentSecurityPolicy: { defaultSrc: ["'self'"], imgSrc: ['data:'] } }));
  app.use(async (c, next) => {
    // Another site could point its own name at this machine, and spend the key.
    const isLocal = ['localhost', '127.0.0.1', '[::1]'].includes(new URL(c.req.url).hostname);
    return isLoopback && !isLocal ? c.json({ error: 'This server answers only to localhost' }, 403) : next();
  });

  for (const [route, { type, body }] of Object.entries(await buildAssets())) {
    app.get(route, (c) => {
      if (!getCookie(c, 'visitor'))
        setCookie(c, 'visitor', crypto.randomUUID(), { httpOnly: true, sameSite: 'Lax' });
      return c.body(body, 200, { 'content-type': `${type}; charset=utf-8` });
    });
  }
  const status = {
    label,
    suggestions: model ? [] : [...FORMAT_SUGGESTIONS, ...SUGGESTIONS],
    startedAt: Date.now(),
  };
  const stalls = watchStalls();
  app.get('/api/status', (c) => c.json({ ...status, stalls: stalls(), now: Date.now() }));
  app.get('/api/look-ups/:traceId', (c) => c.json(lookUps.get(c.req.param('traceId')) ?? []));

  const store = memoryStore();
  for (const [name, agent] of createAgents(model)) {
    const handle = chatHandler({
      agent,
      store,
      owner: visitorOf,
      protocol: 'stepstream',
      limits: { maxBodyBytes: 256 * 1024 },
      onError: (error) => console.error(String(error)),
    });
    app.all(`/api/chat/${name}/*`, (c) => handle(c.req.raw));
  }
  return app;
}
