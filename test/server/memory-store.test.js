import { memoryStore } from 'stepstream/server';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { answerIn, backend, blockFor, framesOf, handFedModel } from '../support/chats.js';
import { chatContract } from '../support/chat-contract.js';
import { historyContract, newChat } from '../support/history-contract.js';
import { storeContract } from '../support/store-contract.js';

const DAY = 86_400_000;

describe('memoryStore', () => {
  storeContract(() => Array(2).fill(memoryStore()));
  chatContract(() => Array(2).fill({ store: memoryStore() }));
  historyContract(() => Array(2).fill(memoryStore().history(DAY)));
});

test('no block of the event loop is too long for it', async () => {
  const model = handFedModel();
  const server = backend({ model, limits: { lease: 40 } });
  const frames = framesOf(await server.ask('c'));
  blockFor(200);
  await new Promise((resume) => setTimeout(resume, 5));
  model.say('Still here');
  model.end();
  expect(answerIn(await frames)).toBe('Still here');
});

test('a chat is kept for keepChat after its latest entry, though no timer is that long', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [history, chat] = [memoryStore().history(30 * DAY), newChat()];
  await history.append(chat, 0, '1');
  vi.advanceTimersByTime(29 * DAY);
  await history.append(chat, 1, '2');
  vi.advanceTimersByTime(29 * DAY);
  expect(await history.read(chat)).toEqual(['1', '2']);
  vi.advanceTimersByTime(2 * DAY);
  expect(await history.read(chat)).toEqual([]);
});

test('past maxBytes, the least recently used chat that is not running is dropped', async () => {
  const store = memoryStore({ maxBytes: 350_000 });
  const history = store.history(DAY);
  const chats = { running: newChat(), read: newChat(), idle: newChat(), latest: newChat() };
  const fill = (chat) => history.append(chat, 0, 'x'.repeat(100_000));
  await store.start({ chat: chats.running.key, run: 'r' }, '', { lease: DAY }, 'ann');
  for (const chat of [chats.running, chats.read, chats.idle]) await fill(chat);
  await history.read(chats.read);
  await fill(chats.latest);
  const kept = [];
  for (const [name, chat] of Object.entries(chats)) if ((await history.read(chat)).length) kept.push(name);
  expect(kept).toEqual(['running', 'read', 'latest']);
});

test.each([
  ['have ended', () => () => ['Fine']],
  ['are still running', handFedModel],
])("one owner's chats that %s push out nobody else's", async (_, modelOf) => {
  const store = memoryStore({ maxBytes: 1_000_000 });
  const [ann, eve] = [() => ['Hello'], modelOf()].map((model) => backend({ model, store }));
  await framesOf(ann.say('Keep this'));
  const messages = [{ role: 'user', content: 'x'.repeat(100_000) }];
  for (let i = 0; i < 20; i++) await eve.post({ chatId: `c${i}`, messages }, { user: 'eve' });
  await framesOf(ann.say('And this'));
  expect(await ann.messages()).toHaveLength(4);
  for (let i = 0; i < 20; i++) await eve.cancel(`c${i}`, { user: 'eve' });
  expect(await eve.messages('c0', { user: 'eve' })).toEqual([]);
});

test('a deleted chat stays deleted, however many chats come after it', async () => {
  const server = backend({ model: () => ['Fine'], store: memoryStore({ maxBytes: 1_000_000 }) });
  await framesOf(server.say('m1', 'A secret'));
  const shown = await server.messages();
  await server.erase('c');
  // The second time, the chat that began again is dropped.
  for (const round of [1, 2]) {
    const messages = [{ role: 'user', content: 'x'.repeat(100_000) }];
    for (let i = 0; i < 15; i++) await framesOf(server.post({ chatId: `${round}.${i}`, messages }));
    expect((await server.say('m1', 'A secret')).status).toBe(409);
    await framesOf(server.post({ chatId: 'c', messages: [...shown, { role: 'user', content: 'Hello' }] }));
    expect((await server.messages()).map(({ content }) => content)).toEqual(['Hello', 'Fine']);
  }
});

test.each([{ maxByte: 1 }, { maxBytes: 0 }, { maxBytes: '1' }])('the options %j are refused', (options) => {
  expect(() => memoryStore(options)).toThrow('maxByte');
});
