import type { Message } from '../protocol/model.js';
import { type Api, bearer, type ClientOptions, type ModelClient } from './api.js';
import { createClient } from './create-client.js';
import { argumentsObject } from './messages.js';

function toMessage({ role, content, toolCall: call }: Message): object {
  if (!call) return { role, content };
  if (role === 'tool') return { role, content, tool_name: call.name };
  return { role, content, tool_calls: [{ function: { name: call.name, arguments: argumentsObject(call) } }] };
}

const API: Api = {
  provider: 'ollama',
  baseUrl: 'http://127.0.0.1:11434',
  version: '/api',
  path: () => '/chat',
  headers: bearer,
  maxStops: Infinity,
  body: ({ messages, stop, tools }, model) => ({
    model,
    messages: messages.map(toMessage),
    options: stop && { stop },
    tools,
    stream: true,
  }),
};

/** Ollama's own chat API. */
export function ollama(options: ClientOptions): ModelClient {
  return createClient(API, options);
}
