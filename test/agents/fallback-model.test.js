import { concat, firstValueFrom, NEVER, of, throwError, finalize } from 'rxjs';
import { createAgent, fallbackModel } from 'stepstream/agents';
import { expect, test, vi } from 'vitest';
import { failure, mockClient, user } from '../support/providers.js';
import { collect } from '../support/replies.js';

const down = new Error('Down');
const failing =
  (...chunks) =>
  () =>
    concat(
      chunks,
      throwError(() => down),
    );
const ask = (models) => collect(fallbackModel(models)({ messages: [user] }));
const usageOf = (inputTokens) => ({ inputTokens, outputTokens: 0 });

test.each([
  ['an error', failing()],
  [
    'an error after usage and empty text',
    failing({ type: 'usage', usage: usageOf(1) }, '', { type: 'text', text: '' }),
  ],
  ['a rejection', () => Promise.reject(down)],
  [
    'a throw',
    () => {
      throw down;
    },
  ],
  ['an HTTP error', mockClient('anthropic', [failure(401, 'No')]).model],
])('an agent gets the second model after %s', async (_name, first) => {
  const model = fallbackModel([first, mockClient('gemini').model]);
  expect(await createAgent({ model }).ask('Go')).toBe('Done');
});

test.each(['a', { type: 'reasoning', text: 'a' }, { type: 'toolCall', index: 0, name: 'go', arguments: '' }])(
  'a failure after %j is the reply',
  async (chunk) => {
    expect(await ask([failing(chunk), () => ['b']])).toEqual({ events: [chunk], error: down });
  },
);

test('the last error holds the earlier ones', async () => {
  const { error } = await ask([failing(), mockClient('ollama', [failure(404, 'No')]).model]);
  expect([error.status, error.earlierErrors]).toEqual([404, [down]]);
});

test('usage includes failed attempts, and names each model', async () => {
  const named = (model, name) => Object.assign(model, { about: { provider: 'p', model: name } });
  const { events } = await ask([
    named(failing({ type: 'usage', usage: usageOf(1) }), 'a'),
    named(() => [{ type: 'finish', reason: 'stop', usage: usageOf(2) }], 'b'),
  ]);
  expect(events).toEqual([
    { type: 'usage', usage: usageOf(1), model: 'a' },
    { type: 'usage', usage: usageOf(3), model: 'b' },
    { type: 'finish', reason: 'stop', usage: usageOf(3) },
  ]);
});

test('unsubscribing stops the model in use, and asks no other', async () => {
  const [stopped, third] = [vi.fn(), vi.fn()];
  const second = () => concat(of('a'), NEVER).pipe(finalize(stopped));
  await firstValueFrom(fallbackModel([failing(), second, third])({ messages: [] }));
  expect([stopped.mock.calls.length, third.mock.calls.length]).toEqual([1, 0]);
});

test('only the models that were asked are kept warm', async () => {
  const models = [failing(), () => ['a'], () => ['b']].map((each) =>
    Object.assign(each, { keepWarm: vi.fn() }),
  );
  const model = fallbackModel(models);
  await collect(model({ messages: [] }));
  model.keepWarm(AbortSignal.abort());
  expect(models.map(({ keepWarm }) => keepWarm.mock.calls.length)).toEqual([1, 1, 0]);
});

test.each([[[]], [() => []], [['gpt']]])('%j is refused', (models) => {
  expect(() => fallbackModel(models)).toThrow('a list of one or more models');
});
