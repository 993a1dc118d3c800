import { concat, NEVER, of } from 'rxjs';
import { defineTool, parseReAct, runTools } from 'stepstream';
import { describe, expect, test, vi } from 'vitest';
import { call, finish, gatedTools, liveStep, settleDown } from '../support/calls.js';
import { ofType } from '../support/steps.js';

const callsTo = (...names) => names.map((name, index) => call(index, name));
const errorsOf = ({ events }) =>
  ofType(events, 'toolError').map(({ action, error }) => `${action}: ${error.message}`);

test('each tool starts at its own brace, ends in its own time, and one failure aborts no other', async () => {
  const { tools, started, calls, end } = gatedTools('a', 'b', 'c');
  const step = liveStep(tools, { context: 'me' });
  await step.send(call(0, 'a'), call(1, 'b'), call(2, 'c', '{'));
  expect(started).toEqual(['a', 'b']);
  expect(calls.b).toMatchObject({ id: 'call_2', context: 'me' });
  await end('b', 'Down');
  await step.send(call(2, undefined, '}'), finish());
  await end('c');
  expect([calls.a.signal.aborted, step.isComplete]).toEqual([false, false]);
  await end('a');
  expect(ofType(step.events, 'toolResult').map(({ id }) => id)).toEqual(['call_3', 'call_1']);
  expect(step.isComplete).toBe(true);
});

test('calls past the concurrency wait, and their time-out counts from their start', async () => {
  const { tools, started, end } = gatedTools('a', 'b');
  const quick = defineTool({
    name: 'quick',
    description: '',
    timeout: 20,
    sideEffects: false,
    execute: () => 'ok',
  });
  const step = liveStep([...tools, quick], { concurrency: 2 });
  await step.send(...callsTo('a', 'b', 'quick'), finish());
  await new Promise((resolve) => setTimeout(resolve, 40));
  expect([started, ofType(step.events, 'toolStart').length]).toEqual([['a', 'b'], 2]);
  await end('a');
  expect(ofType(step.events, 'toolResult').map(({ action }) => action)).toEqual(['a', 'quick']);
});

describe('side effects', () => {
  test('wait for settled and for earlier calls, and later calls wait for them', async () => {
    const { tools, started, end } = gatedTools('a', 'write1', 'b', 'write2');
    const step = liveStep(tools);
    await step.send(...callsTo('a', 'write1', 'b', 'write2'));
    await step.send(finish());
    expect(started).toEqual(['a']);
    for (const [ended, next] of [
      ['a', 'write1'],
      ['write1', 'b'],
      ['b', 'write2'],
    ]) {
      await end(ended);
      expect(started.slice(started.indexOf(ended) + 1)).toEqual([next]);
    }
  });

  test.each([
    ['fails', {}, (end) => end('write1', 'Down')],
    ['is refused', { validate: ({ action }) => action !== 'write1' }, settleDown],
  ])('after one that %s are skipped, while other calls run', async (_name, guards, act) => {
    const { tools, started, end } = gatedTools('write1', 'write2', 'a');
    const step = liveStep(tools, guards);
    await step.send(...callsTo('write1', 'write2', 'a'), finish());
    await act(end);
    expect([started.includes('write2'), started.at(-1)]).toEqual([false, 'a']);
    expect(errorsOf(step).at(-1)).toMatch(/^write2: Skipped/);
  });

  test('are skipped after a call without them has failed', async () => {
    const { tools, started, end } = gatedTools('a', 'write1');
    await liveStep(tools).send(...callsTo('a', 'write1'), finish());
    await end('a', 'Down');
    expect(started).toEqual(['a']);
  });

  test('after one whose input was withdrawn are skipped', async () => {
    const { tools, started } = gatedTools('write1', 'write2');
    await liveStep(tools).send(...callsTo('write1', 'write2'), call(0, undefined, 'more'), finish());
    expect(started).toEqual([]);
  });

  test('are skipped at a token limit, where ready calls go on', async () => {
    const { tools, started } = gatedTools('write1', 'a', 'b');
    const step = liveStep(tools);
    await step.send(...callsTo('write1', 'a'), call(2, 'b', '{"'), finish('length'));
    expect([started, errorsOf(step)]).toEqual([['a'], [expect.stringContaining('cut short')]]);
  });

  test('are implied by sensitive, so one approval is one execution', async () => {
    const execute = vi.fn(() => Promise.reject(new Error('Down')));
    const pay = defineTool({ name: 'pay', description: '', sensitive: true, retryDelay: 0, execute });
    const step = liveStep([pay], { confirm: () => true });
    await step.send(call(0, 'pay'));
    expect(execute).not.toHaveBeenCalled();
    await step.send(finish());
    await expect.poll(() => step.isComplete).toBe(true);
    expect(execute).toHaveBeenCalledTimes(1);
  });
});

test.each([
  ['an answer', (step) => step.send('\nFinal Answer: no', finish())],
  ['an error', (step) => step.reply.error(new Error('Lost'))],
  ['unsubscribing', (step) => step.subscription.unsubscribe()],
])('%s cancels running and queued calls', async (_name, interrupt) => {
  const { tools, started, calls, end } = gatedTools('a', 'b', 'write1');
  const step = liveStep(tools, { concurrency: 1 });
  await step.send(...callsTo('a', 'b', 'write1'));
  await interrupt(step);
  await end('a');
  expect([started, calls.a.signal.aborted, ofType(step.events, 'toolResult')]).toEqual([['a'], true, []]);
});

test('thousands of calls that end at once do not overflow the stack', async () => {
  const step = liveStep(
    { go: Object.assign(() => 'ok', { sideEffects: true }) },
    {},
    { maxActions: Infinity },
  );
  await step.send('Action: go(x)\n'.repeat(20_000), finish());
  expect(ofType(step.events, 'toolResult')).toHaveLength(20_000);
});

test("a later step's side effects wait for its own end", async () => {
  const { tools, started, end } = gatedTools('a', 'write');
  const steps = [of('Action: a(1)'), concat(of('Action: write(1)'), NEVER)].map((reply) =>
    reply.pipe(parseReAct()),
  );
  const subscription = concat(...steps)
    .pipe(runTools(tools))
    .subscribe();
  await settleDown();
  await end('a');
  expect(started).toEqual(['a']);
  subscription.unsubscribe();
});

test('a near miss of a name warms its tool', async () => {
  const prepare = vi.fn();
  await liveStep([defineTool({ name: 'look', description: '', prepare, execute() {} })]).send(
    call(0, 'LOOK', '{"a'),
  );
  expect(prepare).toHaveBeenCalledOnce();
});

test('no guard is asked about a call that has been cancelled', async () => {
  let pass;
  const validate = vi.fn();
  const step = liveStep(gatedTools('a').tools, {
    filter: () => new Promise((resolve) => (pass = resolve)),
    validate,
  });
  await step.send(call(0, 'a'));
  step.subscription.unsubscribe();
  await settleDown(pass(true));
  expect(validate).not.toHaveBeenCalled();
});
