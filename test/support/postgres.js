import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { freePort } from './redis.js';

const DEBIAN = '/usr/lib/postgresql';

/** Debian keeps the server's programs off the path. */
const program = (name) => (existsSync(DEBIAN) ? join(DEBIAN, readdirSync(DEBIAN).at(-1), 'bin', name) : name);

/** PostgreSQL refuses to run as root. */
function account() {
  if (process.getuid?.() !== 0) return {};
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'postgres'])));
  return { uid, gid };
}

/** Starts an empty server on loopback. `connect` gives a pool, which `stop` ends. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), 'postgres-'));
  const how = { ...account(), cwd: folder, env: { ...process.env, LC_ALL: 'C' } };
  if (how.uid) chownSync(folder, how.uid, how.gid);
  execFileSync(program('initdb'), ['-D', folder, '-U', 'test', '-A', 'trust', '-E', 'UTF8', '-N'], how);
  const port = await freePort();
  const child = spawn(
    program('postgres'),
    ['-D', folder, '-h', '127.0.0.1', '-p', port, '-k', '', '-F'],
    how,
  );
  let log = '';
  await new Promise((ready, fail) => {
    child.stderr.on('data', (text) => (log += text).includes('ready to accept') && ready());
    child.on('error', fail).on('exit', () => fail(new Error(`postgres ended: ${log}`)));
  });

  const address = { host: '127.0.0.1', port, user: 'test', database: 'postgres' };
  const pools = [];
  return {
    address,
    connect: (options) =>
      pools[pools.push(new pg.Pool({ ...address, ...options }).on('error', () => {})) - 1],
    async stop() {
      await Promise.all(pools.map((pool) => pool.end()));
      child.kill('SIGINT');
      await once(child, 'exit');
      rmSync(folder, { recursive: true });
    },
  };
}
