// A chat on Cloudflare Workers, as docs/recipes.md mounts it. The test plays the provider.
import { env, waitUntil } from 'cloudflare:workers';
import { defineTool, openaiChat } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { chatHandler } from 'stepstream/server';

const seen = { outcomes: [], errors: [], paid: 0 };
const pay = defineTool({ name: 'pay', description: '', sensitive: true, execute: () => ++seen.paid });
const options = {
  agent: createAgent({ model: openaiChat({ model: 'm', baseUrl: env.provider }), tools: [pay] }),
  owner: () => 'ann',
  protocol: 'stepstream',
  limits: { lease: 2000 },
  onFinish: ({ outcome }) => seen.outcomes.push(outcome),
  onError: (error) => seen.errors.push(error.code ?? error.stack),
};
const handle = chatHandler(env.host === 'waitUntil' ? { ...options, waitUntil } : options);

export class Chats {
  handle = chatHandler({ ...options, waitUntil });
  fetch(request) {
    return this.handle(request);
  }
}

export default {
  fetch(request) {
    if (request.url.endsWith('/seen')) return Response.json(seen);
    return env.host === 'object' ? env.chats.getByName('ann').fetch(request) : handle(request);
  },
};
