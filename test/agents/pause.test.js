import { concat, lastValueFrom, scan } from 'rxjs';
import { defineTool, reduceConversation } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test } from 'vitest';
import { scriptedAgent } from '../support/agents.js';
import { calling } from '../support/calls.js';
import { collect } from '../support/replies.js';
import { ofType, ran } from '../support/steps.js';

/** A new agent each time, as another process would have. */
function shop(script, options) {
  const executed = [];
  const tool = (name, flags) =>
    defineTool({
      name,
      description: '',
      ...flags,
      execute: (_text, { context }) => (executed.push(name), `${name} for ${context.user}`),
    });
  const tools = [
    tool('look', { sideEffects: false }),
    tool('pay', { sensitive: true }),
    tool('mail', { sideEffects: true }),
    tool('refund', { sensitive: true }),
  ];
  const model = scriptedModel(script);
  return { executed, model, agent: createAgent({ model, tools, ...options }) };
}

async function paused(calls = ['look', 'pay', 'mail', 'refund'], runOptions = {}, options = {}) {
  const first = shop([calling(...calls)], options);
  const { end, events } = await ran(first.agent, 'Buy', { context: { user: 'Ann' }, ...runOptions });
  return { ...first, end, events, snapshot: JSON.parse(JSON.stringify(end.snapshot ?? null)) };
}

async function resumed(snapshot, decisions, options, runOptions) {
  const next = shop(['Done'], options);
  const { events, error } = await collect(
    next.agent.resume(snapshot, decisions, { context: { user: 'Bo' }, ...runOptions }),
  );
  return {
    ...next,
    events,
    error,
    end: events.at(-1),
    told: next.model.requests[0]?.messages.slice(3).map(({ content }) => content),
  };
}

const BOTH = { call_1_2: true, call_1_4: true };

test('sensitive calls pause the run once the others have ended, all in one pause', async () => {
  const { end, executed } = await paused();
  expect(end).toMatchObject({ outcome: 'paused', answer: null, messages: [] });
  expect(end.pending).toEqual([
    { id: 'call_1_2', action: 'pay', input: '{}' },
    { id: 'call_1_4', action: 'refund', input: '{}' },
  ]);
  expect(executed).toEqual(['look']);
});

test('resuming repeats nothing, keeps the order, and takes the context anew', async () => {
  const { snapshot, events: before } = await paused();
  const untouched = structuredClone(snapshot);
  const { executed, told, end, events } = await resumed(snapshot, BOTH);
  expect(executed).toEqual(['pay', 'mail', 'refund']);
  expect(told).toEqual(['look for Ann', 'pay for Bo', 'mail for Bo', 'refund for Bo']);
  expect(end.messages.map(({ role }) => role).join()).toBe('assistant,tool,tool,tool,tool,assistant');
  expect([end.answer, end.state.iteration, end.state.toolHistory.length]).toEqual(['Done', 2, 4]);
  expect([events[0].traceId, snapshot]).toEqual([before[0].traceId, untouched]);
});

test('a refusal tells the model why, and skips the later side effects', async () => {
  const { executed, told } = await resumed((await paused()).snapshot, { ...BOTH, call_1_2: 'Too dear' });
  expect(executed).toEqual([]);
  expect(told.slice(1)).toEqual([
    expect.stringContaining('Too dear'),
    expect.stringContaining('Skipped'),
    expect.stringContaining('Skipped'),
  ]);
});

test('the other guards run again', async () => {
  const { executed, told } = await resumed((await paused()).snapshot, BOTH, {
    guards: { validate: () => 'Closed now' },
  });
  expect([executed, told[1]]).toEqual([[], expect.stringContaining('Closed now')]);
});

test('a call that a guard refuses is not asked about', async () => {
  const { end } = await paused(
    ['pay', 'refund'],
    {},
    { guards: { validate: ({ action }) => action === 'pay' } },
  );
  expect(end.pending.map(({ action }) => action)).toEqual(['pay']);
});

test('allow can be narrowed, and never widened', async () => {
  const { snapshot } = await paused(['pay', 'mail'], { allow: ['pay'] });
  expect((await resumed(snapshot, { call_1_1: true }, {}, { allow: ['pay', 'mail'] })).executed).toEqual([
    'pay',
  ]);
  expect((await resumed(snapshot, { call_1_1: true }, {}, { allow: [] })).executed).toEqual([]);
});

test('a confirm guard takes the place of the pause', async () => {
  const { agent, executed } = shop([calling('pay'), 'Done'], { guards: { confirm: () => true } });
  expect([await agent.ask('Buy'), executed]).toEqual(['Done', ['pay']]);
});

test('one action a step still has an id to approve', async () => {
  expect((await paused(['pay'], {}, { maxActions: 1 })).end.pending).toMatchObject([{ id: 'call_1_1' }]);
});

test('the conversation goes on in the same turn', async () => {
  const { events, snapshot } = await paused(['pay']);
  const more = (await resumed(snapshot, { call_1_1: true })).events;
  const states = (await collect(concat(events, more).pipe(scan(reduceConversation, [])))).events;
  expect(states[events.length - 1]).toMatchObject([
    { pending: [{ action: 'pay' }], parts: [{ status: 'ready' }] },
  ]);
  expect(states.at(-1)).toEqual([
    expect.objectContaining({ answer: 'Done', parts: [expect.objectContaining({ status: 'done' })] }),
  ]);
  expect(ofType(more, 'actionReady')).toEqual([]);
});

describe('nothing runs on', () => {
  test.each([
    ['no snapshot', () => ({ version: 1 }), BOTH, 'not a snapshot'],
    ['JSON text', JSON.stringify, BOTH, 'not a snapshot'],
    ['a newer one', (snapshot) => ({ ...snapshot, version: 99 }), BOTH, 'version 99'],
    ['one with no task', (snapshot) => ({ ...snapshot, task: 7 }), BOTH, 'damaged'],
    ['a damaged one', (snapshot) => ({ ...snapshot, loop: null }), BOTH, 'damaged'],
    [
      'an altered input',
      (snapshot) => ({ ...snapshot, pending: [{ ...snapshot.pending[0], input: 'x' }] }),
      BOTH,
      'damaged',
    ],
    ['a missing decision', (snapshot) => snapshot, { call_1_2: true }, 'call_1_4'],
    ['a stray decision', (snapshot) => snapshot, { ...BOTH, call_1_3: true }, 'call_1_3'],
    [
      'a result in the place of an approval',
      (snapshot) => snapshot,
      { ...BOTH, call_1_2: { result: 'Paid' } },
      'call_1_2',
    ],
  ])('%s', async (_name, alter, decisions, cause) => {
    const { error, executed } = await resumed(alter((await paused()).snapshot), decisions);
    expect([error.code, error.message, executed]).toEqual([
      'invalid_argument',
      expect.stringContaining(cause),
      [],
    ]);
  });
});

test('a read between two calls to the client runs before the second is handed over', async () => {
  const tools = { client: { runsOnClient: true }, read: { sideEffects: false } };
  const script = [
    calling(['client', '{"n":1}'], 'read', ['client', '{"n":2}'], ['client', '{"n":3}']),
    'Done',
  ];
  const { agent, executed } = scriptedAgent(script, { tools });
  const first = (await ran(agent)).end;
  expect([first.pending.map(({ id }) => id), executed]).toEqual([['call_1_1'], []]);
  const second = await lastValueFrom(agent.resume(first.snapshot, { call_1_1: { result: 'ok' } }));
  expect([second.pending.map(({ id }) => id), executed]).toEqual([['call_1_3', 'call_1_4'], ['read']]);
});
