import type { FunctionTool } from '../../../protocol/model.js';
import { type Api, bearer, type ClientOptions, type ModelClient } from '../client/api.js';
import { createClient } from '../client/create-client.js';
import {
  attachmentsIn,
  opaqueIn,
  type TurnPart,
  providerCallId,
  textOf,
  type WireTurn,
} from '../client/turns.js';

function toMessage(role: string, pieces: TurnPart[]): object {
  const images = attachmentsIn(pieces).map(({ data }) => data);
  return { role, content: textOf(pieces), images: images.length ? images : undefined };
}

function toMessages({ role, pieces, results }: WireTurn): object[] {
  const calls = results.map(({ call }) => ({
    id: providerCallId(call),
    function: { name: call.name, arguments: call.args },
  }));
  const thinking = opaqueIn<{ thinking: string }>(pieces).map((kept) => kept.thinking);
  return [
    {
      ...toMessage(role, pieces),
      thinking: thinking.join('') || undefined,
      tool_calls: calls.length ? calls : undefined,
    },
    ...results.map((result) => ({
      ...toMessage('tool', result.pieces),
      tool_name: result.call.name,
      tool_call_id: providerCallId(result.call),
    })),
  ];
}

const API: Api = {
  provider: 'ollama',
  baseUrl: 'http://127.0.0.1:11434',
  version: '/api',
  path: () => '/chat',
  headers: bearer,
  maxStops: Infinity,
  names: /^[\w.-]+$/,
  // A format binds every token, so with it the model could call no tool.
  capabilities: () => ({ outputSchemaWithTools: false }),
  history: () => ({
    provider: 'ollama',
    ids: /./,
    images: /^image\/(jpeg|png|webp)$/,
    supports: ({ isImage, data }) => isImage && data !== undefined,
  }),
  body: ({ turns, stop, tools, output }, { model }) => ({
    model,
    messages: turns.flatMap(toMessages),
    options: stop && { stop },
    tools,
    format: output,
    stream: true,
  }),
  forcesCall: () => false,
  // Ollama has no such field, so the choice can only narrow what is offered.
  toolUse(choice, { tools }) {
    if (typeof choice !== 'object') return choice === 'none' ? { tools: undefined } : {};
    return { tools: (tools as FunctionTool[]).filter((tool) => tool.function.name === choice.name) };
  },
};

/** Ollama's own chat API. */
export function ollama(options: ClientOptions): ModelClient {
  return createClient(API, options);
}
