import { getEventListeners } from 'node:events';
import { concat, throwError } from 'rxjs';
import { cachedModel, createAgent, createReActAgent, logRun, runMany } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { expect, test, vi } from 'vitest';
import { calling } from '../support/calls.js';
import { collect } from '../support/replies.js';
import { act, answer, ran } from '../support/steps.js';

const asking = (content) => ({ messages: [{ role: 'user', content }] });

test('the cache replays a run, steps that were closed early included', async () => {
  const model = scriptedModel([`${act('go', 'x')}\nObservation: invented`, answer('ok')], {
    ignoreStop: true,
  });
  const agent = createReActAgent({ model: cachedModel(model), tools: { go: () => 'found' } });
  await ran(agent);
  expect((await ran(agent)).end).toMatchObject({
    answer: 'ok',
    state: { iteration: 2, usage: { outputTokens: 0 } },
  });
  expect(model.requests).toHaveLength(2);
});

test.each([
  [
    'a failed reply',
    () =>
      concat(
        [answer('half')],
        throwError(() => new Error('lost')),
      ),
  ],
  ['a token limit', () => [answer('half'), { type: 'finish', reason: 'length' }]],
  ['a malformed step', () => ['Just prose']],
  ['an unclosed input', () => [act('go', '{"a":')]],
])('the cache does not store %s', async (_name, reply) => {
  const model = vi.fn(reply);
  const cached = cachedModel(model);
  for (const _ of [1, 2]) await collect(cached({ ...asking('a'), stop: ['\nObservation:'] }));
  expect(model).toHaveBeenCalledTimes(2);
});

test('the cache drops the least recently used reply', async () => {
  const model = scriptedModel(() => answer('ok'));
  const cached = cachedModel(model, { maxEntries: 2 });
  for (const content of 'abacab') await collect(cached(asking(content)));
  expect(model.requests.map(({ messages }) => messages[0].content)).toEqual(['a', 'b', 'c', 'b']);
});

test('runMany keeps to its limit, and one failure stops no other task', async () => {
  let open = 0;
  let most = 0;
  const model = async ({ messages }) => {
    most = Math.max(most, ++open);
    await new Promise(setImmediate);
    open--;
    if (messages[1].content === 'c') throw new Error('Down');
    return answer(messages[1].content);
  };
  const { events } = await collect(
    runMany(createReActAgent({ model }), ['a', 'b', 'c', 'd', 'e'], { concurrency: 2 }),
  );
  const results = events
    .toSorted((a, b) => a.index - b.index)
    .map(({ end, error }) => end?.answer ?? error.message);
  expect([results, most]).toEqual([['a', 'b', 'Down', 'd', 'e'], 2]);
});

test('logRun writes the phases in order, even for a tool that ends before its step', async () => {
  const records = [];
  const model = scriptedModel([act('go', '{} prose'), answer('ok')]);
  const agent = createReActAgent({
    model,
    tools: { go: () => 'found' },
    observers: [logRun((record) => records.push(record))],
  });
  await ran(agent, 'A task', { traceId: 'abc' });
  expect(records).toMatchObject([
    { phase: 'thought', iteration: 1, raw: act('go', '{} prose'), parsed: 'Use go.', traceId: 'abc' },
    { phase: 'action', tool: 'go', parsed: { input: '{}' } },
    { phase: 'observation', tool: 'go', raw: 'found' },
    { phase: 'thought', iteration: 2 },
    { phase: 'answer', parsed: 'ok' },
    { phase: 'end', parsed: { outcome: 'answered' } },
  ]);
  expect(new Date(records[0].timestamp).toISOString()).toBe(records[0].timestamp);
});

test.each([{ stop: ['x'] }, { tools: [] }, { output: {} }, { novel: 1 }])(
  'the cache tells a request with %j from one without',
  async (field) => {
    const model = scriptedModel(() => answer('ok'));
    const cached = cachedModel(model);
    for (const request of [asking('a'), { ...asking('a'), ...field }, { ...field, ...asking('a') }])
      await collect(cached(request));
    expect(model.requests).toHaveLength(2);
  },
);

test.each([
  [100, 'abab'],
  [600, 'abab'],
  [5000, 'ab'],
])('a cache of %i characters asks for %s', async (maxSize, asked) => {
  const model = scriptedModel(() => ({ text: [answer('x'.repeat(300))] }));
  const cached = cachedModel(model, { maxSize });
  for (const content of 'abab') await collect(cached(asking(content)));
  expect(model.requests.map(({ messages }) => messages[0].content).join('')).toBe(asked);
});

test("the cache replays all of createAgent's calls and its answer", async () => {
  const model = scriptedModel([calling('go', 'go'), 'ok']);
  const agent = createAgent({ model: cachedModel(model), tools: { go: () => 'found' } });
  await ran(agent);
  const { answer: text, state } = (await ran(agent)).end;
  expect([text, state.toolHistory.length, state.usageIncomplete]).toEqual(['ok', 2, undefined]);
});

test('many runs on one signal add one listener to it', async () => {
  const { signal } = new AbortController();
  const counts = [];
  const model = () => (counts.push(getEventListeners(signal, 'abort').length), Promise.resolve('Done'));
  await collect(runMany(createAgent({ model }), Array(40).fill('A task'), { concurrency: 20, signal }));
  expect(counts).toEqual(Array(40).fill(1));
});

test('the cache replays all of an answer that quotes a step, with no options given', async () => {
  const text = `You would write:\n${act('go', 'x')}\nObservation: the result\nThat is all.`;
  const model = scriptedModel([text]);
  const agent = createAgent({ model: cachedModel(model) });
  expect([await agent.ask('How?'), await agent.ask('How?')]).toEqual([text, text]);
  expect(model.requests).toHaveLength(1);
});
