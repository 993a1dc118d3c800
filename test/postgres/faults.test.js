import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { createClient } from 'redis';
import { createAgent } from 'stepstream/agents';
import { postgresHistory, redisStore } from 'stepstream/server';
import { scriptedModel } from 'stepstream/testing';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { POSTS } from '../stored/payments.js';
import { chatContract } from '../support/chat-contract.js';
import { answerIn, backend, clientOf, framesOf, toldTo } from '../support/chats.js';
import { runExample } from '../support/examples.js';
import { scratchFolder } from '../support/folders.js';
import { startPostgres } from '../support/postgres.js';
import { connectTo, startRedis } from '../support/redis.js';
import { pauseOn, payingAgent } from '../support/store-contract.js';

const [postgres, redis] = [await startPostgres(), await startRedis()];
const client = await connectTo(redis.url);
const [store, history] = [redisStore(client), postgresHistory(postgres.connect())];
afterAll(async () => {
  client.destroy();
  redis.child.kill('SIGKILL');
  await postgres.stop();
});

describe('with Redis and PostgreSQL', () => {
  chatContract(() => Array(2).fill({ store, history }));
});

test.each([
  ['PostgreSQL', { history }, postgres.address],
  ['Redis', {}, undefined],
])(
  'a server is killed at each point of a run, and the next knows the truth from %s',
  async (name, options, address) => {
    const limits = { lease: 1200 };
    const model = scriptedModel(() => 'Hello');
    const next = backend({ model, store, ...options });
    const deaths = [];
    for (let signal = 'none yet'; signal;) {
      const dieAt = deaths.length + 1;
      const [chatId, diary] = [`${name} ${dieAt}`, join(scratchFolder(), 'diary')];
      const settings = JSON.stringify({ url: redis.url, postgres: address, chatId, diary, dieAt, limits });
      [, signal] = await once(fork('test/support/dying-server.js', [settings], { execArgv: [] }), 'exit');
      deaths.push({ chatId, reached: readFileSync(diary, 'utf8').trim().split('\n') });
    }

    const kinds = new Set();
    for (const { chatId, reached } of deaths) {
      expect(answerIn(await framesOf(next.ask(chatId)))).toBe('Hello');
      const told = toldTo(model).join('\n');
      const known = told.includes('Receipt 77') ? 'result' : told.includes('may have') ? 'doubt' : 'nothing';
      const started = reached.indexOf('charging');
      const allowed =
        started < 0 ? ['nothing', 'doubt'] : reached.includes('written', started) ? ['result'] : ['doubt'];
      expect(allowed, `after ${reached.join(', ')}`).toContain(known);
      expect(told.includes('Charge me'), `after ${reached.join(', ')}`).toBe(reached.includes('written'));
      expect((await next.messages(chatId)).at(-1).content).toBe('Hello');
      kinds.add(known);
    }
    expect([...kinds]).toEqual(['nothing', 'doubt', 'result']);
  },
  180_000,
);

test('a Redis that comes back with a pause that was taken does not run the tool again', async () => {
  const paid = [];
  const server = backend({ ...payingAgent(paid), store, history });
  const decide = await pauseOn(server);
  const [key] = await client.keys('*:pause');
  const older = await client.hGetAll(key);
  await framesOf(server.post(decide(true)));
  await client.flushAll();
  await client.hSet(key, { ...older });

  expect((await server.post(decide(true))).status).toBe(409);
  expect(paid).toEqual(['Bob']);
  expect((await server.messages()).at(-1).content).toBe('Result: paid 1');
});

test('the first example of docs/chat.md outlives the loss of its connections to PostgreSQL', async () => {
  const { host, port, user, database } = postgres.address;
  const connectionString = `postgres://${user}@${host}:${port}/${database}?application_name=example`;
  const errors = [];
  const given = {
    pg,
    connectionString,
    createClient,
    url: redis.url,
    createAgent,
    model: () => ['Fine'],
    tools: [],
    sessionOf: () => ({ userId: 'example' }),
    process: { once() {} },
    console: { error: (error) => errors.push(error) },
  };
  const made = await runExample('chat', 'pg.Pool', given, '{ handle, redis, pool }');
  onTestFinished(() => Promise.all([made.pool.end(), made.redis.close()]));
  const chat = clientOf(made.handle, 'http://chat.test/api');
  await framesOf(chat.post(POSTS['ai-sdk']('m1', 'One')));

  const admin = postgres.connect();
  await admin.query(
    "select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'example'",
  );
  await expect.poll(() => errors[0]?.code).toBe('57P01');
  await framesOf(chat.post(POSTS['ai-sdk']('m2', 'Two')));
  expect(await chat.messages('chat')).toHaveLength(4);
});
