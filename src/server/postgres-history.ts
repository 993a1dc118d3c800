import { checkKeys } from '../common/checks.js';
import { invalid } from '../common/errors.js';
import type { History } from './history.js';

/** A pool or a client of the package `pg`, or anything with such a `query`. It may give the rows themselves, as Neon's does. */
export interface Queryable {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] } | unknown[]>;
}

export interface PostgresHistoryOptions {
  /** A name in lower case, perhaps after its schema's. Default `'stepstream_chats'`. */
  table?: string;
}

const TABLE_NAME = /^([a-z_][a-z\d_]{0,62}\.)?[a-z_][a-z\d_]{0,62}$/;

/** PostgreSQL's text cannot hold a NUL. The columns that get this are for people, and no query here reads them. */
function label(text: string): string {
  return text.replaceAll('\0', '\uFFFD');
}

/** Keeps chats in one table, a row for each entry, until they are deleted. It makes the table if there is none. */
export function postgresHistory(pool: Queryable, options: PostgresHistoryOptions = {}): History {
  checkKeys(options, ['table'], 'postgresHistory');
  const { table: name = 'stepstream_chats' } = options;
  if (typeof pool?.query !== 'function') throw invalid('postgresHistory needs a pool from the package pg');
  if (typeof name !== 'string' || !TABLE_NAME.test(name))
    throw invalid('table must be a name of lower-case letters, digits and underscores');
  const table = `"${name.replace('.', '"."')}"`;

  // A role that may not make tables is refused even "if not exists". The lock is for servers that start together.
  const makeTable = `do $$ begin
    if to_regclass('${table}') is null then
      perform pg_advisory_xact_lock(hashtext('${table}'));
      create table if not exists ${table} (
        chat text not null,
        position integer not null,
        owner text not null,
        chat_id text not null,
        entry text not null,
        written_at timestamptz not null default now(),
        primary key (chat, position)
      );
    end if;
  end $$`;
  let isMade = false;
  const query = async <Row>(text: string, values: unknown[]): Promise<Row[]> => {
    if (!isMade) await pool.query(makeTable);
    isMade = true;
    const result = await pool.query(text, values);
    return (Array.isArray(result) ? result : result.rows) as Row[];
  };

  return {
    async read({ key }) {
      const select = `select entry from ${table} where chat = $1 order by position`;
      return (await query<{ entry: string }>(select, [key])).map(({ entry }) => entry);
    },
    async append({ key, owner, chatId }, position, entry) {
      const insert = `insert into ${table} (chat, position, owner, chat_id, entry)
        select $1::text, $2::integer, $3::text, $4::text, $5::text
        where $2 = 0 or exists (select from ${table} where chat = $1 and position = $2 - 1)
        on conflict do nothing returning position`;
      return (await query(insert, [key, position, label(owner), label(chatId), entry])).length > 0;
    },
    async delete({ key }) {
      await query(`delete from ${table} where chat = $1`, [key]);
    },
  };
}
