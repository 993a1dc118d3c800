import { fork } from 'node:child_process';
import { once } from 'node:events';
import { defineTool } from 'stepstream';
import { redisStore } from 'stepstream/server';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { calling } from '../support/calls.js';
import { answerIn, backend, clientOf, framesOf, handFedModel, readUntil } from '../support/chats.js';
import { connectTo, startRedis } from '../support/redis.js';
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
});

test('every key expires, is of one shard, and holds nothing of its owner or id', async () => {
  const { client, stores } = await redis();
  const tools = [defineTool({ name: 'pay', description: 'Pays.', sensitive: true, execute: () => 'paid' })];
  await framesOf(backend({ model: scriptedModel([calling('pay')]), tools, store: stores[0] }).ask('a}:*\n'));
  const live = backend({ model: handFedModel(), store: stores[0] });
  await live.ask('b');
  const keys = await client.keys('*');
  expect(keys).toHaveLength(4);
  for (const key of keys) {
    expect(key).toMatch(/^stepstream:\{[\da-f]{40}\}:(live|pause|frames:[\da-f]{16})$/);
    expect(await client.pTTL(key)).toBeGreaterThan(0);
  }
  await live.cancel('b');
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
  expect((await frames).slice(-2)).toMatchObject([
    { text: 'Half' },
    { type: 'error', code: 'incomplete_stream' },
  ]);
});

test.each(['SIGKILL', 'SIGSTOP'])('when Redis gets %s, a run stops and requests get 503', async (signal) => {
  const { child, stores } = await redis();
  const model = handFedModel();
  const server = backend({ model, store: stores[0], limits: { lease: 2000 } });
  const frames = framesOf(await server.ask('c'));
  child.kill(signal);
  expect((await frames).at(-1)).toMatchObject({
    type: 'error',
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
