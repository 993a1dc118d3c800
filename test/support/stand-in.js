import { CLIENTS } from './providers.js';
import { serve } from './server.js';
import { bodyOf } from './wire.js';

export const refusal = (message, status = 400) => ({ status, error: { message } });

/**
 * A client, and a loopback server that enforces a provider's rule. `rule(body, request)` gives a `refusal`, a reply for
 * `bodyOf`, a list of frames, or nothing for the answer "Done". With a `baseUrl`, requests for it come here instead.
 */
export async function standIn(provider, rule, options = {}) {
  const bodies = [];
  const statuses = [];
  const { url } = await serve((response, _index, request) => {
    if (!request.body) return response.end();
    bodies.push(request.body);
    const reply = rule(request.body, request) || { text: ['Done'] };
    statuses.push(reply.status ?? 200);
    if (reply.error) return response.writeHead(reply.status).end(JSON.stringify({ error: reply.error }));
    response.end(Array.isArray(reply) ? reply.flat(Infinity).join('') : bodyOf(provider, reply));
  });
  const forward = (address, init) => fetch(url + new URL(address).pathname, init);
  const route = options.baseUrl ? { fetch: forward } : { baseUrl: url };
  return { bodies, statuses, model: CLIENTS[provider]({ model: 'm', ...options, ...route }) };
}

export const holds = (body, text) => JSON.stringify(body).includes(text);
export const callOf = (name, json = '{}') => ({ call: { name, arguments: [json] } });
