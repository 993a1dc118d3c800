import { PEERS } from '../lib/peers.js';
import { getContextVariable, setContextVariable } from '@langchain/core/context';
import { RunnableLambda } from '@langchain/core/runnables';
import { StructuredTool } from '@langchain/core/tools';
import { InMemoryStore, MemorySaver } from '@langchain/langgraph';
import { RequestContext } from '@mastra/core/request-context';
import { setTimeout as sleep } from 'node:timers/promises';
import { earlyStart } from 'stepstream/adapters';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import {
  call,
  EARLY,
  earlyStartContract,
  LATE,
  runEarly,
  schema,
  withoutUs,
} from '../../test/support/early-start.js';
import { framesOf, responseOf } from '../lib/wires.js';

const DROPPED = [...EARLY, 'search'];

/** Each way of reading the context, by name, must give the model what it would have had without us. */
function testReadings(peer, options, readings) {
  test.each(Object.entries(readings))('a tool that reads %s gives the same result', async (_, read) => {
    const setting = { tools: { search: async (_args, ...rest) => ({ saw: await read(...rest) }) }, options };
    const [alone, early] = [
      await runEarly(peer, { ...setting, start: withoutUs }),
      await runEarly(peer, setting),
    ];
    expect(alone.told).toContain('saw');
    expect(early.told).toBe(alone.told);
  });
}

/** `given` has the `context` for the framework's user and for another. */
function testContext(peer, options, [same, another], userOf) {
  test.each([
    ['the same', same, EARLY],
    ['another', another, DROPPED],
  ])("with %s context, the result is the one for the framework's", async (_, context, runs) => {
    const search = async (_args, given) => `For ${userOf(given)}`;
    const { log, told } = await runEarly(peer, { tools: { search }, early: { context }, options });
    expect(told).toContain('For Ann');
    expect(log).toEqual(runs);
  });
}

function testTransform(peer) {
  test('a transform is applied once', async () => {
    const own = z.object({ query: z.string().overwrite((text) => `${text}!`) });
    const search = { schema: own, execute: async ({ query }) => `[${query}]` };
    const { log, told } = await runEarly(peer, { tools: { search } });
    expect(told).toContain('[otters!]');
    expect(log).toEqual(EARLY);
  });
}

/** `report` writes progress with a tool's context. An error in a timer would end the process. */
function testWriter(peer, report) {
  test("a tool that writes progress from a timer gives way to the framework's own call", async () => {
    const search = async (_args, given) => {
      setTimeout(() => report(given));
      return sleep(20, 'Found');
    };
    const { log, told } = await runEarly(peer, { tools: { search } });
    expect(log).toEqual(DROPPED);
    expect(told).toContain('Found');
  });
}

describe('AI SDK', () => {
  earlyStartContract(PEERS['AI SDK'], { signalOf: (_, { abortSignal }) => abortSignal });
});

describe('Mastra', () => {
  const peer = PEERS.Mastra;
  const contextOf = (user) => new RequestContext([['user', user]]);
  const options = { requestContext: contextOf('Ann'), memory: { thread: 't1', resource: 'r1' } };
  earlyStartContract(peer, { signalOf: (_, { abortSignal }) => abortSignal });
  testTransform(peer);
  testContext(peer, options, ['Ann', 'Bob'].map(contextOf), ({ requestContext }) =>
    requestContext.get('user'),
  );
  testReadings(peer, options, {
    'the request context': ({ requestContext }) => requestContext?.get('user'),
    'all of the request context': ({ requestContext }) => requestContext.all.user,
    'the resource': ({ agent }) => agent?.resourceId === 'r1',
    "the agent's id": ({ agent }) => agent?.agentId === 'racer',
    "the call's id": ({ agent }) => agent?.toolCallId,
    'the messages': ({ agent }) => agent?.messages.length,
    'the writer': ({ writer }) => typeof writer?.write,
    'a field, only to return it': ({ workspace }) => [workspace],
  });

  testWriter(peer, ({ writer }) => writer.custom({ type: 'data-progress', data: 1 }));

  test('a tool that requires approval does not run', async () => {
    const search = { execute: async () => 'Found', requireApproval: true };
    expect((await runEarly(peer, { tools: { search } })).log).toEqual(['reply ends']);
  });
});

