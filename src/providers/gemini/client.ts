import { callsOf, imagesOf } from '../../protocol/messages.js';
import type { ImagePart, Message } from '../../protocol/model.js';
import type { Api, ClientOptions, ModelClient } from '../client/api.js';
import { createClient } from '../client/create-client.js';
import {
  argumentsObject,
  isResult,
  piecesOf,
  providersId,
  readImage,
  splitSystem,
  turnsOf,
} from '../client/messages.js';

/** Google's word for a call that Gemini did not sign, which Gemini 3 would otherwise refuse. */
const UNSIGNED = 'skip_thought_signature_validator';
const BEFORE_GEMINI_3 = /gemini-[12]\b/;

interface Part {
  text?: string;
  thoughtSignature?: string;
  [kind: string]: unknown;
}

function toImage(image: ImagePart): Part {
  const { mediaType: mimeType, data } = readImage(image);
  return data ? { inlineData: { mimeType, data } } : { fileData: { mimeType, fileUri: image.url } };
}

function toParts(message: Message, isOld: boolean): Part[] {
  const parts: Part[] = [];
  let needsSignature = !isOld && !callsOf(message).some(({ signature }) => signature);
  for (const piece of piecesOf(message)) {
    if (piece.type === 'text') parts.push({ text: piece.text });
    else if (piece.type === 'image') parts.push(toImage(piece));
    else if (piece.type === 'call') {
      const { call } = piece;
      const functionCall = { id: providersId(call), name: call.name, args: argumentsObject(call) };
      parts.push({ functionCall, thoughtSignature: needsSignature ? UNSIGNED : call.signature });
      needsSignature = false;
    } else if (piece.type === 'opaque') {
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

function toResults(results: Message[], isOld: boolean): Part[] {
  const beside: Part[] = [];
  const responses = results.map((result) => {
    const { toolCall: call, content, isError } = result;
    const images = imagesOf(result).map(toImage);
    const inside = images.filter((image) => !isOld && image['inlineData']);
    beside.push(...images.filter((image) => !inside.includes(image)));
    const response = isError ? { error: content } : { output: content };
    return {
      functionResponse: {
        id: providersId(call!),
        name: call!.name,
        response,
        parts: inside.length ? inside : undefined,
      },
    };
  });
  return [...responses, ...beside];
}

function toContents(messages: Message[], isOld: boolean): object[] {
  return turnsOf(messages).flatMap((turn) => {
    const parts = isResult(turn[0]) ? toResults(turn, isOld) : toParts(turn[0], isOld);
    return parts.length ? { role: turn[0].role === 'assistant' ? 'model' : 'user', parts } : [];
  });
}

/** On Vertex, the version comes early in the path and models belong to a publisher. */
function afterVertexBase({ hostname, pathname }: URL): string | undefined {
  if (!hostname.endsWith('aiplatform.googleapis.com') && !/\/v\d\w*\/(projects|publishers)\//.test(pathname))
    return undefined;
  return `${/\/v\d/.test(pathname) ? '' : '/v1'}${pathname.includes('/publishers/') ? '' : '/publishers/google'}`;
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
  body({ messages, stop, tools, output }, { model }) {
    const { system, turns } = splitSystem(messages);
    const functionDeclarations = tools?.map(({ function: { parameters, ...tool } }) => ({
      ...tool,
      parametersJsonSchema: parameters,
    }));
    return {
      systemInstruction: system && { parts: [{ text: system }] },
      contents: toContents(turns, BEFORE_GEMINI_3.test(model)),
      generationConfig: (stop ?? output) && {
        stopSequences: stop,
        responseMimeType: output && 'application/json',
        responseJsonSchema: output,
      },
      tools: functionDeclarations && [{ functionDeclarations }],
    };
  },
};

/** Google's Gemini API. */
export function gemini(options: ClientOptions): ModelClient {
  return createClient(API, options);
}
