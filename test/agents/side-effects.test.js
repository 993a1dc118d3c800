import { setTimeout as sleep } from 'node:timers/promises';
import { concat, lastValueFrom, throwError } from 'rxjs';
import { executeStep } from 'stepstream';
import { createPlanExecuteAgent, createReActAgent, createReflexionAgent, inMemory } from 'stepstream/agents';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { resultsIn, scriptedAgent, stored } from '../support/agents.js';
import { call, calling, liveStep, finish } from '../support/calls.js';
import { typesOf } from '../support/events.js';
import { act, answer, lastMessage, ofType, ran } from '../support/steps.js';

const never = () => new Promise(() => {});
const READ = { sideEffects: false };

describe('a tool that does not say', () => {
  test('does not run on a reply that then breaks', async () => {
    const model = () =>
      concat(
        [call(0, 'mail')],
        throwError(() => new Error('Lost')),
      );
    const { agent, executed } = scriptedAgent([], { model, tools: { mail: {} } });
    await expect(agent.ask('Mail')).rejects.toThrow('Lost');
    expect(executed).toEqual([]);
  });

  test('runs in written order', async () => {
    const landed = [];
    const write = { execute: async (ms) => landed.push(await sleep(Number(ms), ms)) };
    await scriptedAgent([calling(['write', '20'], ['write', '1']), 'ok'], { tools: { write } }).agent.ask(
      'Go',
    );
    expect(landed).toEqual(['20', '1']);
  });

  test.each([
    [undefined, 1],
    [true, 0],
  ])('and that was kept waiting warns once (sideEffects: %s)', async (sideEffects, warnings) => {
    vi.useFakeTimers();
    const wait = () => new Promise((resolve) => setTimeout(resolve, 150));
    const step = liveStep({ look: wait }, { sideEffects });
    for (const chunk of [call(0, 'look'), call(1, 'look'), call(2, 'look'), finish()]) step.reply.next(chunk);
    await vi.runAllTimersAsync();
    vi.useRealTimers();
    expect(ofType(step.events, 'warning')).toEqual(
      Array.from({ length: warnings }, () => ({
        type: 'warning',
        message: expect.stringMatching(/look.*sideEffects: false/),
      })),
    );
  });

  test('but is sensitive keeps its side effects under sideEffects: false', async () => {
    const pay = Object.assign(vi.fn(), { sensitive: true });
    await liveStep({ pay }, { sideEffects: false, confirm: () => true }).send(call(0, 'pay'));
    expect(pay).not.toHaveBeenCalled();
  });
});

describe('a side effect that times out', () => {
  const tools = { pay: { timeout: 5, retries: 2, execute: never } };
  const pay = (json) => calling(['pay', json]);

  test('is not retried, and the model is told that it may have happened', async () => {
    const { agent, executed } = scriptedAgent([pay('{}'), 'ok'], { tools });
    const { end, events } = await ran(agent);
    expect(executed).toEqual(['pay']);
    expect(ofType(events, 'toolError')).toMatchObject([{ resultUnknown: true }]);
    expect(end.state.toolHistory).toMatchObject([{ resultUnknown: true }]);
    expect(resultsIn(end)[0]).toContain('may have happened');
  });

  test('is held when it comes again, however it is spelt, and runs when written once more', async () => {
    const script = [pay('{"a":1,"b":2}'), pay('{ "b": 2, "a": 1 }'), pay('{"a":1,"b":2}'), 'ok'];
    const { agent, executed } = scriptedAgent(script, { tools });
    const { end } = await ran(agent);
    expect(resultsIn(end)).toEqual([
      expect.stringContaining('timed out'),
      expect.stringContaining('Not run again'),
      expect.stringContaining('timed out'),
    ]);
    expect(executed).toHaveLength(2);
  });

  test('is held in the next turn too, but only once', async () => {
    const { agent, executed } = scriptedAgent([pay('{}'), 'Unsure', pay('{}'), 'Held', pay('{}'), 'Unsure'], {
      tools,
    });
    const chat = [];
    const counts = [];
    for (const content of ['Pay', 'Go on', 'Pay again']) {
      chat.push({ role: 'user', content });
      chat.push(...stored((await ran(agent, chat)).end.messages));
      counts.push(executed.length);
    }
    expect(counts).toEqual([1, 1, 2]);
  });

  test('is still held after a pause', async () => {
    const options = { tools: { ...tools, ask: { sensitive: true } } };
    const { snapshot } = (await ran(scriptedAgent([pay('{}'), calling('ask')], options).agent)).end;
    const { agent, executed } = scriptedAgent([pay('{}'), 'ok'], options);
    await lastValueFrom(agent.resume(stored(snapshot), { call_2_1: true }));
    expect(executed).toEqual(['ask']);
  });
});

describe('a later trial', () => {
  const trials = (script) =>
    scriptedAgent(script, {
      create: createReflexionAgent,
      tools: { mail: {}, file: {} },
      verify: (text) => text === 'right',
      reflector: { model: () => ['Be right'] },
      maxActions: 2,
    });
  const mail = act('mail', 'Ann');

  test('is told what was done, and gets its result without repeating it', async () => {
    const { agent, executed, requests } = trials([
      mail,
      answer('wrong'),
      `${mail}\n${act('file', 'it')}`,
      answer('right'),
    ]);
    const { events } = await ran(agent);
    expect(lastMessage(requests[2])).toMatch(/Already done[^]*- mail Ann: mail done/);
    expect(lastMessage(requests[3])).toMatch(/Not run again[^]*mail done/);
    expect(executed).toEqual(['mail', 'file']);
    expect(ofType(events, 'answerCancelled')).toHaveLength(1);
  });

  test('repeats it when it is written once more', async () => {
    const { agent, executed } = trials([mail, answer('wrong'), mail, mail, answer('right')]);
    await ran(agent);
    expect(executed).toEqual(['mail', 'mail']);
  });
});