describe('LangChain', () => {
  const peer = PEERS.LangChain;
  const options = {
    context: { user: 'Ann' },
    configurable: { model: 'm', tenant: 't1' },
    metadata: { plan: 'pro' },
  };
  earlyStartContract(peer, { signalOf: (_, { signal }) => signal });
  testTransform(peer);
  testContext(peer, options, [{ user: 'Ann' }, { user: 'Bob' }], ({ context }) => context.user);
  testReadings(peer, options, {
    'the context': ({ context }) => context?.user === 'Ann',
    'a configurable': ({ configurable }) => configurable?.tenant,
    'the configurable model': ({ configurable }) => configurable?.model,
    'the metadata': ({ metadata }) => metadata?.plan,
    'the state': ({ state }) => state?.messages.length,
    "the call's id": ({ toolCallId }) => toolCallId,
    'a field, only to return it': ({ context }) => context,
    'the ambient config': () => RunnableLambda.from((_, config) => config.metadata.langgraph_node).invoke(0),
  });

  testWriter(peer, ({ writer }) => writer('Looking'));

  test('a tool that reads a context variable gets it', async () => {
    setContextVariable('user', 'Ann');
    const search = async () => `For ${getContextVariable('user')}`;
    expect((await runEarly(peer, { tools: { search } })).told).toContain('For Ann');
  });

  test("a tool that reads a field of the caller's own gets it", async () => {
    const search = peer.define('search', schema, async (_args, { user }) => `For ${user}`);
    const reads = framesOf('OpenAI Chat', { calls: [call('search')] }).map((frame) => Buffer.from(frame));
    const early = earlyStart([search], { fetch: async () => responseOf(reads) });
    await (await early.fetch('http://127.0.0.1:1')).text();
    expect(await early.tools[0].invoke({ query: 'otters' }, { user: 'Ann' })).toBe('For Ann');
  });

  test('a tool starts early in an agent with a checkpointer and a store', async () => {
    const agent = { checkpointer: new MemorySaver(), store: new InMemoryStore() };
    const run = (setting) => peer.run({ ...setting, agent, options: { configurable: { thread_id: 't1' } } });
    expect((await runEarly({ ...peer, run }, { tools: { search: async () => 'Found' } })).log).toEqual(EARLY);
  });

  test("callbacks hear of a generator's start, progress and end once", async () => {
    const heard = [];
    const note = (value) => void heard.push(value.content ?? value);
    const handler = { handleToolStart: () => note('start'), handleToolEvent: note, handleToolEnd: note };
    async function* search() {
      yield 'Looking';
      return 'Found';
    }
    const { log } = await runEarly(peer, { tools: { search }, options: { callbacks: [handler] } });
    await expect
      .poll(() => heard.toSorted((a, b) => a.localeCompare(b)))
      .toEqual(['Found', 'Looking', 'OTHER', 'start', 'start']);
    expect(log).toEqual(EARLY);
  });

  test('a subclass with private fields starts early', async () => {
    class Lookup extends StructuredTool {
      description = 'Looks something up.';
      schema = schema;
      #execute;
      constructor(name, execute) {
        super();
        [this.name, this.#execute] = [name, execute];
      }
      _call(args) {
        return this.#execute(args);
      }
    }
    const define = (name, _schema, execute) => new Lookup(name, execute);
    const { log, told } = await runEarly({ ...peer, define }, { tools: { search: async () => 'Found' } });
    expect(told).toContain('Found');
    expect(log).toEqual(EARLY);
  });
});

describe('OpenAI Agents', () => {
  const peer = PEERS['OpenAI Agents'];
  const options = { context: { user: 'Ann' } };
  const execute = async () => 'Found';
  earlyStartContract(peer, { signalOf: (_args, _context, { signal }) => signal });
  testContext(peer, options, [{ user: 'Ann' }, { user: 'Bob' }], ({ context }) => context.user);
  testReadings(peer, options, {
    'the context': (runContext) => runContext?.context.user,
    'the usage': ({ usage }) => usage.requests,
    "the call's id": (_context, details) => details?.toolCall?.callId,
  });

  const guardrails = [{ name: 'check', run: async () => ({ behavior: { type: 'allow' } }) }];
  test.each([
    ['needsApproval', { needsApproval: true }, ['reply ends']],
    ['a function for needsApproval', { needsApproval: async (_context) => false }, LATE],
    ['one that hides its parameters', { needsApproval: async (...all) => all.length > 0 }, ['reply ends']],
    ['an input guardrail', { inputGuardrails: guardrails }, LATE],
    ['an output guardrail', { outputGuardrails: guardrails }, LATE],
    ['isEnabled of false', { isEnabled: false }, ['reply ends']],
    ['a time-out', { timeoutMs: 30_000 }, EARLY],
  ])('a tool with %s', async (_, more, runs) => {
    const log = [];
    await runEarly(peer, { tools: { search: { execute, ...more } }, log }).catch(() => {});
    expect(log).toEqual(runs);
  });

  test("errorFunction hears only of the framework's own failure", async () => {
    const errorFunction = vi.fn(() => 'Sorry');
    const search = { execute: () => Promise.reject(new Error('Down')), errorFunction };
    expect((await runEarly(peer, { tools: { search } })).told).toContain('Sorry');
    expect(errorFunction).toHaveBeenCalledOnce();
  });
});
