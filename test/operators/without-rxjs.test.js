import { Subject } from 'rxjs';
import { modelChunkStream, stepEventStream, toAsyncIterable } from 'stepstream';
import { expect, test, vi } from 'vitest';
import { textOf, typesOf } from '../support/events.js';
import { failedRun, RUNS } from '../support/runs.js';
import { act } from '../support/steps.js';
import { bodyOf, chatText } from '../support/wire.js';

async function drain(iterable) {
  const events = [];
  try {
    for await (const event of iterable) events.push(event);
    return { events };
  } catch (error) {
    return { events, error };
  }
}

const eventsOf = (body, options) =>
  body.pipeThrough(modelChunkStream()).pipeThrough(stepEventStream(options));

function endlessBody(start) {
  const source = {
    start: (controller) => controller.enqueue(Buffer.from(chatText(start))),
    pull: vi.fn((controller) => controller.enqueue(Buffer.from(chatText(' more')))),
    cancel: vi.fn(),
  };
  return { source, body: new ReadableStream(source) };
}

test('for await reads a run', async () => {
  expect((await drain(toAsyncIterable(RUNS.react()))).events.at(-1).answer).toBe('Otters swim');
});

test('for await gets the events that came before an error, and then the error', async () => {
  const { events, error } = await drain(toAsyncIterable(failedRun()));
  expect([typesOf(events), error.code]).toEqual([
    ['thoughtDelta', 'actionStart', 'actionInputDelta'],
    'timeout',
  ]);
});

test('leaving the loop unsubscribes', async () => {
  const source = new Subject();
  setImmediate(() => source.next(source.observed));
  for await (const wasObserved of toAsyncIterable(source)) if (wasObserved) break;
  expect(source.observed).toBe(false);
});

test('the TransformStreams read a body to its step', async () => {
  const { events } = await drain(
    eventsOf(new Response(bodyOf('anthropic', { text: ['Final Answer:', ' 水獭'] })).body),
  );
  expect([textOf(events, 'answerDelta'), events.at(-1).type]).toEqual(['水獭', 'settled']);
});

test.each([
  [bodyOf('ollama', { text: [act('go', 'half')], isCut: true }), 'token_limit'],
  [chatText(act('go', 'half')), 'incomplete_stream'],
])('a cut input errors them', async (body, code) => {
  const { events, error } = await drain(eventsOf(new Response(body).body));
  expect(error.code).toBe(code);
  expect(typesOf(events)).not.toContain('actionReady');
});

test('a reader that pauses pauses the body, and cancelling cancels it', async () => {
  const { source, body } = endlessBody('Thought: a');
  const reader = eventsOf(body).getReader();
  await reader.read();
  await new Promise(setImmediate);
  expect(source.pull.mock.calls.length).toBeLessThan(10);
  await reader.cancel();
  await expect.poll(() => source.cancel).toHaveBeenCalled();
});

test('a step that ends early cancels the body', async () => {
  const { source, body } = endlessBody(act('go', '{}'));
  expect((await drain(eventsOf(body, { until: 'action' }))).events.at(-1).type).toBe('settled');
  await expect.poll(() => source.cancel).toHaveBeenCalled();
});

test('a delta is not joined to one that has been taken, and a closed loop stays closed', async () => {
  const source = new Subject();
  const events = toAsyncIterable(source)[Symbol.asyncIterator]();
  const first = events.next();
  const say = (count, id) =>
    Array.from({ length: count }, () => source.next({ type: 'actionInputDelta', id, text: 'x' }));
  say(1025, 'early');
  for (let id = 0; id < 2000; id++) say(1, id);
  await first;
  for (let taken = 0; taken < 1025; taken++) await events.next();
  say(1, 0);
  source.complete();
  let last;
  for (let left = 2000; left > 0; left--) last = (await events.next()).value;
  expect(last).toMatchObject({ id: 0, text: 'x' });
  await events.return();
  expect((await events.next()).done).toBe(true);
});
