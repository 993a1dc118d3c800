import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { redisStore } from 'stepstream/server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { answerIn, backend, framesOf, handFedModel, readUntil } from '../support/chats.js';
import { connectTo, startRedis, startRelay } from '../support/redis.js';
import { pauseOn, payingAgent } from '../support/store-contract.js';

const CLIENTS = {
  redis: (port) => connectTo(`redis://127.0.0.1:${port}`),
  async ioredis(port) {
    const client = new Redis({ host: '127.0.0.1', port }).on('error', () => {});
    await once(client, 'ready');
    return Object.assign(client, { destroy: () => client.disconnect() });
  },
};

describe.each(Object.keys(CLIENTS))('%s', (kind) => {
  async function twoServers(options) {
    const redis = await startRedis();
    const relay = await startRelay(redis.port);
    const admin = await connectTo(redis.url);
    const clients = await Promise.all([CLIENTS[kind](relay.port), CLIENTS[kind](relay.port)]);
    onTestFinished(() => {
      for (const client of [admin, ...clients]) client.destroy();
      relay.close();
      redis.child.kill('SIGKILL');
    });
    const [one, other] = clients.map((client) => backend({ ...options, store: redisStore(client) }));
    return { relay, admin, one, other };
  }

  test('twenty runs and their readers lose and repeat nothing in a reconnection', async () => {
    const model = handFedModel();
    const { relay, one, other } = await twoServers({ model });
    const readers = [];
    for (let i = 0; i < 20; i++)
      readers.push(framesOf(await one.ask(`c${i}`)), framesOf(await other.get(`c${i}`)));
    const words = Array.from({ length: 30 }, (_, index) => `${index},`);
    for (const [index, word] of words.entries()) {
      if (index === 5) relay.loseReplies();
      if (index === 8) relay.cut();
      relay.isDown = index >= 8 && index < 18;
      for (const reply of model.replies) reply.next(word);
      await sleep(10);
    }
    for (const reply of model.replies) reply.complete();
    for (const frames of await Promise.all(readers)) {
      expect(answerIn(frames)).toBe(words.join(''));
      expect(frames.at(-1).type).toBe('done');
    }
    expect([...one.errors, ...other.errors]).toEqual([]);
  });

  test('a reader catches up as soon as it has reconnected', async () => {
    const model = handFedModel();
    const { admin, one, other } = await twoServers({ model, limits: { lease: 1e9, unread: 1e9 } });
    await readUntil(one.ask('c'), 'runStart');
    const frames = framesOf(await other.get('c'));
    await expect.poll(() => admin.pubSubChannels()).toHaveLength(2);
    await admin.sendCommand(['CLIENT', 'PAUSE', '200', 'ALL']);
    const killed = admin.sendCommand(['CLIENT', 'KILL', 'TYPE', 'pubsub']);
    await sleep(50);
    model.say('Hello');
    model.end();
    expect(await killed).toBe(2);
    expect(answerIn(await frames)).toBe('Hello');
  });

  test('an approval that got 503 can be given again, though its script ran late', async () => {
    const paid = [];
    const { admin, one, other } = await twoServers({ ...payingAgent(paid), limits: { lease: 3000 } });
    const decide = await pauseOn(one);
    await admin.sendCommand(['CLIENT', 'PAUSE', '60000', 'WRITE']);
    expect((await one.post(decide(true))).status).toBe(503);
    await admin.sendCommand(['CLIENT', 'UNPAUSE']);
    await expect.poll(async () => (await one.get('c')).status).toBe(204);
    expect(paid).toEqual([]);
    expect(answerIn(await framesOf(other.post(decide(true))))).toBe('Result: paid 1');
  });
});
