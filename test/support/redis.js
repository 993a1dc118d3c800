import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createClient } from 'redis';

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await new Promise((closed) => server.close(closed));
  return port;
}

/** Starts the `redis-server` on the path, on loopback and with nothing saved. */
export async function startRedis(port) {
  port ??= await freePort();
  const child = spawn('redis-server', ['--bind', '127.0.0.1', '--port', String(port), '--save', '']);
  let log = '';
  await new Promise((ready, fail) => {
    child.stdout.on('data', (text) => (log += text).includes('Ready to accept') && ready());
    child.on('error', fail).on('exit', () => fail(new Error(`redis-server ended: ${log}`)));
  });
  return { port, url: `redis://127.0.0.1:${port}`, child };
}

export function connectTo(url) {
  return createClient({ url })
    .on('error', () => {})
    .connect();
}
