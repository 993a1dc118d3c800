import { postgresHistory } from 'stepstream/server';
import { afterAll, describe, expect, test } from 'vitest';
import { historyContract, newChat } from '../support/history-contract.js';
import { startPostgres } from '../support/postgres.js';

const postgres = await startPostgres();
afterAll(() => postgres.stop());
const pools = [postgres.connect(), postgres.connect()];
const [pool] = pools;

describe('postgresHistory', () => {
  historyContract(() => pools.map((each) => postgresHistory(each)));
});

describe('postgresHistory, with a query that gives the rows themselves', () => {
  const bare = (each) => ({ query: async (...args) => (await each.query(...args)).rows });
  historyContract(() => pools.map((each) => postgresHistory(bare(each))));
});

test('servers that start together make one table, in the schema that is named', async () => {
  await pool.query('create schema app');
  const histories = Array.from({ length: 8 }, () => postgresHistory(pool, { table: 'app.user' }));
  await Promise.all(histories.map((history) => history.append(newChat(), 0, '1')));
  const { rows } = await pool.query('select owner, chat_id, count(*)::int from app."user" group by 1, 2');
  expect(rows).toEqual([{ owner: 'ann', chat_id: 'c', count: 8 }]);
});

test('a role that may not make the table works once somebody has', async () => {
  await pool.query('create role clerk login; create schema office; grant usage on schema office to clerk');
  const options = { table: 'office.chats' };
  const history = postgresHistory(postgres.connect({ user: 'clerk' }), options);
  await expect(history.read(newChat())).rejects.toThrow('permission denied');
  await postgresHistory(pool, options).read(newChat());
  await pool.query('grant select, insert, delete on office.chats to clerk');
  expect(await history.append(newChat(), 0, '1')).toBe(true);
});

test.each([
  [undefined, {}, 'needs a pool'],
  [pool, { table: 'a"; drop table b' }, 'table must be'],
  [pool, { tabel: 'a' }, 'tabel'],
])('bad arguments are refused at once, case %#', (given, options, cause) => {
  expect(() => postgresHistory(given, options)).toThrow(cause);
});
