import { map } from 'rxjs';
import type { ModelChunk } from '../../../protocol/model.js';
import {
  type Api,
  bearer,
  type ClientOptions,
  COMMON_NAMES,
  forcesOpenaiCall,
  isOpenaiHost,
  type ModelClient,
  type Target,
} from '../client/api.js';
import { PDF, WEB_IMAGES } from '../client/attachments.js';
import type { ServerCapabilities } from '../client/capabilities.js';
import { createClient } from '../client/create-client.js';
import {
  attachmentsIn,
  isOnlyText,
  opaqueIn,
  type TurnPart,
  textOf,
  textPart,
  type WireTurn,
} from '../client/turns.js';
import { openaiFormat } from '../client/schemas.js';
import { BEFORE_GEMINI_3, PLACEHOLDER_SIGNATURE } from '../gemini/signatures.js';
import { addDetail, type ReasoningDetail } from './reasoning-details.js';

const MISTRAL = /(mis|mix|code|dev|magis|minis|pix|vox)s?tral/i;
/** Under DeepSeek's own names. A router has rules of its own for `deepseek/…`. */
const DEEPSEEK_V4 = /^deepseek-(v[4-9]|flash|pro)/i;
const UNSIGNED = { google: { thought_signature: PLACEHOLDER_SIGNATURE } };

/** What the decoder kept of a reply. */
interface OpaqueData {
  reasoning_content?: string;
  reasoning?: string;
  reasoning_details?: ReasoningDetail[];
  extra_content?: unknown;
  callId?: string;
}

function contentOf(pieces: TurnPart[]): string | object[] {
  if (isOnlyText(pieces)) return textOf(pieces);
  return pieces.flatMap((piece) => {
    if (piece.type === 'raw') return piece.data;
    if (piece.type !== 'attachment') return piece.type === 'text' ? piece : [];
    const { isImage, name, url } = piece;
    return isImage
      ? { type: 'image_url', image_url: { url } }
      : { type: 'file', file: { filename: name, file_data: url } };
  });
}

function wordsOf(pieces: TurnPart[]): string | object[] {
  return contentOf(pieces.filter(({ type }) => type === 'text' || type === 'raw'));
}

function reasoningOf(kept: OpaqueData[]): OpaqueData {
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

function toReply({ role, pieces, results }: WireTurn, capabilities: ServerCapabilities): object {
  const kept = opaqueIn<OpaqueData>(pieces);
  const content = wordsOf(pieces);
  const calls = results.map(({ call }, index) => ({
    id: call.wireId,
    type: 'function',
    function: { name: call.name, arguments: call.json },
    extra_content: kept.find(
      ({ extra_content, callId }) => extra_content && (callId ? callId === call.id : index === 0),
    )?.extra_content,
  }));
  // Of parallel calls, Gemini signs only the first.
  if (!capabilities.unsignedCalls && calls[0] && !calls.some(({ extra_content }) => extra_content))
    calls[0].extra_content = UNSIGNED;
  const reasoning = reasoningOf(kept);
  if (!capabilities.repliesWithoutReasoning) reasoning.reasoning_content ??= '';
  return {
    role,
    ...(calls.length ? { content: content || null, tool_calls: calls } : { content }),
    ...reasoning,
  };
}

function toMessages(turns: WireTurn[], capabilities: ServerCapabilities): object[] {
  return turns.flatMap((turn, index) => {
    const { role, pieces, results } = turn;
    if (role === 'user' && turns[index - 1]?.results.length) return [];
    if (role !== 'assistant') return { role, content: contentOf(pieces) };
    const sent = [
      toReply(turn, capabilities),
      ...results.map((result) => ({
        role: 'tool',
        content: wordsOf(result.pieces),
        tool_call_id: result.call.wireId,
      })),
    ];
    // A result can hold only text here, so the rest opens the user's next message.
    const attached = results.flatMap((result) => attachmentsIn(result.pieces));
    const next = turns[index + 1];
    const after = [
      ...(attached.length ? [textPart("The tools' attachments:"), ...attached] : []),
      ...(results.length && next?.role === 'user' ? next.pieces : []),
    ];
    if (after.length && !capabilities.looseHistory) sent.push({ role, content: 'Noted.' });
    return after.length ? [...sent, { role: 'user', content: contentOf(after) }] : sent;
  });
}

function knownCapabilities({ url, model }: Omit<Target, 'capabilities'>): Partial<ServerCapabilities> {
  const isDeepSeek = url.hostname === 'api.deepseek.com';
  const isGemini = url.hostname.endsWith('.googleapis.com')
    ? model.includes('gemini')
    : /^(models\/)?gemini-/.test(model);
  return {
    looseHistory: !MISTRAL.test(`${url.hostname} ${model}`),
    outputSchema: !isDeepSeek && !/^gpt-(3\.5|4)(-|$)/.test(model),
    outputSchemaWithTools: isOpenaiHost(url),
    repliesWithoutReasoning: !DEEPSEEK_V4.test(model),
    unsignedCalls: !isGemini || BEFORE_GEMINI_3.test(model),
  };
}

const API: Api = {
  provider: 'openai-chat',
  baseUrl: 'https://api.openai.com/v1',
  path: () => '/chat/completions',
  headers: bearer,
  maxStops: 4,
  isShared: true,
  names: COMMON_NAMES,
  capabilities: knownCapabilities,
  history: ({ capabilities: { looseHistory } }) => ({
    provider: 'openai-chat',
    ids: looseHistory ? /^.{1,40}$/ : /^[a-zA-Z0-9]{9}$/,
    opensWithUser: !looseHistory,
    images: WEB_IMAGES,
    supports: ({ isImage, mediaType, data }) => isImage || (mediaType === PDF && data !== undefined),
  }),
  body({ turns, stop, tools, output, cacheKey }, target) {
    const format = openaiFormat(output);
    return {
      model: target.model,
      messages: toMessages(turns, target.capabilities),
      stop,
      tools,
      response_format: format && { type: 'json_schema', json_schema: format },
      prompt_cache_key: cacheKey,
      stream: true,
      stream_options: { include_usage: true },
    };
  },
  forcesCall: forcesOpenaiCall,
  toolUse: (choice) =>
    choice
      ? { tool_choice: typeof choice === 'object' ? { type: 'function', function: choice } : choice }
      : {},
};

/** OpenAI's Chat Completions API, or a compatible server at `baseUrl`. */
export function openaiChat(options: ClientOptions): ModelClient {
  const limit = options?.body?.['max_completion_tokens'] ?? options?.body?.['max_tokens'];
  if (typeof limit !== 'number') return createClient(API, options);
  // Some servers give no finish reason, and then only the usage shows a cut.
  const markCut = (chunk: ModelChunk): ModelChunk =>
    chunk.type === 'finish' &&
    !chunk.providerReason &&
    !chunk.refusal &&
    (chunk.usage?.outputTokens ?? 0) >= limit
      ? { ...chunk, reason: 'length' }
      : chunk;
  return createClient(API, options, { wrap: (send) => (request) => send(request).pipe(map(markCut)) });
}
