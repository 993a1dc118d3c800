import { anthropic, gemini, ollama, openaiChat, openaiResponses } from 'stepstream';
import { summarise } from './replies.js';
import { bodyOf } from './wire.js';

export const CLIENTS = {
  'openai-chat': openaiChat,
  'openai-responses': openaiResponses,
  anthropic,
  gemini,
  ollama,
};

/** A client whose `fetch` gives each reply in turn, and then a plain answer. It opens no connection. */
export function mockClient(provider, replies = [], options = {}) {
  const sent = { urls: [], bodies: [] };
  const fetch = async (url, { body }) => {
    sent.urls.push(url);
    const reply = replies[sent.bodies.push(JSON.parse(body)) - 1] ?? bodyOf(provider, { text: ['Done'] });
    return reply instanceof Response ? reply : new Response([reply].flat().join(''));
  };
  return {
    ...sent,
    model: CLIENTS[provider]({ model: 'm', baseUrl: 'http://127.0.0.1:1', retryDelay: 1, fetch, ...options }),
  };
}

export const user = { role: 'user', content: 'Hi' };
export const failure = (status, error, headers) =>
  new Response(JSON.stringify({ error }), { status, headers });
export const toolOf = (name, parameters = { type: 'object', properties: {} }) => ({
  type: 'function',
  function: { name, description: '', parameters },
});

/** One request through a mock client: its reply, put together, and what was sent. */
export async function sent(provider, request, options, replies) {
  const { model, bodies, urls } = mockClient(provider, replies, options);
  return {
    ...(await summarise(model({ messages: [user], ...request }))),
    body: bodies[0],
    bodies,
    url: urls[0],
  };
}
