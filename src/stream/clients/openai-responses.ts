import type { Message } from '../../core/model.js';
import { createClient } from './create-client.js';
import { type Api, bearer, type ClientOptions, type ModelClient } from './model.js';

function toItems({ role, content, toolCall: call }: Message): object[] {
  const message = { type: 'message', role, content };
  if (!call) return [message];
  if (role === 'tool') return [{ type: 'function_call_output', call_id: call.id, output: content }];
  const item = { type: 'function_call', call_id: call.id, name: call.name, arguments: call.arguments };
  return content ? [message, item] : [item];
}

const API: Api = {
  provider: 'openai-responses',
  baseUrl: 'https://api.openai.com/v1',
  path: () => '/responses',
  headers: bearer,
  maxStops: 0,
  body: ({ messages, tools }, model) => ({
    model,
    input: messages.flatMap(toItems),
    // Strict mode, the default here, refuses schemas with optional fields.
    tools: tools?.map((tool) => ({ type: 'function', ...tool.function, strict: false })),
    stream: true,
  }),
};

/** OpenAI's Responses API. It takes no stop sequences, so end steps with `until`. */
export function openaiResponses(options: ClientOptions): ModelClient {
  return createClient(API, options);
}
