import { once } from 'node:events';
import { Cluster, Redis } from 'ioredis';
import { createClientPool, createCluster, createSentinel, RESP_TYPES } from 'redis';
import { redisStore } from 'stepstream/server';
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { answerIn, backend, framesOf, handFedModel, readUntil } from '../support/chats.js';
import { historyContract } from '../support/history-contract.js';
import { connectTo, startCluster, startRedis } from '../support/redis.js';
import { storeContract } from '../support/store-contract.js';

const [single, cluster] = [await startRedis(), await startCluster()];
const admin = await connectTo(single.url);
const admins = [admin, ...cluster.nodes.map((node) => node.admin)];
const onEach = async (ask) => (await Promise.all(admins.map(ask))).flat();
beforeEach(() => onEach((each) => each.flushAll()));
afterAll(() => {
  admin.destroy();
  single.child.kill('SIGKILL');
  cluster.stop();
});

const host = '127.0.0.1';
const ready = (client) => once(client, 'ready').then(() => client);
const CLIENTS = {
  redis: (options) => connectTo(single.url, options),
  'redis with buffers': async (options) =>
    (await connectTo(single.url, options)).withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer }),
  'redis cluster': (options) =>
    createCluster({ rootNodes: [{ url: cluster.nodes[0].url }], ...options }).connect(),
  ioredis: (options) => ready(new Redis({ host, port: single.port, ...options })),
  'ioredis cluster': (options) => ready(new Cluster([{ host, port: cluster.nodes[0].port }], options)),
};

async function storesOn(kind, options) {
  const clients = await Promise.all([CLIENTS[kind](options), CLIENTS[kind](options)]);
  const close = () =>
    clients.splice(0).forEach((client) => (client.destroy ? client.destroy() : client.disconnect()));
  onTestFinished(close);
  return Object.assign(
    clients.map((client) => redisStore(client)),
    { close },
  );
}

describe.each(['redis cluster', 'ioredis', 'ioredis cluster'])('%s', (kind) => {
  storeContract(() => storesOn(kind));
  historyContract(async () => (await storesOn(kind)).map((store) => store.history(60_000)));
});

/** With a lease this long, only a notice can bring a frame or a cancellation before the test times out. */
const NOTICES_ONLY = { lease: 1e9, unread: 1e9 };
const channels = () =>
  onEach(async (each) => [...(await each.pubSubChannels()), ...(await each.pubSubShardChannels())]);

async function followAndCancel([store, shared], chatId) {
  const model = handFedModel();
  const [one, other] = [store, shared].map((each) => backend({ model, store: each, limits: NOTICES_ONLY }));
  await readUntil(one.ask(chatId), 'runStart');
  const frames = framesOf(await other.get(chatId));
  await expect.poll(channels).toHaveLength(2);
  const names = [...(await channels()), ...(await onEach((each) => each.keys('*')))];
  model.say('Héllo 😀');
  await other.cancel(chatId);
  expect(answerIn(await frames)).toBe('Héllo 😀');
  expect([...one.errors, ...other.errors]).toEqual([]);
  await expect.poll(channels).toEqual([]);
  return names;
}

test.each(Object.keys(CLIENTS))(
  '%s: keys and channels take its keyPrefix, and the store closes with it',
  async (kind) => {
    const stores = await storesOn(kind, { keyPrefix: 'app:' });
    for (const name of await followAndCancel(stores, 'c')) expect(name).toMatch(/^app:stepstream:\{/);
    stores.close();
    await expect.poll(() => onEach((each) => each.clientList())).toHaveLength(admins.length);
  },
);

test.each(['redis cluster', 'ioredis cluster'])('%s: chats spread over the nodes', async (kind) => {
  const stores = await storesOn(kind);
  for (let i = 0; i < 9; i++) await followAndCancel(stores, `chat ${i}`);
  for (const node of cluster.nodes) expect(await node.admin.keys('*:frames:*')).not.toEqual([]);
});

test("the rights in the docs are enough, and without the channel's a reply is only slower", async () => {
  const rights = ['on', '>secret', '~stepstream:*', '+@all', '-@dangerous'];
  await admin.aclSetUser('full', [...rights, '&stepstream:*']);
  await followAndCancel(await storesOn('redis', { username: 'full', password: 'secret' }), 'c');

  await admin.aclSetUser('deaf', [...rights, 'resetchannels']);
  const model = handFedModel();
  const stores = await storesOn('redis', { username: 'deaf', password: 'secret' });
  const [one, other] = stores.map((store) => backend({ model, store, limits: { lease: 2000 } }));
  await readUntil(one.ask('d'), 'runStart');
  const frames = framesOf(await other.get('d'));
  model.say('Hello');
  model.end();
  expect(answerIn(await frames)).toBe('Hello');
  await expect.poll(() => other.errors[0]?.cause.message).toContain('NOPERM');
});

test.each([
  ['a sentinel', () => createSentinel({ name: 'main', sentinelRootNodes: [{ host, port: single.port }] })],
  ['a pool', () => createClientPool({ url: single.url })],
  ['a promise', () => Promise.resolve(admin)],
  ['a URL', () => single.url],
  ['nothing', () => undefined],
])('%s is refused at once', (_, make) => {
  expect(() => redisStore(make())).toThrow('redisStore needs');
});

test('an unknown option is refused', () => {
  expect(() => redisStore(admin, { keyPrefix: 'a' })).toThrow('keyPrefix');
});
