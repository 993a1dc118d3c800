import { EMPTY } from 'rxjs';
import * as root from 'stepstream';
import * as adapters from 'stepstream/adapters';
import * as agents from 'stepstream/agents';
import * as dialects from 'stepstream/dialects';
import * as node from 'stepstream/node';
import { traceRun } from 'stepstream/otel';
import * as server from 'stepstream/server';
import { scriptedModel, scriptedServer } from 'stepstream/testing';
import { expect, test } from 'vitest';
import { collect } from './support/replies.js';

const model = () => [];
const agent = agents.createAgent({ model });
const client = { model: 'm', baseUrl: 'http://127.0.0.1:1' };
const tool = { name: 'go', description: '' };
const owner = () => 'ann';

const USES = {
  parseStep: (odd) => root.parseStep('', odd),
  labels: (odd) => root.parseStep('', { labels: odd }),
  createStepParser: (odd) => root.createStepParser(() => {}, odd),
  executeStep: (odd) => root.executeStep('Final Answer: 1', {}, odd),
  parseReAct: (odd) => EMPTY.pipe(root.parseReAct(odd)),
  stepEventStream: (odd) => root.stepEventStream(odd),
  runTools: (odd) => root.runTools({}, odd),
  defineTool: (odd) => root.defineTool({ ...tool, execute() {}, ...odd }),
  webSearch: (odd) => root.webSearch(() => [], odd),
  tavily: (odd) => root.tavily({ apiKey: 'k', ...odd }),
  openaiChat: (odd) => root.openaiChat({ ...client, ...odd }),
  fromResponse: (odd) => root.fromResponse(new Response(''), odd),
  modelChunkStream: (odd) => root.modelChunkStream(odd),
  readSSE: (odd) => root.readSSE(new Response(''), odd),
  toSSEResponse: (odd) => root.toSSEResponse(EMPTY, odd),
  toAsyncIterable: (odd) => root.toAsyncIterable(EMPTY, odd),
  hermes: (odd) => dialects.hermes(odd),
  anyDialect: (odd) => dialects.anyDialect(odd),
  planner: (odd) => agents.createPlanExecuteAgent({ model, planner: odd }),
  judge: (odd) => agents.createReflexionAgent({ model, judge: odd }),
  agentTool: (odd) => agents.agentTool(agent, { ...tool, ...odd }),
  cachedModel: (odd) => agents.cachedModel(model, odd),
  compact: (odd) => agents.compact({ maxTokens: 1, ...odd }),
  runMany: (odd) => agents.runMany(agent, [], odd),
  clientTool: (odd) => adapters.clientTool({ ...tool, ...odd }),
  earlyStart: (odd) => adapters.earlyStart({}, odd),
  fromAISDKTools: (odd) => adapters.fromAISDKTools({}, {}, odd),
  toolCallMiddleware: (odd) => adapters.toolCallMiddleware(dialects.hermes(), odd),
  chatHandler: (odd) => server.chatHandler({ agent, owner, ...odd }),
  limits: (odd) => server.chatHandler({ agent, owner, limits: odd }),
  memoryStore: (odd) => server.memoryStore(odd),
  postgresHistory: (odd) => server.postgresHistory({ query() {} }, odd),
  fileMemory: (odd) => node.fileMemory('unused.jsonl', odd),
  writeFileTool: (odd) => node.writeFileTool('unused', odd),
  traceRun: (odd) => traceRun(odd),
  scriptedModel: (odd) => scriptedModel([], odd),
  scriptedServer: async (odd) => (await scriptedServer([], odd)).close(),
};

test.each(Object.entries(USES))('%s refuses an option that it does not know', async (_name, use) => {
  const attempt = async () => {
    const result = await use({ misspelt: 1 });
    if (result?.subscribe) throw (await collect(result)).error;
  };
  await expect(attempt()).rejects.toMatchObject({
    code: 'invalid_argument',
    message: expect.stringContaining('misspelt'),
  });
});