test("the replanner hears of a failed step's side effects", async () => {
  const script = ['["Mail"]', act('mail', 'Ann'), 'Final Answer: Sent'];
  const { agent, requests } = scriptedAgent(script, {
    create: createPlanExecuteAgent,
    tools: { mail: {} },
    maxSteps: 1,
  });
  await ran(agent);
  expect(lastMessage(requests[2])).toMatch(/Failed[^]*Already done[^]*- mail Ann/);
});

test.each([
  ['an unknown name', calling('bakc_up', 'delete')],
  ['wrong arguments', calling(['back_up', '{"n": "many"}'], 'delete')],
  ['a call with no name', calling('', 'delete')],
])('a side effect is skipped after %s', async (_name, reply) => {
  const tools = { back_up: { ...READ, schema: z.object({ n: z.number() }) }, delete: {} };
  const { agent, executed } = scriptedAgent([reply, 'ok'], { tools });
  expect(resultsIn((await ran(agent)).end).at(-1)).toContain('Skipped');
  expect(executed).toEqual([]);
});

describe('an answer that overrules', () => {
  const hasty = 'Action: mail(Ann)\nFinal Answer: I sent it.';
  const play = (script, fields) =>
    scriptedAgent(script, { create: createReActAgent, tools: { mail: fields } });

  test.each([hasty, 'Action: mail\nAction Input: Ann\nFinal Answer: I sent it.'])(
    'a side effect is taken back: %j',
    async (reply) => {
      const { agent, executed, requests } = play([reply, 'Action: mail(Ann)', answer('Sent')], {});
      const { end, events } = await ran(agent);
      expect(typesOf(events).join()).toMatch(/finalAnswer.*answerCancelled,recovery/);
      expect(lastMessage(requests[1])).toContain("'mail', so it has not run");
      expect(executed).toEqual(['mail']);
      expect(end.answer).toBe('Sent');
    },
  );

  test('a native call that follows it is taken back too', async () => {
    const script = [{ text: 'Final Answer: I sent it.', ...calling('mail') }, answer('Not sent')];
    const { agent } = scriptedAgent(script, {
      create: createReActAgent,
      nativeTools: true,
      tools: { mail: {} },
    });
    expect(await agent.ask('Mail')).toBe('Not sent');
  });

  test('a read stands', async () => {
    expect(await play([hasty], READ).agent.ask('Mail')).toBe('I sent it.');
  });

  test('stands in executeStep', async () => {
    expect((await executeStep(hasty, { mail: () => 'sent' }))[1]).toBe('I sent it.');
  });
});

test.each([
  [true, '{"id": 1, "dry_run": true}', []],
  [true, '{"id": 1, "options": {"dry_run": true}}', []],
  [true, '{"id": 1, "dryRun": true}', ['delete']],
  [false, '{"id": 1, "dry_run": true}', ['delete']],
])('with sideEffects: %s, %s runs %j', async (sideEffects, json, expected) => {
  const dryRun = z.boolean().optional();
  const schema = z.object({ id: z.number(), dryRun, options: z.object({ dryRun }).optional() });
  const { agent, executed } = scriptedAgent([calling(['delete', json]), 'ok'], {
    tools: { delete: { schema, sideEffects } },
  });
  await ran(agent);
  expect(executed).toEqual(expected);
});

describe('stopping', () => {
  test.each([1, 2, 16])(
    'the same payment, %i a reply, is a repeat though its receipts differ',
    async (count) => {
      const reply = calling(...Array.from({ length: count }, () => 'pay'));
      const { agent, executed } = scriptedAgent(() => reply, {
        tools: { pay: { execute: () => crypto.randomUUID() } },
      });
      expect((await ran(agent)).end.outcome).toBe('repeating');
      expect(executed).toHaveLength(3);
    },
  );

  test.each([
    ['the same check', {}],
    ['the same check that only reads', READ],
    ['a missing file', { ...READ, retries: 0, execute: () => Promise.reject(new Error('No such file')) }],
  ])('%s between new edits ends no run', async (_name, check) => {
    const script = (_request, index) =>
      index === 20 ? 'Done' : calling(index % 2 ? 'check' : ['edit', `{"n":${index}}`]);
    const { agent } = scriptedAgent(script, { tools: { edit: {}, check }, maxSteps: 30 });
    expect(await agent.ask('Fix it')).toBe('Done');
  });

  test('two side effects that alternate are repeats', async () => {
    const { agent } = scriptedAgent((_request, index) => calling(index % 2 ? 'on' : 'off'), {
      tools: { on: {}, off: {} },
      maxSteps: 30,
    });
    expect((await ran(agent)).end.outcome).toBe('repeating');
  });
});

describe.each([
  ['inMemory', inMemory],
  [
    'a memory that knows nothing of scopes',
    () => {
      const records = [];
      return { latest: () => records, add: (record) => records.push(record) };
    },
  ],
])('with %s', (_name, createMemory) => {
  test.each([
    ['ann', 'ann', true],
    ['ann', 'bo', false],
    ['ann', undefined, false],
    [undefined, 'bo', false],
    [undefined, undefined, true],
  ])('a lesson of scope %s reaches scope %s: %s', async (writer, reader, isShared) => {
    const { agent, requests } = scriptedAgent([answer('wrong'), 'SECRET', answer('right'), answer('right')], {
      create: createReflexionAgent,
      verify: (text) => text === 'right',
      memory: createMemory(),
    });
    await agent.ask('A task', { scope: writer });
    await agent.ask('A task', { scope: reader });
    expect(lastMessage(requests[3]).includes('SECRET')).toBe(isShared);
  });
});
