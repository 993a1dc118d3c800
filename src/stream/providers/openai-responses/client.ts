import {
  type Api,
  bearer,
  type Body,
  type ClientOptions,
  COMMON_NAMES,
  forcesOpenaiCall,
  isOpenaiHost,
  type ModelClient,
} from '../client/api.js';
import { type Attachment, WEB_IMAGES } from '../client/attachments.js';
import { createClient } from '../client/create-client.js';
import {
  type PastCall,
  isOnlyText,
  opaqueIn,
  type TurnPart,
  textOf,
  type WireTurn,
} from '../client/turns.js';
import { openaiFormat } from '../client/schemas.js';
import { TruncationDetector } from './truncation-detector.js';

const FILE_TYPES = /^text\/|^application\/(pdf|json|rtf|msword|vnd\.(ms-|openxmlformats-|oasis\.))/;

/** What the decoder kept of a reply, beside its reasoning. */
interface OpaqueData {
  phase?: string;
  /** The id of a call to a custom tool, which takes text in place of JSON. */
  customCall?: string;
}

function toInput({ isImage, name, url, data }: Attachment): object {
  if (isImage) return { type: 'input_image', image_url: url, detail: 'auto' };
  return { type: 'input_file', ...(data ? { filename: name, file_data: url } : { file_url: url }) };
}

function contentOf(pieces: TurnPart[]): string | object[] {
  if (isOnlyText(pieces)) return textOf(pieces);
  return pieces.flatMap((piece) => {
    if (piece.type === 'attachment') return toInput(piece);
    if (piece.type === 'raw') return piece.data;
    return piece.type === 'text' ? { type: 'input_text', text: piece.text } : [];
  });
}

function toItems({ role, pieces, results }: WireTurn): object[] {
  if (role !== 'assistant') return [{ type: 'message', role, content: contentOf(pieces) }];
  const custom = new Set(opaqueIn<OpaqueData>(pieces).map(({ customCall }) => customCall));
  const toCall = ({ id, wireId: call_id, name, args, json }: PastCall): Body =>
    custom.has(id)
      ? { type: 'custom_tool_call', call_id, name, input: args['input'] }
      : { type: 'function_call', call_id, name, arguments: json };
  let phase: string | undefined;
  const items = pieces.flatMap((piece): Body[] => {
    if (piece.type === 'text')
      return piece.text.trim() ? [{ type: 'message', role, content: piece.text, phase }] : [];
    if (piece.type === 'raw') return [{ type: 'message', role, content: [piece.data] }];
    if (piece.type === 'call') return [toCall(piece.call)];
    if (piece.type !== 'opaque') return [];
    const data = piece.data as OpaqueData & Body;
    phase = data.phase;
    return (phase ?? data.customCall) ? [] : [data];
  });
  const outputs = results.map(({ call, pieces: result }) => ({
    type: custom.has(call.id) ? 'custom_tool_call_output' : 'function_call_output',
    call_id: call.wireId,
    output: contentOf(result),
  }));
  // Reasoning that nothing follows is refused.
  return [...items.slice(0, items.findLastIndex(({ type }) => type !== 'reasoning') + 1), ...outputs];
}

const API: Api = {
  provider: 'openai-responses',
  baseUrl: 'https://api.openai.com/v1',
  path: () => '/responses',
  headers: bearer,
  maxStops: 0,
  isShared: true,
  names: COMMON_NAMES,
  capabilities: ({ url }) => ({ outputSchemaWithTools: isOpenaiHost(url) }),
  history: () => ({
    provider: 'openai-responses',
    ids: /^.{1,64}$/,
    images: WEB_IMAGES,
    supports: ({ isImage, mediaType }) => isImage || FILE_TYPES.test(mediaType),
  }),
  body({ turns, tools, output, cacheKey }, { model }) {
    const format = openaiFormat(output);
    return {
      model,
      input: turns.flatMap(toItems),
      // Strict mode, the default here, refuses schemas with optional fields.
      tools: tools?.map((tool) => ({ type: 'function', ...tool.function, strict: false })),
      text: format && { format: { type: 'json_schema', ...format } },
      store: false,
      include: ['reasoning.encrypted_content'],
      prompt_cache_key: cacheKey,
      stream: true,
    };
  },
  forcesCall: forcesOpenaiCall,
  toolUse(choice, { tools }) {
    if (typeof choice !== 'object') return choice ? { tool_choice: choice } : {};
    const { type = 'function' } = (tools as Body[]).find(({ name }) => name === choice.name) ?? {};
    return { tool_choice: { type, ...choice } };
  },
};

/** OpenAI's Responses API. It takes no stop sequences, so end steps with `until`. */
export function openaiResponses(options: ClientOptions): ModelClient {
  const truncation = new TruncationDetector(API, options);
  return createClient(API, options, {
    onResponse: (response) => truncation.noteServer(response),
    wrap: (send) => (request) => truncation.mark(send(request)),
  });
}
