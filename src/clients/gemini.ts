import type { Message } from '../protocol/model.js';
import type { Api, ClientOptions, ModelClient } from './api.js';
import { createClient } from './create-client.js';
import { argumentsObject, splitSystem } from './messages.js';

function toContent({ role, content, toolCall: call }: Message): object {
  if (!call) return { role: role === 'assistant' ? 'model' : 'user', parts: [{ text: content }] };
  if (role === 'tool') {
    return {
      role: 'user',
      parts: [{ functionResponse: { name: call.name, response: { output: content } } }],
    };
  }
  const part = {
    functionCall: { name: call.name, args: argumentsObject(call) },
    thoughtSignature: call.signature,
  };
  return { role: 'model', parts: content ? [{ text: content }, part] : [part] };
}

const API: Api = {
  provider: 'gemini',
  baseUrl: 'https://generativelanguage.googleapis.com',
  version: '/v1beta',
  path: (model) =>
    `/models/${encodeURIComponent(model.replace(/^models\//, ''))}:streamGenerateContent?alt=sse`,
  headers: (apiKey) => ({ 'x-goog-api-key': apiKey }),
  maxStops: 5,
  body({ messages, stop, tools }) {
    const { system, turns } = splitSystem(messages);
    const functionDeclarations = tools?.map(({ function: { parameters, ...tool } }) => ({
      ...tool,
      parametersJsonSchema: parameters,
    }));
    return {
      systemInstruction: system && { parts: [{ text: system }] },
      contents: turns.map(toContent),
      generationConfig: stop && { stopSequences: stop },
      tools: functionDeclarations && [{ functionDeclarations }],
    };
  },
};

/** Google's Gemini API. */
export function gemini(options: ClientOptions): ModelClient {
  return createClient(API, options);
}
