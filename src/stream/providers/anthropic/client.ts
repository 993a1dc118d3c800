import { toDraft2020 } from '../../../core/json/schema.js';
import {
  type Api,
  type Body,
  type ClientOptions,
  COMMON_NAMES,
  type ModelClient,
  type Target,
} from '../client/api.js';
import { type Attachment, PDF, WEB_IMAGES } from '../client/attachments.js';
import { createClient } from '../client/create-client.js';
import {
  isPlain,
  type Piece,
  type Result,
  systemOf,
  textOf,
  type Turn,
  withResultsAsUser,
} from '../client/history.js';
import { outputSchema } from './output-schema.js';
import { continuingPauses } from './pause-turn.js';

/** Every model since Claude 3.7 can write this much. */
const ANSWER_TOKENS = 32_000;
/** Every model can write this much. */
const FEWEST_TOKENS = 4096;
/** The models before Claude 4.1. */
const NO_SCHEMA_MODE = /claude-(3|(sonnet|opus)-4(-0|[-@]2025))/;

function maxTokens({ model, extra, takes }: Target): number {
  const { budget_tokens: budget = 0 } = (extra['thinking'] ?? {}) as { budget_tokens?: number };
  if (takes.maxTokens === 0 || /claude-3-(haiku|sonnet|opus)/.test(model)) return FEWEST_TOKENS + budget;
  return Math.min(model.includes('claude-3-5') ? 8192 : ANSWER_TOKENS + budget, takes.maxTokens);
}

function toBlock({ isImage, mediaType, name, url, data }: Attachment): Body {
  const source = data ? { type: 'base64', media_type: mediaType, data } : { type: 'url', url };
  return isImage ? { type: 'image', source } : { type: 'document', source, title: name };
}

function toBlocks(pieces: Piece[]): Body[] {
  return pieces.flatMap((piece): Body[] => {
    if (piece.type === 'text') return piece.text.trim() ? [piece] : [];
    if (piece.type === 'attachment') return [toBlock(piece)];
    if (piece.type !== 'call') return [piece.data as Body];
    return [{ type: 'tool_use', id: piece.call.wireId, name: piece.call.name, input: piece.call.args }];
  });
}

function toResult({ call, pieces, isError }: Result): Body {
  const text = textOf(pieces);
  return {
    type: 'tool_result',
    tool_use_id: call.wireId,
    // An error's content may not be empty.
    content: isPlain(pieces) ? (isError && !text.trim() ? 'Error' : text) : toBlocks(pieces),
    is_error: isError || undefined,
  };
}

function toMessages(turns: Turn[]): object[] {
  const messages = withResultsAsUser(turns, toBlocks, (results) => results.map(toResult));
  // A reply that the model is to go on with may not end in white space.
  const begun = messages.at(-1)?.role === 'assistant' ? messages.at(-1)!.parts : [];
  const last = begun.at(-1);
  if (typeof last?.['text'] === 'string') begun[begun.length - 1] = { ...last, text: last['text'].trimEnd() };
  return messages.map(({ role, parts }) => {
    const [first] = parts;
    const isText = parts.length === 1 && first!['type'] === 'text' && Object.keys(first!).length === 2;
    return { role, content: isText ? first!['text'] : parts };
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
  history: ({ takes }) => ({
    provider: 'anthropic',
    ids: /^[\w-]+$/,
    hoistsSystem: true,
    opensWithUser: true,
    images: WEB_IMAGES,
    hasFormFor: ({ isImage, mediaType }) => (isImage ? takes.images : takes.files && mediaType === PDF),
  }),
  body({ turns, stop, tools, output, cacheKey }, target) {
    const schema = output && !NO_SCHEMA_MODE.test(target.model) ? outputSchema(output) : undefined;
    return {
      model: target.model,
      max_tokens: maxTokens(target),
      system: systemOf(turns),
      messages: toMessages(turns),
      stop_sequences: stop,
      tools: tools?.map(({ function: { parameters, ...tool } }) => ({
        ...tool,
        input_schema: toDraft2020(parameters),
        eager_input_streaming: target.takes.streamArguments || undefined,
      })),
      output_config: schema && { format: { type: 'json_schema', schema } },
      cache_control: cacheKey === undefined ? undefined : { type: 'ephemeral' },
      stream: true,
    };
  },
  forcesCall: ({ tool_choice: choice }) =>
    ['any', 'tool'].includes((choice as Body | undefined)?.['type'] as string),
  toolUse(choice, { tool_choice: own }) {
    if (!choice) return {};
    if (choice === 'none') return { tool_choice: { type: 'none' } };
    const kind =
      typeof choice === 'object' ? { type: 'tool', ...choice } : { type: choice === 'auto' ? 'auto' : 'any' };
    return { tool_choice: { ...(own as object), name: undefined, ...kind } };
  },
};

/** Anthropic's Messages API. */
export function anthropic(options: ClientOptions): ModelClient {
  return createClient(API, options, { takes: { callsWithoutTools: false }, around: continuingPauses });
}
