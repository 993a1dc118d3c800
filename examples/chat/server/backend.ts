import {
  anthropic,
  calculator,
  gemini,
  type Model,
  ollama,
  openaiChat,
  openaiResponses,
  tavily,
  type Tools,
  webSearch,
} from 'stepstream';
import { scriptedModel } from 'stepstream/testing';
import { reply, slowSearch } from './script.js';

export interface Backend {
  label: string;
  isScripted: boolean;
  /** Called for each run, since a scripted model keeps a record of its requests. */
  createModel(isHasty: boolean): Model;
  tools: Tools;
}

const CLIENTS = new Map(
  Object.entries({
    'openai-chat': openaiChat,
    'openai-responses': openaiResponses,
    anthropic,
    gemini,
    ollama,
  }),
);

/** The provider that the environment names, or else the scripted model. */
export function backendFrom(env: NodeJS.ProcessEnv): Backend {
  const {
    STEPSTREAM_PROVIDER: provider,
    STEPSTREAM_MODEL: name,
    STEPSTREAM_BASE_URL: baseUrl,
    TAVILY_API_KEY: apiKey,
  } = env;
  if (!provider && !name && !baseUrl) {
    return {
      label: 'the scripted model',
      isScripted: true,
      createModel: (isHasty) => scriptedModel((request) => reply(request, isHasty), { tokensPerSecond: 40 }),
      tools: [calculator(), webSearch(slowSearch, { limit: 1 })],
    };
  }
  const client = CLIENTS.get(provider || 'openai-chat');
  if (!client) throw new Error(`STEPSTREAM_PROVIDER must be one of ${[...CLIENTS.keys()].join(', ')}`);
  if (!name) throw new Error('Name a model in STEPSTREAM_MODEL');
  const model = client({ model: name, baseUrl: baseUrl || undefined, apiKey: env['STEPSTREAM_API_KEY'] });
  const tools = apiKey ? [calculator(), webSearch(tavily({ apiKey }))] : [calculator()];
  return { label: name, isScripted: false, createModel: () => model, tools };
}
