import { concat, lastValueFrom, NEVER } from 'rxjs';
import { agentTool, createAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { AGENTS, resultsIn, scriptedAgent, stored } from '../support/agents.js';
import { call, calling, finish, settleDown } from '../support/calls.js';
import { ofType, ran } from '../support/steps.js';

const USED = { inputTokens: 10, outputTokens: 1 };
const asTool = (agent, fields) => agentTool(agent, { name: 'helper', description: '', ...fields });
const ASK = calling(['helper', '{"input": "Pay it"}']);

describe.each(AGENTS)('under %s', (_name, create) => {
  /** A parent, its child and its grandchild, which pays. New each time, as in another process. */
  function family(replies, options) {
    const { agent: grandchild, executed } = scriptedAgent([replies[0]], {
      tools: { mail: {}, pay: { sensitive: true } },
    });
    const child = create({ model: scriptedModel([replies[1]]), tools: [asTool(grandchild)] });
    return {
      executed,
      agent: create({ model: scriptedModel(replies.slice(2)), tools: [asTool(child)], ...options }),
    };
  }

  test.each([
    [true, ['pay']],
    ['Too dear', []],
  ])(
    "a grandchild's approval is the parent's, and the decision %s reaches it",
    async (decision, expected) => {
      const first = family([calling('mail', 'pay'), ASK, ASK]);
      const { end: pause } = await ran(first.agent);
      const id = 'call_1_1/call_1_1/call_1_2';
      expect(pause.pending).toEqual([{ id, action: 'pay', input: '{}' }]);

      const second = family(['Inner', 'Middle', 'Outer']);
      const end = await lastValueFrom(second.agent.resume(stored(pause.snapshot), { [id]: decision }));
      expect(first.executed).toEqual(['mail']);
      expect(second.executed).toEqual(expected);
      expect(resultsIn(end)).toEqual(['Middle']);
      expect(end.answer).toBe('Outer');
    },
  );
});

test("a parent's confirm decides for its child", async () => {
  const { agent: child, executed } = scriptedAgent([calling('pay'), 'Paid'], {
    tools: { pay: { sensitive: true } },
  });
  const confirm = vi.fn(() => true);
  await createAgent({ model: scriptedModel([ASK, 'Done']), tools: [asTool(child)], guards: { confirm } }).ask(
    'Go',
  );
  expect(confirm.mock.calls).toMatchObject([[{ action: 'pay' }]]);
  expect(executed).toEqual(['pay']);
});

test("a child's events, output and usage are its parent's", async () => {
  const model = () => [{ type: 'text', text: '{"n": 1}' }, finish('stop', { usage: USED })];
  const child = createAgent({ model, output: z.object({ n: z.number() }) });
  const replies = [[call(0, 'helper', '"Count"')], ['Done']];
  const parent = createAgent({
    model: () => [...replies.shift(), finish('stop', { usage: USED })],
    tools: [asTool(child)],
  });
  const { events, end } = await ran(parent);
  expect(ofType(events, 'childEvent')[0]).toMatchObject({
    id: 'call_1_1',
    event: { type: 'runStart', task: 'Count' },
  });
  expect(ofType(events, 'toolResult')[0].result).toEqual({ n: 1 });
  expect(end.state.usage).toEqual({ inputTokens: 30, outputTokens: 3 });
});

test('children that only read run at once, before the reply ends, and stop with their parent', async () => {
  const child = createAgent({ model: () => concat([{ type: 'usage', usage: USED }], NEVER) });
  const model = () =>
    concat(
      [0, 1].map((index) => call(index, 'helper', '{"input": "Look"}')),
      NEVER,
    );
  const controller = new AbortController();
  const run = ran(createAgent({ model, tools: [asTool(child, { sideEffects: false })] }), 'Go', {
    signal: controller.signal,
  });
  await settleDown();
  controller.abort();
  const { events, end } = await run;
  const ends = ofType(events, 'childEvent').filter(({ event }) => event.type === 'runEnd');
  expect(ends.map(({ event }) => event.outcome)).toEqual(['aborted', 'aborted']);
  expect(end).toMatchObject({ usageIncomplete: true, state: { usage: { inputTokens: 20 } } });
});

test('a child that fails after a side effect is not run again unasked', async () => {
  const { agent: child, executed } = scriptedAgent(() => calling('mail'), {
    tools: { mail: {} },
    maxSteps: 1,
  });
  const parent = createAgent({
    model: scriptedModel([ASK, ASK, 'Done']),
    tools: [asTool(child)],
    sideEffects: false,
  });
  expect(resultsIn((await ran(parent)).end)).toEqual([
    expect.stringContaining('may have happened'),
    expect.stringContaining('Not run again'),
  ]);
  expect(executed).toEqual(['mail']);
});

test('a parent whose child never answers is told what the child had done, also before a pause', async () => {
  const child = (script) =>
    scriptedAgent(script, { tools: { cancel: {}, refund: { sensitive: true } } }).agent;
  const parent = (script, childScript) =>
    createAgent({ model: scriptedModel(script), tools: [asTool(child(childScript))] });
  const checkpoint = vi.fn();
  const { end: pause } = await ran(parent([ASK], [calling(['cancel', '{"order": 7}'], 'refund')]), 'Go', {
    checkpoint,
  });
  const dropped = parent([], []).resume(
    stored(pause.snapshot),
    { [pause.pending[0].id]: true },
    { signal: AbortSignal.abort() },
  );
  const told = /Already done.*\n- cancel \{"order": 7\}: cancel done$/;
  expect(resultsIn(await lastValueFrom(dropped))[0]).toMatch(told);
  expect(checkpoint.mock.lastCall[0].open.at(-1).content).toMatch(told);
});

test("a sub-agent's run has its parent's conversationId, whatever carries the context of spans", async () => {
  const helper = agentTool(createAgent({ model: scriptedModel(['Found']) }), {
    name: 'help',
    description: '',
  });
  const agent = createAgent({
    model: scriptedModel([calling(['help', '{"input":"a"}']), 'Done']),
    tools: [helper],
  });
  const { events } = await ran(agent, 'Go', { conversationId: 'c' });
  expect(events.find(({ type }) => type === 'childEvent').event).toMatchObject({
    type: 'runStart',
    conversationId: 'c',
  });
});
