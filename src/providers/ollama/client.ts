import { invalid } from '../../common/errors.js';
import { callsOf, imagesOf } from '../../protocol/messages.js';
import type { ImagePart, Message } from '../../protocol/model.js';
import { type Api, bearer, type ClientOptions, type ModelClient } from '../client/api.js';
import { createClient } from '../client/create-client.js';
import { argumentsObject, isResult, opaqueOf, providersId, readImage } from '../client/messages.js';

function toImage(image: ImagePart): string {
  const { data } = readImage(image);
  if (!data) throw invalid('Ollama takes an image only as a base64 data: URL');
  return data;
}

function toMessage(message: Message): object {
  const { role, content, toolCall } = message;
  const images = imagesOf(message).map(toImage);
  const calls = callsOf(message).map((call) => ({
    id: providersId(call),
    function: { name: call.name, arguments: argumentsObject(call) },
  }));
  return {
    role,
    content,
    thinking:
      opaqueOf<{ thinking: string }>(message)
        .map(({ thinking }) => thinking)
        .join('') || undefined,
    images: images.length ? images : undefined,
    tool_calls: calls.length ? calls : undefined,
    ...(isResult(message) && { tool_name: toolCall!.name, tool_call_id: providersId(toolCall!) }),
  };
}

const API: Api = {
  provider: 'ollama',
  baseUrl: 'http://127.0.0.1:11434',
  version: '/api',
  path: () => '/chat',
  headers: bearer,
  maxStops: Infinity,
  names: /^[\w.-]+$/,
  body: ({ messages, stop, tools, output }, { model }) => ({
    model,
    messages: messages.map(toMessage),
    options: stop && { stop },
    tools,
    // A format binds every token, so with it the model could call no tool.
    format: tools ? undefined : output,
    stream: true,
  }),
};

/** Ollama's own chat API. */
export function ollama(options: ClientOptions): ModelClient {
  return createClient(API, options);
}
