import { fork } from 'node:child_process';
import { once } from 'node:events';
import { defineTool } from 'stepstream';
import { redisStore } from 'stepstream/server';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { calling } from '../support/calls.js';
import { chatContract } from '../support/chat-contract.js';
import { answerIn, backend, clientOf, framesOf, handFedModel, readUntil } from '../support/chats.js';
import { connectTo, startRedis } from '../support/redis.js';
import { historyContract, newChat } from '../support/history-contract.js';
import { storeContract } from '../support/store-contract.js';

async function redis(port) {
  const server = await startRedis(port);
  const clients = await Promise.all([connectTo(server.url), connectTo(server.url)]);
  onTestFinished(() => {
    for (const client of clients) client.destroy();
    server.child.kill('SIGKILL');
  });
  return { ...server, client: clients[0], stores: clients.map((client) => redisStore(client)) };
}

describe('redisStore', () => {
  storeContract(async () => (await redis()).stores);
  chatContract(async () => (await redis()).stores.map((store) => ({ store })));
  historyContract(async () => (await redis()).stores.map((store) => store.history(60_000)));
});

test('every key expires, is of one shard, and holds nothing of its owner or id', async () => {
  const { client, stores } = await redis();
  const tools = [defineTool({ name: 'pay', description: 'Pays.', sensitive: true, execute: () => 'paid' })];
  await framesOf(backend({ model: scriptedModel([calling('pay')]), tools, store: stores[0] }).ask('a}:*\n'));
  const live = backend({ model: handFedModel(), store: stores[0] });
  await readUntil(live.ask('b'), 'runStart');
  const keys = await client.keys('*');
  expect(keys).toHaveLength(9);
  for (const key of keys) {
    expect(key).toMatch(/^stepstream:\{[\da-f]{40}\}:(live|pause|runs|running|record|frames:[\da-f]{16})$/);
    expect(await client.pTTL(key)).toBeGreaterThan(0);
  }
  await live.cancel('b');
});

test("a run's frames take about the room of its text, however small its tokens", async () => {
  const { client, stores } = await redis();
  const model = handFedModel();
  const server = backend({ model, store: stores[0] });
  const reader = (await server.ask('c')).body.getReader();
  await reader.read();
  for (let i = 0; i < 1000; i++) {
    model.say('x');
    await client.ping();
  }
  const [key] = await client.keys('*:frames:*');
  await expect.poll(() => client.strLen(key)).toBeGreaterThan(1000);
  expect(await client.memoryUsage(key)).toBeLessThan(4000);
  await server.cancel('c');
});

test('readers add no connections, and leave no subscriptions', async () => {
  const { client, stores } = await redis();
  const model = handFedModel();
  const [one, other] = stores.map((store) => backend({ model, store }));
  const readers = [framesOf(await one.ask('c'))];
  for (let i = 0; i < 50; i++) readers.push(framesOf(await other.get('c')));
  await expect.poll(async () => (await client.clientList()).length).toBe(4);
  model.say('Hello');
  model.end();
  expect(new Set((await Promise.all(readers)).map(answerIn))).toEqual(new Set(['Hello']));
  expect(await client.clientList()).toHaveLength(4);
  await expect.poll(() => client.pubSubChannels()).toEqual([]);
});

test('the readers of a server that is killed get an error', async () => {
  const { url, stores } = await redis();
  const child = fork('test/support/chat-server.js', [url], { execArgv: [] });
  onTestFinished(() => child.kill());
  const [port] = await once(child, 'message');
  await readUntil(clientOf(fetch, `http://127.0.0.1:${port}/api`).ask('c'), 'Half');
  const frames = framesOf(await backend({ model: handFedModel(), store: stores[0] }).get('c'));
  child.kill('SIGKILL');
  expect((await frames).slice(-2)).toMatchObject([{ text: 'Half' }, { type: 'error', code: 'run_lost' }]);
});

test.each(['SIGKILL', 'SIGSTOP'])('when Redis gets %s, a run stops and requests get 503', async (signal) => {
  const { child, stores } = await redis();
  const model = handFedModel();
  const server = backend({ model, store: stores[0], limits: { lease: 2000 } });
  const frames = framesOf(await server.ask('c'));
  child.kill(signal);
  expect((await frames).at(-1)).toMatchObject({
    type: 'error',
    code: 'store_unavailable',
    message: 'The store of chats cannot be reached',
  });
  await expect.poll(() => server.finished).toMatchObject([{ outcome: 'error' }]);
  expect(model.replies[0].observed).toBe(false);
  expect((await server.ask('other')).status).toBe(503);
});

test('once Redis is back, chats work again', async () => {
  const { child, port, stores } = await redis();
  const server = backend({ model: scriptedModel(() => 'Hello'), store: stores[0] });
  await framesOf(server.ask('c'));
  child.kill('SIGKILL');
  await once(child, 'exit');
  await redis(port);
  await expect.poll(async () => answerIn(await framesOf(server.ask(crypto.randomUUID())))).toBe('Hello');
});

test('a chat is kept for keepChat after its latest entry', async () => {
  const { client, stores } = await redis();
  await stores[0].history(30 * 86_400_000).append(newChat(), 0, '1');
  const [key] = await client.keys('*');
  expect(Math.round((await client.pTTL(key)) / 86_400_000)).toBe(30);
});

test('when a server falls silent, readers get an error, the chat is freed, and its late words are refused', async () => {
  const model = handFedModel();
  const [store, shared] = (await redis()).stores;
  const limits = { lease: 1000 };
  const renew = async () => ({ isCancelled: false, reads: 0 });
  const silent = backend({ model, limits, store: { ...store, renew } });
  const other = backend({ model: scriptedModel(['Back']), limits, store: shared });
  await (await silent.ask('c')).body.cancel();
  expect((await framesOf(other.get('c'))).at(-1)).toMatchObject({ type: 'error', code: 'run_lost' });
  expect(answerIn(await framesOf(other.ask('c')))).toBe('Back');
  model.say('Too late');
  await expect.poll(() => silent.finished).toMatchObject([{ outcome: 'error', error: { code: 'run_lost' } }]);
});

test('readers on one server share one read of the frames', async () => {
  const { client, stores } = await redis();
  const model = handFedModel();
  const response = await backend({ model, store: stores[0] }).ask('c');
  model.say('x'.repeat(100_000));
  await readUntil(response, 'x"');
  const [key] = await client.keys('*:frames:*');
  await expect.poll(() => client.strLen(key)).toBeGreaterThan(100_000);
  let characters = 0;
  const read = async (...values) => {
    const page = await stores[1].read(...values);
    characters += page.text.length;
    return page;
  };
  const other = backend({ model, store: { ...stores[1], read } });
  const responses = await Promise.all(Array.from({ length: 50 }, () => other.get('c')));
  model.end();
  for (const each of responses) expect(answerIn(await framesOf(each))).toHaveLength(100_000);
  expect(characters).toBeGreaterThan(100_000);
  expect(characters).toBeLessThan(1_000_000);
});
