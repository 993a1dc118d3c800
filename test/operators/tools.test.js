import { from, map, of, Subject } from 'rxjs';
import { parseReAct, partialArguments, runTools } from 'stepstream';
import { expect, test } from 'vitest';
import { typesOf } from '../support/events.js';
import { collect } from '../support/replies.js';
import { act, endlessTool } from '../support/steps.js';

test.each([
  ['a final answer', (text) => text.next('\nFinal Answer: no')],
  ['an error', (text) => text.error(new Error('lost'))],
  ['unsubscribing', (_text, subscription) => subscription.unsubscribe()],
])('%s aborts the running tool', (_name, interrupt) => {
  const go = endlessTool();
  const text = new Subject();
  const subscription = text.pipe(parseReAct(), runTools({ go })).subscribe({ error() {} });
  text.next(act('go', '{}'));
  expect(go.signals[0].aborted).toBe(false);
  interrupt(text, subscription);
  expect(go.signals[0].aborted).toBe(true);
});

test('the stream completes without waiting for a cancelled tool', async () => {
  const { events } = await collect(
    of(act('go', '{}'), '\nFinal Answer: no').pipe(parseReAct(), runTools({ go: endlessTool() })),
  );
  expect(typesOf(events).slice(-4)).toEqual(['actionCancelled', 'answerDelta', 'finalAnswer', 'settled']);
});

test('an unknown tool does not end the stream', async () => {
  const { events, error } = await collect(of(act('go', '{}')).pipe(parseReAct(), runTools({})));
  expect(error).toBeUndefined();
  expect(typesOf(events)).toEqual(expect.arrayContaining(['toolError', 'settled']));
});

test('the stream waits for a tool that outlasts the step, and reports what it throws', async () => {
  const go = () => Promise.reject('no error object');
  const { events } = await collect(of(act('go', 'x')).pipe(parseReAct(), runTools({ go })));
  expect(typesOf(events).slice(-3)).toEqual(['settled', 'toolStart', 'toolError']);
  expect(events.at(-1).error.message).toBe('no error object');
});

const partialsOf = async (input) => {
  const copy = map(({ args }) => JSON.stringify(args));
  return (await collect(from(act('go', input).split('')).pipe(parseReAct(), partialArguments(), copy)))
    .events;
};

test('partial arguments grow as the input streams', async () => {
  const input = '{"q":"ab","deep":{"n":12},"list":["x","y"]}';
  const partials = await partialsOf(input);
  expect(partials).toEqual(expect.arrayContaining(['{"q":"a"}', '{"q":"ab","deep":{"n":12}}']));
  expect(partials.at(-1)).toBe(input);
});

test('a text input has no partial arguments', async () => {
  expect(await partialsOf('plain {text}')).toEqual([]);
});
