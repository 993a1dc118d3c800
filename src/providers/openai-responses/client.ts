import { map } from 'rxjs';
import { imagesOf } from '../../protocol/messages.js';
import type { Message, ModelChunk, ModelRequest } from '../../protocol/model.js';
import { type Api, bearer, type ClientOptions, COMMON_NAMES, type ModelClient } from '../client/api.js';
import { createClient } from '../client/create-client.js';
import { argumentsJson, isResult, piecesOf } from '../client/messages.js';
import { openaiFormat } from '../client/output-schema.js';

/** Plain text, unless there is an image. */
function contentOf(message: Message): string | object[] {
  if (!imagesOf(message).length) return message.content;
  return piecesOf(message).flatMap((piece): object[] => {
    if (piece.type === 'image') return [{ type: 'input_image', image_url: piece.url, detail: 'auto' }];
    return piece.type === 'text' ? [{ type: 'input_text', text: piece.text }] : [];
  });
}

function toItems(message: Message): object[] {
  const { role, toolCall } = message;
  if (isResult(message))
    return [{ type: 'function_call_output', call_id: toolCall!.id, output: contentOf(message) }];
  if (role !== 'assistant') return [{ type: 'message', role, content: contentOf(message) }];
  let phase: string | undefined;
  const items = piecesOf(message).flatMap((piece): object[] => {
    if (piece.type === 'text') return [{ type: 'message', role, content: piece.text, phase }];
    if (piece.type === 'call')
      return [
        {
          type: 'function_call',
          call_id: piece.call.id,
          name: piece.call.name,
          arguments: argumentsJson(piece.call),
        },
      ];
    if (piece.type !== 'opaque') return [];
    const data = piece.data as { phase?: string };
    phase = data.phase;
    return phase ? [] : [data];
  });
  // Reasoning that nothing follows is refused.
  return items.slice(0, items.findLastIndex((item) => (item as { type: string }).type !== 'reasoning') + 1);
}

const API: Api = {
  provider: 'openai-responses',
  baseUrl: 'https://api.openai.com/v1',
  path: () => '/responses',
  headers: bearer,
  maxStops: 0,
  isShared: true,
  names: COMMON_NAMES,
  body({ messages, tools, output }, { model }) {
    const format = openaiFormat(output);
    return {
      model,
      input: messages.flatMap(toItems),
      // Strict mode, the default here, refuses schemas with optional fields.
      tools: tools?.map((tool) => ({ type: 'function', ...tool.function, strict: false })),
      text: format && { format: { type: 'json_schema', ...format } },
      store: false,
      include: ['reasoning.encrypted_content'],
      stream: true,
    };
  },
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
    ? Object.assign(
        (request: ModelRequest) => client(request).pipe(map((chunk) => markCut(chunk, limit))),
        client,
      )
    : client;
}
