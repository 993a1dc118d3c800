import { map } from 'rxjs';
import type { Message, ModelChunk } from '../protocol/model.js';
import { type Api, bearer, type ClientOptions, type ModelClient } from './api.js';
import { createClient } from './create-client.js';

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

/** llama.cpp calls a reply that reached the limit `completed`, and only its usage shows the cut. */
function markCut(chunk: ModelChunk, limit: number): ModelChunk {
  if (chunk.type !== 'finish' || chunk.reason === 'filtered' || !chunk.usage) return chunk;
  return chunk.usage.outputTokens >= limit ? { ...chunk, reason: 'length' } : chunk;
}

/** OpenAI's Responses API. It takes no stop sequences, so end steps with `until`. */
export function openaiResponses(options: ClientOptions): ModelClient {
  const client = createClient(API, options);
  const limit = options.body?.['max_output_tokens'];
  return typeof limit === 'number'
    ? (request) => client(request).pipe(map((chunk) => markCut(chunk, limit)))
    : client;
}
