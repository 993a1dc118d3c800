import type { Message } from '../protocol/model.js';
import { type Api, bearer, type ClientOptions, type ModelClient } from './api.js';
import { createClient } from './create-client.js';

function toMessage({ role, content, toolCall: call }: Message): object {
  if (!call) return { role, content };
  if (role === 'tool') return { role, content, tool_call_id: call.id };
  const tool_calls = [
    { id: call.id, type: 'function', function: { name: call.name, arguments: call.arguments } },
  ];
  return { role, content: content || null, tool_calls };
}

const API: Api = {
  provider: 'openai-chat',
  baseUrl: 'https://api.openai.com/v1',
  path: () => '/chat/completions',
  headers: bearer,
  maxStops: 4,
  body: ({ messages, stop, tools }, model) => ({
    model,
    messages: messages.map(toMessage),
    stop,
    tools,
    stream: true,
    stream_options: { include_usage: true },
  }),
};

/** OpenAI's Chat Completions API, or a compatible server at `baseUrl`. */
export function openaiChat(options: ClientOptions): ModelClient {
  return createClient(API, options);
}
