import { defineTool, executeStep } from 'stepstream';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { call, finish, liveStep } from '../support/calls.js';
import { act, ofType } from '../support/steps.js';
import { called } from '../support/tools.js';

const define = (fields) => defineTool({ name: 'go', description: '', execute: () => 'ok', ...fields });

describe('progress', () => {
  test('restarts the time-out', async () => {
    vi.useFakeTimers();
    async function execute(_input, { progress }) {
      for (const part of [1, 2, 3]) progress(await new Promise((resolve) => setTimeout(resolve, 80, part)));
      return 'done';
    }
    const result = called(define({ execute, timeout: 100 }), 'x');
    await vi.runAllTimersAsync();
    vi.useRealTimers();
    expect((await result).observation).toBe('done');
  });

  test('that floods is thinned, and its last report arrives', async () => {
    async function* execute() {
      for (let line = 1; line <= 100_000; line++) yield line;
    }
    const { events, result } = await called(define({ execute }), 'x');
    expect(ofType(events, 'toolProgress').length).toBeLessThan(5000);
    expect(ofType(events, 'toolProgress').at(-1).data).toBe(100_000);
    expect(result).toBe(100_000);
  });

  test('of a generator that is stopped runs its clean-up', async () => {
    const cleanUp = vi.fn();
    async function* go() {
      try {
        for (;;) yield await new Promise(setImmediate);
      } finally {
        cleanUp();
      }
    }
    const step = liveStep({ go });
    await step.send(call(0, 'go'), finish());
    step.subscription.unsubscribe();
    await expect.poll(() => cleanUp).toHaveBeenCalledOnce();
  });
});

describe('prepare', () => {
  function writer(guards, parseOptions) {
    const seen = [];
    const signals = [];
    const tool = define({
      schema: z.object({ path: z.string(), text: z.string() }),
      async prepare({ args, signal }) {
        signals.push(signal);
        for await (const soFar of args) seen.push(soFar);
        return 'handle';
      },
      execute: (_args, { prepared }) => prepared,
    });
    return { tool, seen, signals, step: liveStep([tool], guards, parseOptions) };
  }
  const OPENING = call(0, 'go', '{"path": "a.txt", "text": "He');

  test('sees the arguments while they are written, and hands its result on', async () => {
    const { step, seen } = writer();
    await step.send(OPENING);
    expect(seen).toEqual([{ path: 'a.txt', text: 'He' }]);
    await step.send(call(0, undefined, 'llo"}'), finish());
    expect(seen.at(-1).text).toBe('Hello');
    expect(ofType(step.events, 'toolResult')).toMatchObject([{ observation: 'handle' }]);
  });

  test('does not start for a tool that is not allowed', async () => {
    const { step, signals } = writer({ allow: [] });
    await step.send(OPENING);
    expect(signals).toEqual([]);
  });

  test('sees nothing past maxInputLength', async () => {
    const { step, seen, signals } = writer({ maxInputLength: 32 });
    await step.send(OPENING);
    await step.send(call(0, undefined, 'llo, and much more'));
    expect(seen).toHaveLength(1);
    expect(signals[0].aborted).toBe(true);
  });

  test('is aborted with its call', async () => {
    const { step, signals } = writer();
    await step.send(act('go', '{"path": "a", "text": ""}'));
    expect(signals[0].aborted).toBe(false);
    await step.send('\nFinal Answer: no');
    expect(signals[0].aborted).toBe(true);
  });

  test('runs in executeStep too', async () => {
    const { tool, seen } = writer();
    expect((await executeStep(act('go', '{"path": "a", "text": "b"}'), [tool]))[1]).toBe(
      'Observation: handle',
    );
    expect(seen).toEqual([{ path: 'a', text: 'b' }]);
  });
});
