import { PEERS } from '../lib/peers.js';
import { RunnableLambda } from '@langchain/core/runnables';
import { InMemoryStore, MemorySaver } from '@langchain/langgraph';
import { RequestContext } from '@mastra/core/request-context';
import { createMiddleware } from 'langchain';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { EARLY, earlyStartContract, LATE, runEarly, testReadings } from '../../test/support/early-start.js';

const search = async ({ query }) => `Found ${query}`;
const inTimer = (read) => (given) => new Promise((resolve) => setTimeout(() => resolve(read(given))));

describe('AI SDK', () => {
  earlyStartContract(PEERS['AI SDK']);
});

describe('Mastra', () => {
  const peer = PEERS.Mastra;
  const options = { requestContext: new RequestContext([['user', 'Ann']]) };
  earlyStartContract(peer);
  testReadings(peer, options, {
    'the request context': ({ requestContext }) => requestContext.get('user'),
    'it in a timer': inTimer(({ requestContext }) => requestContext.get('user')),
    'whether there is a workspace': ({ workspace }) => (workspace ? 'some' : 'none'),
    "the call's id": ({ agent }) => agent.toolCallId,
    'the messages': ({ agent }) => agent.messages.length,
  });

  test.each([true, false])('a tool that requires approval does not run, with asOwn %s', async (asOwn) => {
    const tools = { search: { execute: search, requireApproval: true } };
    expect((await runEarly(peer, { tools, asOwn })).log).toEqual(['reply ends']);
  });
});

describe('LangChain', () => {
  const peer = PEERS.LangChain;
  const withAgent = (agent) => ({ ...peer, run: (setting) => peer.run({ ...setting, agent }) });
  earlyStartContract(peer);
  testReadings(
    peer,
    {},
    { 'whether there is a user': ({ context }) => (context?.user ? 'signed in' : 'anonymous') },
  );
  testReadings(
    peer,
    { context: { user: 'Ann' } },
    {
      'the context': ({ context }) => context.user,
      'it in a timer': inTimer(({ context }) => context.user),
      'whether there is a store': ({ store }) => (store ? 'some' : 'none'),
      'the state': ({ state }) => state.messages.length,
      'the ambient config': () =>
        RunnableLambda.from((_, config) => config.metadata.langgraph_node).invoke(0),
    },
  );

  test('a tool starts early in an agent with a checkpointer and a store', async () => {
    const stateful = withAgent({ checkpointer: new MemorySaver(), store: new InMemoryStore() });
    const options = { configurable: { thread_id: 't1' } };
    expect((await runEarly(stateful, { tools: { search }, options })).log).toEqual(EARLY);
  });

  test('arguments that a middleware has changed get their own result', async () => {
    const wrapToolCall = (request, handler) =>
      handler({ ...request, toolCall: { ...request.toolCall, args: { query: 'seals' } } });
    const middleware = [createMiddleware({ name: 'edit', wrapToolCall })];
    const { told } = await runEarly(withAgent({ middleware }), { tools: { search } });
    expect(told.match(/Found \w+/g)).toEqual(['Found seals']);
  });

  test("callbacks hear of a tool's start and end once", async () => {
    const heard = [];
    const handler = {
      handleToolStart: () => void heard.push('start'),
      handleToolEnd: ({ content }) => void heard.push(content),
    };
    const { log } = await runEarly(peer, { tools: { search }, options: { callbacks: [handler] } });
    await expect
      .poll(() => heard.toSorted((a, b) => a.localeCompare(b)))
      .toEqual(['Found otters', 'OTHER', 'start', 'start']);
    expect(log).toEqual(EARLY);
  });
});

describe('OpenAI Agents', () => {
  const peer = PEERS['OpenAI Agents'];
  earlyStartContract(peer);
  testReadings(
    peer,
    { context: { user: 'Ann' } },
    {
      'the context': ({ context }) => context.user,
      'it in a timer': inTimer(({ context }) => context.user),
      'the usage': ({ usage }) => usage.requests,
      "the call's id": (_context, { toolCall }) => toolCall.callId,
    },
  );

  const inputGuardrails = [{ name: 'check', run: () => sleep(1, { behavior: { type: 'allow' } }) }];
  test.each([
    ['needsApproval', { needsApproval: true }, ['reply ends']],
    ['a guardrail', { inputGuardrails }, LATE],
  ])('its own tool with %s does not run before that', async (_, more, runs) => {
    const log = [];
    await runEarly(peer, { tools: { search: { execute: search, ...more } }, asOwn: true, log }).catch(
      () => {},
    );
    expect(log).toEqual(runs);
  });
});
