import { callsOf, imagesOf } from '../../protocol/messages.js';
import type { Message } from '../../protocol/model.js';
import { addDetail, type ReasoningDetail } from './reasoning-details.js';
import { type Api, bearer, type ClientOptions, COMMON_NAMES, type ModelClient } from '../client/api.js';
import { createClient } from '../client/create-client.js';
import { argumentsJson, isResult, opaqueOf, type Piece, piecesOf, turnsOf } from '../client/messages.js';
import { openaiFormat } from '../client/output-schema.js';

/** What the decoder kept of a reply. */
interface Kept {
  reasoning_content?: string;
  reasoning?: string;
  reasoning_details?: ReasoningDetail[];
  extra_content?: unknown;
  callId?: string;
}

function toPart(piece: Piece): object[] {
  if (piece.type === 'image') return [{ type: 'image_url', image_url: { url: piece.url } }];
  return piece.type === 'text' ? [piece] : [];
}

function reasoningOf(kept: Kept[]): Kept {
  const joined = (field: 'reasoning_content' | 'reasoning'): string | undefined =>
    kept.map((each) => each[field] ?? '').join('') || undefined;
  const details: ReasoningDetail[] = [];
  for (const fragment of kept.flatMap((each) => each.reasoning_details ?? [])) addDetail(details, fragment);
  return {
    reasoning_content: joined('reasoning_content'),
    reasoning: joined('reasoning'),
    reasoning_details: details.length ? details : undefined,
  };
}

function toMessage(message: Message): object {
  const { role, content } = message;
  if (role !== 'assistant')
    return { role, content: imagesOf(message).length ? piecesOf(message).flatMap(toPart) : content };
  const kept = opaqueOf<Kept>(message);
  const calls = callsOf(message).map((call, index) => ({
    id: call.id,
    type: 'function',
    function: { name: call.name, arguments: argumentsJson(call) },
    extra_content: kept.find(
      ({ extra_content, callId }) => extra_content && (callId ? callId === call.id : index === 0),
    )?.extra_content,
  }));
  return {
    role,
    ...(calls.length ? { content: content || null, tool_calls: calls } : { content }),
    ...reasoningOf(kept),
  };
}

function toMessages(turn: [Message, ...Message[]]): object[] {
  if (!isResult(turn[0])) return [toMessage(turn[0])];
  const results = turn.map(({ role, content, toolCall }) => ({ role, content, tool_call_id: toolCall!.id }));
  // A result can hold no image here, so the images follow the last of them.
  const images = turn.flatMap(imagesOf).flatMap(toPart);
  return images.length
    ? [...results, { role: 'user', content: [{ type: 'text', text: "The tools' images:" }, ...images] }]
    : results;
}

const API: Api = {
  provider: 'openai-chat',
  baseUrl: 'https://api.openai.com/v1',
  path: () => '/chat/completions',
  headers: bearer,
  maxStops: 4,
  isShared: true,
  names: COMMON_NAMES,
  body({ messages, stop, tools, output }, { model }) {
    const format = openaiFormat(output);
    return {
      model,
      messages: turnsOf(messages).flatMap(toMessages),
      stop,
      tools,
      response_format: format && { type: 'json_schema', json_schema: format },
      stream: true,
      stream_options: { include_usage: true },
    };
  },
};

/** OpenAI's Chat Completions API, or a compatible server at `baseUrl`. */
export function openaiChat(options: ClientOptions): ModelClient {
  return createClient(API, options);
}
