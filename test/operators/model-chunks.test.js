import { of } from 'rxjs';
import { parseReAct, runTools } from 'stepstream';
import { expect, test, vi } from 'vitest';
import { joinDeltas, typesOf } from '../support/events.js';
import { collect } from '../support/replies.js';
import { act } from '../support/steps.js';

const call = (fragment, index = 0, name) => ({ type: 'toolCall', index, name, arguments: fragment });
const finish = (reason, rest) => ({ type: 'finish', reason, ...rest });
const read = (...chunks) => collect(of(...chunks).pipe(parseReAct()));
const problemsOf = ({ events }) => events.at(-1).problems.map(({ code }) => code);

test('a native call gives the events of a written action, ready when its arguments close', async () => {
  const native = await read('Thought: Use go.', call('', 0, 'go'), call('{"a":'), call(' "}"}'));
  expect(joinDeltas(native.events)).toEqual(joinDeltas((await read(act('go', '{"a": "}"}'))).events));
  const cut = await read(call('{"a": 1}', 0, 'go'), 42);
  expect(typesOf(cut.events)).toContain('actionReady');
});

test('a call with no arguments has an empty object', async () => {
  expect((await read(call('', 0, 'go'), finish('toolCall'))).events.at(-1).step.action_input).toBe('{}');
});

test('further calls are read, even when their fragments interleave', async () => {
  const result = await read(call('{"a"', 0, 'go'), call('{"b": 2}', 1, 'stop'), call(': 1}'));
  expect(result.events.at(-1).step).toMatchObject({ action: 'go', action_input: '{"a": 1}' });
  expect(result.events.at(-1).actions[1]).toEqual({ id: 'call_2', action: 'stop', input: '{"b": 2}' });
  expect(problemsOf(result)).toEqual([]);
});

test("labels in the provider's reasoning are not read", async () => {
  const { events } = await read({ type: 'reasoning', text: 'Action: go\n' }, 'Final Answer: 4');
  expect(typesOf(events)).toEqual(['reasoningDelta', 'answerDelta', 'finalAnswer', 'settled']);
});

test.each([
  ['a plain input', [act('go', 'rm -r /tm')], { action_input: 'rm -r /tm' }],
  ['an object', [act('go', '{"a": ')], { action_input: '{"a":' }],
  ['a native call', [call('{"a":', 0, 'go')], { action_input: '{"a":' }],
  ['an answer', ['Final Answer: It is not'], { final_answer: 'It is not' }],
])('a token limit in %s is an error with the partial step', async (_name, chunks, step) => {
  const go = vi.fn();
  const { error } = await collect(of(...chunks, finish('length')).pipe(parseReAct(), runTools({ go })));
  expect(error).toMatchObject({ code: 'token_limit', step });
  expect(go).not.toHaveBeenCalled();
});

test('a token limit after actionReady is only a problem', async () => {
  expect(problemsOf(await read(act('go', '{} and then'), finish('length')))).toEqual(['cut_short']);
});

test('a refusal is an error that quotes it', async () => {
  const { error } = await read(finish('filtered', { refusal: 'I cannot' }));
  expect(error).toMatchObject({ code: 'filtered', message: expect.stringContaining('I cannot') });
});

test('bytes are refused with advice', async () => {
  expect((await read(new Uint8Array(1))).error.message).toContain('fromResponse');
});
