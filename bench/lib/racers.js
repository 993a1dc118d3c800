// Each racer streams one run against `url` with `tools`, a map from names to functions, and gives the answer.
import './offline.js';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { ChatAnthropic } from '@langchain/anthropic';
import { ChatOpenAI } from '@langchain/openai';
import { Agent as MastraAgent } from '@mastra/core/agent';
import { createTool } from '@mastra/core/tools';
import * as openAiAgents from '@openai/agents';
import { jsonSchema, stepCountIs, streamText } from 'ai';
import * as langChain from 'langchain';
import OpenAI from 'openai';
import { anthropic, defineTool, openaiChat } from 'stepstream';
import { fromJSONSchema } from 'stepstream/adapters';
import { createAgent } from 'stepstream/agents';

openAiAgents.setTracingDisabled(true);

const SCHEMA = {
  type: 'object',
  properties: { query: { type: 'string' } },
  required: ['query'],
  additionalProperties: false,
};
const description = 'Looks something up.';
const [model, apiKey, prompt] = ['bench-model', 'none', 'Go'];

const toolList = (tools, define) => Object.entries(tools).map(([name, execute]) => define(name, execute));
const toolMap = (tools, define) =>
  Object.fromEntries(toolList(tools, (name, execute) => [name, define(name, execute)]));

function aiSdkModel(wire, url) {
  const options = { baseURL: `${url}/v1`, apiKey };
  return wire === 'Anthropic' ? createAnthropic(options)(model) : createOpenAI(options).chat(model);
}

async function join(pieces) {
  let text = '';
  for await (const piece of pieces) text += piece;
  return text;
}

export const RACERS = {
  stepstream(wire, url, tools) {
    return createAgent({
      model: (wire === 'Anthropic' ? anthropic : openaiChat)({ model, apiKey, baseUrl: `${url}/v1` }),
      tools: toolList(tools, (name, execute) =>
        defineTool({ name, description, schema: fromJSONSchema(SCHEMA), sideEffects: false, execute }),
      ),
    }).ask(prompt);
  },

  'AI SDK'(wire, url, tools) {
    const defined = toolMap(tools, (_name, execute) => ({
      description,
      inputSchema: jsonSchema(SCHEMA),
      execute,
    }));
    return join(
      streamText({ model: aiSdkModel(wire, url), prompt, tools: defined, stopWhen: stepCountIs(5) })
        .textStream,
    );
  },

  async Mastra(wire, url, tools) {
    const defined = toolMap(tools, (id, execute) =>
      createTool({ id, description, inputSchema: SCHEMA, execute }),
    );
    const agent = new MastraAgent({
      id: 'racer',
      name: 'racer',
      instructions: 'Help.',
      model: aiSdkModel(wire, url),
      tools: defined,
    });
    return join((await agent.stream(prompt)).textStream);
  },

  async LangChain(wire, url, tools) {
    const agent = langChain.createAgent({
      model:
        wire === 'Anthropic'
          ? new ChatAnthropic({ model, apiKey, anthropicApiUrl: url })
          : new ChatOpenAI({ model, apiKey, configuration: { baseURL: `${url}/v1` } }),
      tools: toolList(tools, (name, execute) =>
        langChain.tool(execute, { name, description, schema: SCHEMA }),
      ),
    });
    let text = '';
    for await (const [message] of await agent.stream({ messages: prompt }, { streamMode: 'messages' })) {
      if (message.type === 'ai') text += message.text;
    }
    return text;
  },

  async 'OpenAI Agents'(_wire, url, tools) {
    const agent = new openAiAgents.Agent({
      name: 'racer',
      model: new openAiAgents.OpenAIChatCompletionsModel(new OpenAI({ apiKey, baseURL: `${url}/v1` }), model),
      tools: toolList(tools, (name, execute) =>
        openAiAgents.tool({ name, description, parameters: SCHEMA, execute }),
      ),
    });
    return join((await openAiAgents.run(agent, prompt, { stream: true })).toTextStream());
  },
};
