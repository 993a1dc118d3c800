import { PEERS } from '../lib/peers.js';
import { readFileSync } from 'node:fs';
import { createOpenAI } from '@ai-sdk/openai';
import { ChatOpenAI } from '@langchain/openai';
import { Agent as MastraAgent } from '@mastra/core/agent';
import { Agent, OpenAIResponsesModel, run, tool as agentsTool } from '@openai/agents';
import { stepCountIs, streamText } from 'ai';
import { createAgent, tool } from 'langchain';
import OpenAI from 'openai';
import { earlyStart } from 'stepstream/adapters';
import { expect, test, vi } from 'vitest';
import { call, EARLY, schema, serveCalls } from '../../test/support/early-start.js';

const RECIPES = readFileSync(new URL('../../docs/recipes.md', import.meta.url), 'utf8');
const AsyncFunction = (async () => {}).constructor;
const definitions = ['search', 'other'].map((name) => ({ type: 'function', function: { name } }));

test.each([
  ['the AI SDK', 'AI SDK', 'OpenAI Responses', { createOpenAI, streamText, stepCountIs }],
  ['Mastra', 'Mastra', 'OpenAI Responses', { createOpenAI, Agent: MastraAgent, instructions: 'Help.' }],
  ['LangChain', 'LangChain', 'OpenAI Chat', { ChatOpenAI, createAgent, tool }],
  [
    'OpenAI Agents',
    'OpenAI Agents',
    'OpenAI Responses',
    { OpenAI, OpenAIResponsesModel, Agent, run, tool: agentsTool },
  ],
  ['a plain loop', 'AI SDK', 'OpenAI Chat', { OpenAI, definitions }],
])('the recipe for %s starts its tool early', async (title, peer, wire, imports) => {
  const log = [];
  const hold = () => vi.waitUntil(() => log.length, 10_000);
  const { url, requests } = await serveCalls(wire, [call('search')], hold, log);
  vi.stubEnv('OPENAI_BASE_URL', `${url}/v1`);
  vi.stubEnv('OPENAI_API_KEY', 'none');

  const search = {
    description: 'Searches.',
    inputSchema: schema,
    execute: async (_args) => (log.push('search'), 'Found'),
  };
  const other = PEERS[peer].define('other', schema, async () => 'Sent');
  const scope = { ...imports, earlyStart, search, other, name: 'm', prompt: 'Go' };
  const [, code] = RECIPES.split(`### In ${title}\n`)[1].match(/```ts\n([^]*?)```/);
  const recipe = new AsyncFunction(
    ...Object.keys(scope),
    `${code.replaceAll('sendMail', 'other')} return answer;`,
  );

  expect(await recipe(...Object.values(scope))).toBe('Done');
  expect(log).toEqual(EARLY);
  expect(JSON.stringify(requests[1].body)).toMatch(/Found.*Sent/);
});
