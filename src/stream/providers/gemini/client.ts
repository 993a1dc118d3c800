import type { Api, Body, ClientOptions, ModelClient } from '../client/api.js';
import type { Attachment } from '../client/attachments.js';
import { createClient } from '../client/create-client.js';
import {
  attachmentsIn,
  type TurnPart,
  providerCallId,
  type PastResult,
  systemOf,
  textOf,
  type WireTurn,
  withResultsAsUser,
} from '../client/turns.js';
import { BEFORE_GEMINI_3, PLACEHOLDER_SIGNATURE } from './signatures.js';

const FILE_TYPES = /^(text|audio|video)\/|^application\/(pdf|json)$/;
const INSIDE_RESULTS = /^image\/(jpeg|png|webp)$|^application\/pdf$/;
const MODES = { auto: 'AUTO', none: 'NONE', required: 'ANY' };

interface ToolConfig {
  functionCallingConfig?: { mode?: string };
}

interface Part {
  text?: string;
  thoughtSignature?: string;
  [kind: string]: unknown;
}

/** How the model and its server differ from Gemini 3 on the Gemini API. */
interface Variant {
  isOld: boolean;
  /** Vertex refuses an id on a call or a result. */
  sendsIds: boolean;
}

function toMedia({ mediaType: mimeType, url, data }: Attachment): Part {
  return data ? { inlineData: { mimeType, data } } : { fileData: { mimeType, fileUri: url } };
}

function toParts(pieces: TurnPart[], { isOld, sendsIds }: Variant): Part[] {
  const parts: Part[] = [];
  let needsSignature = !isOld && !pieces.some((piece) => piece.type === 'call' && piece.call.signature);
  for (const piece of pieces) {
    if (piece.type === 'text') parts.push({ text: piece.text });
    else if (piece.type === 'attachment') parts.push(toMedia(piece));
    else if (piece.type === 'call') {
      const { call } = piece;
      const functionCall = {
        id: sendsIds ? providerCallId(call) : undefined,
        name: call.name,
        args: call.args,
      };
      parts.push({ functionCall, thoughtSignature: needsSignature ? PLACEHOLDER_SIGNATURE : call.signature });
      needsSignature = false;
    } else {
      const data = piece.data as Part;
      const last = parts.at(-1);
      // A signature alone belongs on the text before it.
      if (Object.keys(data).length > 1 || !data.thoughtSignature) parts.push(data);
      else if (last?.text && !last.thoughtSignature) parts[parts.length - 1] = { ...last, ...data };
      else parts.push({ text: '', ...data });
    }
  }
  return parts;
}

function toResults(results: PastResult[], { isOld, sendsIds }: Variant): Part[] {
  const beside: Part[] = [];
  const responses = results.map(({ call, pieces, isError }) => {
    const inside: Part[] = [];
    for (const each of attachmentsIn(pieces))
      (!isOld && each.data && INSIDE_RESULTS.test(each.mediaType) ? inside : beside).push(toMedia(each));
    const response = { [isError ? 'error' : 'output']: textOf(pieces) };
    return {
      functionResponse: {
        id: sendsIds ? providerCallId(call) : undefined,
        name: call.name,
        response,
        parts: inside.length ? inside : undefined,
      },
    };
  });
  return [...responses, ...beside];
}

function toContents(turns: WireTurn[], variant: Variant): object[] {
  const contents = withResultsAsUser(
    turns,
    (pieces) => toParts(pieces, variant),
    (results) => toResults(results, variant),
  );
  return contents.map(({ role, parts }) => ({ role: role === 'assistant' ? 'model' : 'user', parts }));
}

function isVertex({ hostname, pathname }: URL): boolean {
  return hostname.endsWith('aiplatform.googleapis.com') || /\/v\d\w*\/(projects|publishers)\//.test(pathname);
}

/** On Vertex, the version comes early in the path and models belong to a publisher. */
function afterVertexBase(url: URL): string | undefined {
  if (!isVertex(url)) return undefined;
  return `${/\/v\d/.test(url.pathname) ? '' : '/v1'}${url.pathname.includes('/publishers/') ? '' : '/publishers/google'}`;
}

const API: Api = {
  provider: 'gemini',
  baseUrl: 'https://generativelanguage.googleapis.com',
  version: '/v1beta',
  path: (model) =>
    `/models/${encodeURIComponent(model.replace(/^models\//, ''))}:streamGenerateContent?alt=sse`,
  headers: (apiKey) => ({ 'x-goog-api-key': apiKey }),
  maxStops: 5,
  afterBase: afterVertexBase,
  about: (url) => (isVertex(url) ? { isVertex: true } : {}),
  names: /^[a-zA-Z_][\w.:-]{0,63}$/,
  capabilities: ({ model }) => ({ outputSchemaWithTools: !BEFORE_GEMINI_3.test(model) }),
  history: () => ({
    provider: 'gemini',
    ids: /./,
    hasSeparateSystem: true,
    opensWithUser: true,
    images: /^image\/(jpeg|png|webp|heic|heif)$/,
    supports: ({ isImage, mediaType }) => isImage || FILE_TYPES.test(mediaType),
  }),
  body({ turns, stop, tools, output }, { url, model }) {
    const system = systemOf(turns);
    const functionDeclarations = tools?.map(({ function: { parameters, ...tool } }) => ({
      ...tool,
      parametersJsonSchema: parameters,
    }));
    return {
      systemInstruction: system && { parts: [{ text: system }] },
      contents: toContents(turns, { isOld: BEFORE_GEMINI_3.test(model), sendsIds: !isVertex(url) }),
      generationConfig: (stop ?? output) && {
        stopSequences: stop,
        responseMimeType: output && 'application/json',
        responseJsonSchema: output,
      },
      tools: functionDeclarations && [{ functionDeclarations }],
    };
  },
  forcesCall: ({ toolConfig }) =>
    (toolConfig as ToolConfig | undefined)?.functionCallingConfig?.mode?.toUpperCase() === 'ANY',
  toolUse(choice, { tools, toolConfig }, { url, model, capabilities }) {
    const { functionCallingConfig: own, ...rest } = (toolConfig ?? {}) as ToolConfig;
    const kinds = [tools as Body].flat().flatMap((tool) => Object.keys(tool));
    const isFunctions = (kind: string): boolean => /^function_?declarations$/i.test(kind);
    // Gemini refuses these settings where it has only its own tools.
    if (!kinds.some(isFunctions)) return { toolConfig: toolConfig && rest };
    const isOld = BEFORE_GEMINI_3.test(model);
    const streams = capabilities.streamArguments && isVertex(url) && !isOld;
    // The Gemini API refuses its own tools beside functions without this flag. Vertex does not know it.
    const mixesTools = !kinds.every(isFunctions) && !isVertex(url) && !isOld;
    const others = mixesTools ? { includeServerSideToolInvocations: true, ...rest } : rest;
    if (!streams && !choice && !mixesTools) return {};
    const chosen =
      typeof choice === 'object'
        ? { mode: 'ANY', allowedFunctionNames: [choice.name] }
        : choice && {
            mode: mixesTools && choice === 'auto' ? 'VALIDATED' : MODES[choice],
            allowedFunctionNames: undefined,
          };
    // The flag does not go with the mode AUTO.
    const mode = mixesTools ? 'VALIDATED' : undefined;
    const functionCallingConfig = {
      mode,
      streamFunctionCallArguments: streams || undefined,
      ...own,
      ...chosen,
    };
    return { toolConfig: { ...others, functionCallingConfig } };
  },
};

/** Google's Gemini API. */
export function gemini(options: ClientOptions): ModelClient {
  return createClient(API, options);
}
