import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from 'redis';

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await new Promise((closed) => server.close(closed));
  return port;
}

/** Starts the `redis-server` on the path, on loopback and with nothing saved. */
export async function startRedis(port, settings = []) {
  port ??= await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'redis-'));
  const basics = ['--bind', '127.0.0.1', '--port', String(port), '--save', '', '--dir', folder];
  const child = spawn('redis-server', [...basics, ...settings]);
  child.on('close', () => rmSync(folder, { recursive: true, force: true }));
  let log = '';
  await new Promise((ready, fail) => {
    child.stdout.on('data', (text) => (log += text).includes('Ready to accept') && ready());
    child.on('error', fail).on('exit', () => fail(new Error(`redis-server ended: ${log}`)));
  });
  return { port, url: `redis://127.0.0.1:${port}`, child };
}

export function connectTo(url, options) {
  return createClient({ url, ...options })
    .on('error', () => {})
    .connect();
}

/** Three masters, each with a client of its own as `admin`. */
export async function startCluster() {
  const nodes = [];
  for (const slots of [
    [0, 5460],
    [5461, 10_922],
    [10_923, 16_383],
  ]) {
    const busPort = String(await freePort());
    const node = await startRedis(undefined, ['--cluster-enabled', 'yes', '--cluster-port', busPort]);
    const admin = await connectTo(node.url);
    await admin.sendCommand(['CLUSTER', 'ADDSLOTSRANGE', ...slots.map(String)]);
    for (const other of nodes)
      await admin.sendCommand(['CLUSTER', 'MEET', '127.0.0.1', String(other.port), other.busPort]);
    nodes.push({ ...node, busPort, admin });
  }
  for (const { admin } of nodes) {
    while (!(await admin.clusterInfo()).includes('cluster_state:ok')) await sleep(50);
  }
  const stop = () => {
    for (const { admin, child } of nodes) {
      admin.destroy();
      child.kill('SIGKILL');
    }
  };
  return { nodes, stop };
}

/** A way to a server that a test can cut, or on which it can lose the replies. */
export async function startRelay(port) {
  const pairs = new Set();
  const relay = {
    isDown: false,
    cut: () => pairs.forEach((pair) => pair.forEach((socket) => socket.destroy())),
    loseReplies: () => pairs.forEach(([near, far]) => far.unpipe(near)),
    close() {
      server.close();
      relay.cut();
    },
  };
  const server = createServer({ noDelay: true }, (near) => {
    if (relay.isDown) return void near.destroy();
    const pair = [near, connect({ port, host: '127.0.0.1', noDelay: true })];
    pairs.add(pair);
    near.pipe(pair[1]).pipe(near);
    for (const socket of pair) socket.on('error', () => {}).on('close', () => pairs.delete(pair));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(relay, { port: server.address().port });
}
