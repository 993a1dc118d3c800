import { Subject } from 'rxjs';
import { defineTool, parseReAct, runTools, toOpenAITools, ToolRegistry } from 'stepstream';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { endlessTool, ofType } from '../support/steps.js';
import { called } from '../support/tools.js';

const define = (fields) =>
  defineTool({ name: 'go', description: 'Goes', execute: (args) => args, ...fields });
const schema = z.object({ city: z.string(), days: z.number().default(1), exact: z.boolean().optional() });

test.each([
  ['otters', 'otters'],
  ['"otters"', 'otters'],
  ["'it's here'", "it's here"],
  ['"a" or "b"', '"a" or "b"'],
  ['{"input": "otters"}', 'otters'],
  ["{'input': 'otters',}", 'otters'],
  ['{"other": 1}', '{"other": 1}'],
  ['Paris, France', 'Paris, France'],
])('with no schema, %s arrives as %s', async (input, text) => {
  expect((await called(define(), input)).observation).toBe(text);
});

test('valid JSON is not repaired', async () => {
  const { observation, events } = await called(define({ schema }), '{"city": "Oslo"}');
  expect(observation).toBe('{"city":"Oslo","days":1}');
  expect(ofType(events, 'inputRepaired')).toEqual([]);
});

test('a closed but sloppy object is repaired, and the repair is reported', async () => {
  const { observation, events } = await called(define({ schema }), "{'city': 'Oslo', 'exact': True,}");
  expect(JSON.parse(observation)).toEqual({ city: 'Oslo', days: 1, exact: true });
  expect(JSON.parse(ofType(events, 'inputRepaired')[0].repaired)).toEqual({ city: 'Oslo', exact: true });
});

test.each([
  ['{"city": "Os', 'never closed'],
  ['{"city": "Oslo", "days": "two"}', 'days:'],
  ['Oslo', 'not valid JSON'],
])('%s is refused', async (input, cause) => {
  const { error, events } = await called(define({ schema }), input);
  expect(error).toMatchObject({ code: 'invalid_input', message: expect.stringContaining(cause) });
  expect(ofType(events, 'toolStart')).toEqual([]);
});

test('a time-out aborts the attempt', async () => {
  const execute = endlessTool();
  expect((await called(define({ execute, timeout: 5, retries: 0 }), 'x')).error.code).toBe('timeout');
  expect(execute.signals[0].aborted).toBe(true);
});

test.each([
  [{ sideEffects: false }, [0, 200, 600]],
  [{}, [0]],
  [{ sideEffects: true, retries: 1, retryDelay: 50 }, [0, 50]],
])('with %j, a failing tool is tried at %j ms', async (fields, times) => {
  vi.useFakeTimers({ now: 0 });
  const attempts = [];
  const execute = () => Promise.reject(new Error(`attempt ${attempts.push(Date.now())}`));
  const result = called(define({ execute, ...fields }), 'x');
  await vi.runAllTimersAsync();
  vi.useRealTimers();
  expect((await result).error.message).toBe(`attempt ${times.length}`);
  expect(attempts).toEqual(times);
});

test.each([
  [undefined, 1],
  [[], 0],
])('with allow %j, prepare is called %i times at actionStart', (allow, times) => {
  const prepare = vi.fn(() => Promise.reject(new Error('ignored')));
  const text = new Subject();
  text.pipe(parseReAct(), runTools([define({ prepare })], { allow })).subscribe();
  text.next('Action: go\n');
  expect(prepare).toHaveBeenCalledTimes(times);
});

test("tools export to OpenAI's format", () => {
  const [typed, plain] = toOpenAITools({ typed: define({ schema }), plain: define() });
  expect(typed.function).toMatchObject({
    name: 'typed',
    description: 'Goes',
    parameters: { required: ['city'] },
  });
  expect(plain.function.parameters).toEqual({
    type: 'object',
    properties: { input: { type: 'string' } },
    required: ['input'],
  });
});

test('a registry refuses a duplicate name until it is deregistered', () => {
  const registry = new ToolRegistry([define()]);
  const second = define();
  expect(() => registry.register(second)).toThrow("'go' is already registered");
  expect([registry.deregister('go'), registry.deregister('go')]).toEqual([true, false]);
  expect(registry.register(second).get('go')).toBe(second);
});
