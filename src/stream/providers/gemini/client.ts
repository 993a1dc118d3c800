import type { Api, Body, ClientOptions, ModelClient } from '../client/api.js';
import type { Attachment } from '../client/attachments.js';
import { createClient } from '../client/create-client.js';
import {
  attachmentsIn,
  type Piece,
  providersId,
  type Result,
  systemOf,
  textOf,
  type Turn,
  withResultsAsUser,
} from '../client/history.js';

/** Google's word for a call that Gemini did not sign, which Gemini 3 would otherwise refuse. */
const UNSIGNED = 'skip_thought_signature_validator';
const BEFORE_GEMINI_3 = /gemini-[12]\b/;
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

function toMedia({ mediaType: mimeType, url, data }: Attachment): Part {
  return data ? { inlineData: { mimeType, data } } : { fileData: { mimeType, fileUri: url } };
}

function toParts(pieces: Piece[], isOld: boolean): Part[] {
  const parts: Part[] = [];
  let needsSignature = !isOld && !pieces.some((piece) => piece.type === 'call' && piece.call.signature);
  for (const piece of pieces) {
    if (piece.type === 'text') parts.push({ text: piece.text });
    else if (piece.type === 'attachment') parts.push(toMedia(piece));
    else if (piece.type === 'call') {
      const { call } = piece;
      const functionCall = { id: providersId(call), name: call.name, args: call.args };
      parts.push({ functionCall, thoughtSignature: needsSignature ? UNSIGNED : call.signature });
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

function toResults(results: Result[], isOld: boolean): Part[] {
  const beside: Part[] = [];
  const responses = results.map(({ call, pieces, isError }) => {
    const inside: Part[] = [];
    for (const each of attachmentsIn(pieces))
      (!isOld && each.data && INSIDE_RESULTS.test(each.mediaType) ? inside : beside).push(toMedia(each));
    const response = { [isError ? 'error' : 'output']: textOf(pieces) };
    return {
      functionResponse: {
        id: providersId(call),
        name: call.name,
        response,
        parts: inside.length ? inside : undefined,
      },
    };
  });
  return [...responses, ...beside];
}

function toContents(turns: Turn[], isOld: boolean): object[] {
  const contents = withResultsAsUser(
    turns,
    (pieces) => toParts(pieces, isOld),
    (results) => toResults(results, isOld),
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
  names: /^[a-zA-Z_][\w.:-]{0,63}$/,
  history: () => ({
    provider: 'gemini',
    ids: /./,
    hoistsSystem: true,
    opensWithUser: true,
    images: /^image\/(jpeg|png|webp|heic|heif)$/,
    hasFormFor: ({ isImage, mediaType }) => isImage || FILE_TYPES.test(mediaType),
  }),
  body({ turns, stop, tools, output: wanted }, { model, extra }) {
    const isOld = BEFORE_GEMINI_3.test(model);
    // The older models refuse a schema beside tools.
    const output = isOld && (tools ?? extra['tools']) ? undefined : wanted;
    const system = systemOf(turns);
    const functionDeclarations = tools?.map(({ function: { parameters, ...tool } }) => ({
      ...tool,
      parametersJsonSchema: parameters,
    }));
    return {
      systemInstruction: system && { parts: [{ text: system }] },
      contents: toContents(turns, isOld),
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
  toolUse(choice, { tools, toolConfig }, { url, model, takes }) {
    const { functionCallingConfig: own, ...rest } = (toolConfig ?? {}) as ToolConfig;
    // Gemini refuses these settings where it has only its own tools.
    if (![tools as Body].flat().some((tool) => tool['functionDeclarations'] ?? tool['function_declarations']))
      return { toolConfig: toolConfig && rest };
    const streams = takes.streamArguments && isVertex(url) && !BEFORE_GEMINI_3.test(model);
    if (!streams && !choice) return {};
    const chosen =
      typeof choice === 'object'
        ? { mode: 'ANY', allowedFunctionNames: [choice.name] }
        : choice && { mode: MODES[choice], allowedFunctionNames: undefined };
    const functionCallingConfig = { streamFunctionCallArguments: streams || undefined, ...own, ...chosen };
    return { toolConfig: { ...rest, functionCallingConfig } };
  },
};

/** Google's Gemini API. */
export function gemini(options: ClientOptions): ModelClient {
  return createClient(API, options);
}
