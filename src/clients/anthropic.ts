import type { Message } from '../protocol/model.js';
import type { Api, ClientOptions, ModelClient } from './api.js';
import { createClient } from './create-client.js';
import { argumentsObject, splitSystem } from './messages.js';

function toMessage({ role, content, toolCall: call }: Message): object {
  if (!call) return { role, content };
  if (role === 'tool')
    return { role: 'user', content: [{ type: 'tool_result', tool_use_id: call.id, content }] };
  const use = { type: 'tool_use', id: call.id, name: call.name, input: argumentsObject(call) };
  return { role, content: content ? [{ type: 'text', text: content }, use] : [use] };
}

const API: Api = {
  provider: 'anthropic',
  baseUrl: 'https://api.anthropic.com',
  version: '/v1',
  path: () => '/messages',
  headers: (apiKey) => ({ 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' }),
  maxStops: Infinity,
  body({ messages, stop, tools }, model) {
    const { system, turns } = splitSystem(messages);
    return {
      model,
      max_tokens: 4096,
      system,
      messages: turns.map(toMessage),
      stop_sequences: stop,
      tools: tools?.map(({ function: { parameters, ...tool } }) => ({ ...tool, input_schema: parameters })),
      stream: true,
    };
  },
};

/** Anthropic's Messages API. `max_tokens` is 4096 unless `body` sets it. */
export function anthropic(options: ClientOptions): ModelClient {
  return createClient(API, options);
}
