import { anthropic } from '../../stream/providers/anthropic/client.js';
import type { ClientOptions } from '../../stream/providers/client/api.js';
import { gemini } from '../../stream/providers/gemini/client.js';
import { ollama } from '../../stream/providers/ollama/client.js';
import { openaiChat } from '../../stream/providers/openai-chat/client.js';
import { openaiResponses } from '../../stream/providers/openai-responses/client.js';
import { invalid } from '../../common/errors.js';
import type { Model } from '../../protocol/model.js';
import type { Provider } from '../../stream/providers/payload-decoder.js';

export const CLIENTS: Record<Provider, { create: (options: ClientOptions) => Model; keyVariable?: string }> =
  {
    'openai-chat': { create: openaiChat, keyVariable: 'OPENAI_API_KEY' },
    'openai-responses': { create: openaiResponses, keyVariable: 'OPENAI_API_KEY' },
    anthropic: { create: anthropic, keyVariable: 'ANTHROPIC_API_KEY' },
    gemini: { create: gemini, keyVariable: 'GEMINI_API_KEY' },
    ollama: { create: ollama },
  };

export interface ModelFlags {
  provider?: string;
  model?: string;
  baseUrl?: string;
}

/** The client that the flags name, or undefined if they name none. */
export function chooseModel({ provider, model, baseUrl }: ModelFlags): Model | undefined {
  if (!provider && !model && !baseUrl) return undefined;
  const name = provider || 'openai-chat';
  if (!Object.hasOwn(CLIENTS, name))
    throw invalid(`The provider must be one of ${Object.keys(CLIENTS).join(', ')}`);
  if (!model) throw invalid('Name a model with --model or STEPSTREAM_MODEL');
  const { create, keyVariable } = CLIENTS[name as Provider];
  // A provider's own key goes only to that provider.
  const ownVariable = baseUrl ? undefined : keyVariable;
  const apiKey = process.env['STEPSTREAM_API_KEY'] || (ownVariable && process.env[ownVariable]);
  if (ownVariable && !apiKey) throw invalid(`Set ${ownVariable} or STEPSTREAM_API_KEY`);
  return create({ model, apiKey, baseUrl: baseUrl || undefined });
}
