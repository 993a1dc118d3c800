import { toDraft2020 } from '../../json/schema.js';
import { callsOf, imagesOf } from '../../protocol/messages.js';
import type { Message, NativeCall } from '../../protocol/model.js';
import { type Api, type ClientOptions, COMMON_NAMES, type ModelClient } from '../client/api.js';
import { createClient } from '../client/create-client.js';
import { argumentsObject, isResult, piecesOf, readImage, splitSystem, turnsOf } from '../client/messages.js';
import { closedSchema } from '../client/output-schema.js';

const ANSWER_TOKENS = 4096;
/** For a model that decides for itself how much to think, which counts against `max_tokens`. */
const THINKING_TOKENS = 12_288;

function maxTokens({ model, body }: ClientOptions): number {
  const { type, budget_tokens: budget } = (body?.['thinking'] ?? {}) as {
    type?: string;
    budget_tokens?: number;
  };
  const mayThink = type ? type !== 'disabled' : /claude-[a-z]+-([5-9]|\d\d\b)/.test(model);
  return ANSWER_TOKENS + (budget ?? (mayThink ? THINKING_TOKENS : 0));
}

/** Ids must be unique in a conversation and plain, which another provider's need not have been. */
class CallIds {
  readonly #uses = new Map<string, number>();
  readonly #unanswered = new Map<string, string[]>();

  forCall({ id }: NativeCall): string {
    const plain = id.replace(/[^\w-]/g, '_');
    const uses = this.#uses.get(plain) ?? 0;
    this.#uses.set(plain, uses + 1);
    const unique = uses ? `${plain}-${uses + 1}` : plain;
    this.#unanswered.set(id, [...(this.#unanswered.get(id) ?? []), unique]);
    return unique;
  }

  forResult({ id }: NativeCall): string {
    return this.#unanswered.get(id)?.shift() ?? id;
  }
}

function toBlocks(message: Message, ids: CallIds): object[] {
  return piecesOf(message).flatMap((piece): object[] => {
    switch (piece.type) {
      case 'text':
        return piece.text.trim() ? [piece] : [];
      case 'call':
        return [
          {
            type: 'tool_use',
            id: ids.forCall(piece.call),
            name: piece.call.name,
            input: argumentsObject(piece.call),
          },
        ];
      case 'opaque':
        return [piece.data as object];
      case 'file':
        return [];
      case 'image': {
        const { mediaType, data } = readImage(piece);
        return [
          {
            type: 'image',
            source: data ? { type: 'base64', media_type: mediaType, data } : { type: 'url', url: piece.url },
          },
        ];
      }
    }
  });
}

function toMessages(messages: Message[]): object[] {
  const ids = new CallIds();
  const toResult = (result: Message): object => ({
    type: 'tool_result',
    tool_use_id: ids.forResult(result.toolCall!),
    content: imagesOf(result).length ? toBlocks(result, ids) : result.content,
    is_error: result.isError || undefined,
  });
  return turnsOf(messages).flatMap((turn): object[] => {
    const [message] = turn;
    if (isResult(message)) return [{ role: 'user', content: turn.map(toResult) }];
    const { role, content, parts } = message;
    if (Array.isArray(content)) return [{ role, content }];
    const blocks = toBlocks(message, ids);
    // An empty turn is refused.
    if (!content?.trim() && !callsOf(message).length && !imagesOf(message).length) return [];
    return [{ role, content: parts?.length || callsOf(message).length ? blocks : content }];
  });
}

const API: Api = {
  provider: 'anthropic',
  baseUrl: 'https://api.anthropic.com',
  version: '/v1',
  path: () => '/messages',
  headers: (apiKey) => ({ 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' }),
  maxStops: Infinity,
  names: COMMON_NAMES,
  body({ messages, stop, tools, output }, options) {
    const { system, turns } = splitSystem(messages);
    return {
      model: options.model,
      max_tokens: maxTokens(options),
      system,
      messages: toMessages(turns),
      stop_sequences: stop,
      tools: tools?.map(({ function: { parameters, ...tool } }) => ({
        ...tool,
        input_schema: toDraft2020(parameters),
      })),
      output_config: output && { format: { type: 'json_schema', schema: closedSchema(output) } },
      stream: true,
    };
  },
};

/** Anthropic's Messages API. Unless `body` sets `max_tokens`, it is 4096 and room for thinking. */
export function anthropic(options: ClientOptions): ModelClient {
  return createClient(API, options);
}
