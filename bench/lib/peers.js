// The other frameworks, behind one shape. `define` makes a tool, `adopt` makes one from a tool of `earlyStart`'s,
// `collect` gathers named tools as the framework takes them, and `run` streams one run against `url` and gives the answer.
import './offline.js';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { ChatAnthropic } from '@langchain/anthropic';
import { ChatOpenAI } from '@langchain/openai';
import { Agent as MastraAgent } from '@mastra/core/agent';
import { createTool } from '@mastra/core/tools';
import * as openAiAgents from '@openai/agents';
import { stepCountIs, streamText } from 'ai';
import * as langChain from 'langchain';
import { createOllama } from 'ollama-ai-provider-v2';
import OpenAI from 'openai';

openAiAgents.setTracingDisabled(true);

const description = 'Looks something up.';
const [model, apiKey] = ['bench-model', 'none'];

const SDK_MODELS = {
  'OpenAI Chat': (options) => createOpenAI(options).chat(model),
  Anthropic: (options) => createAnthropic(options)(model),
  'OpenAI Responses': (options) => createOpenAI(options).responses(model),
  Gemini: (options) => createGoogleGenerativeAI(options)(model),
  Ollama: (options) => createOllama(options)(model),
};

export const sdkModel = ({ wire, url, fetch }) => SDK_MODELS[wire]({ baseURL: `${url}/v1`, apiKey, fetch });

const described = (_name, tool) => ({ description, ...tool });
const asArray = (entries) => entries.map(([, tool]) => tool);

async function join(pieces) {
  let text = '';
  for await (const piece of pieces) text += piece;
  return text;
}

export const PEERS = {
  'AI SDK': {
    wires: Object.keys(SDK_MODELS),
    define: (_name, inputSchema, execute, more) => ({ description, inputSchema, execute, ...more }),
    adopt: described,
    collect: Object.fromEntries,
    run({ tools, prompt = 'Go', signal, options, ...server }) {
      const settings = { prompt, tools, stopWhen: stepCountIs(5), abortSignal: signal, ...options };
      return join(streamText({ model: sdkModel(server), ...settings }).textStream);
    },
  },

  Mastra: {
    wires: Object.keys(SDK_MODELS),
    define: (id, inputSchema, execute, more) =>
      createTool({ id, description, inputSchema, execute, ...more }),
    adopt: described,
    collect: Object.fromEntries,
    async run({ tools, prompt = 'Go', signal, options, ...server }) {
      const about = { id: 'racer', name: 'racer', instructions: 'Help.' };
      const agent = new MastraAgent({ ...about, model: sdkModel(server), tools });
      return join((await agent.stream(prompt, { abortSignal: signal, ...options })).textStream);
    },
  },

  LangChain: {
    wires: ['OpenAI Chat', 'Anthropic', 'OpenAI Responses'],
    define: (name, schema, execute, more) => langChain.tool(execute, { name, description, schema, ...more }),
    adopt: (name, { inputSchema, execute }) =>
      langChain.tool(execute, { name, description, schema: inputSchema }),
    collect: asArray,
    async run({ wire, url, fetch, tools, prompt = 'Go', signal, options, agent: settings }) {
      const configuration = { baseURL: `${url}/v1`, fetch };
      const agent = langChain.createAgent({
        model:
          wire === 'Anthropic'
            ? new ChatAnthropic({ model, apiKey, anthropicApiUrl: url, clientOptions: { fetch } })
            : new ChatOpenAI({ model, apiKey, configuration, useResponsesApi: wire === 'OpenAI Responses' }),
        tools,
        ...settings,
      });
      let text = '';
      const stream = await agent.stream({ messages: prompt }, { streamMode: 'messages', signal, ...options });
      for await (const [message] of stream) if (message.type === 'ai') text += message.text;
      return text;
    },
  },

  'OpenAI Agents': {
    wires: ['OpenAI Chat', 'OpenAI Responses'],
    define: (name, parameters, execute, more) =>
      openAiAgents.tool({ name, description, parameters, execute, ...more }),
    adopt: (name, { inputSchema, execute }) =>
      openAiAgents.tool({
        name,
        description,
        parameters: inputSchema,
        execute: (args, _context, { toolCall }) => execute(args, { toolCallId: toolCall.callId }),
      }),
    collect: asArray,
    async run({ wire, url, fetch, tools, prompt = 'Go', signal, options }) {
      const Model =
        wire === 'OpenAI Chat' ? openAiAgents.OpenAIChatCompletionsModel : openAiAgents.OpenAIResponsesModel;
      const client = new OpenAI({ apiKey, baseURL: `${url}/v1`, fetch });
      const agent = new openAiAgents.Agent({ name: 'racer', model: new Model(client, model), tools });
      return join(
        (await openAiAgents.run(agent, prompt, { stream: true, signal, ...options })).toTextStream(),
      );
    },
  },
};
