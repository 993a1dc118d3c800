import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectTo, startRedis } from '../../test/support/redis.js';
import { clock, quantile, workerPath } from '../lib/measure.js';
import { figure, table } from '../lib/report.js';

const RUNS = 1000;
const RUN_MS = 20_000;
/** The runs start over this time, so all are live from then until the first ends. */
const RAMP_MS = 5000;
const FRAME = /id: (.*)\ndata: (.*)\n\n/g;
const MESSAGES = [{ role: 'user', parts: [{ type: 'text', text: 'Go' }] }];

/** Gives each frame to `take` until that returns true, and then hangs up. */
async function readFrames(port, { body, ...options }, take) {
  const [response] = await once(
    request({ host: '127.0.0.1', port, agent: false, ...options }).end(body),
    'response',
  );
  assert.equal(response.statusCode, 200);
  let text = '';
  response.setEncoding('utf8').on('data', (piece) => {
    text += piece;
    const end = text.lastIndexOf('\n\n') + 1;
    for (const [, id, data] of text.matchAll(FRAME))
      if (response.destroyed || take(id, data)) return void response.destroy();
    text = text.slice(end && end + 1);
  });
  await new Promise((closed) => response.on('close', closed).on('error', () => {}));
}

async function chat(index, ports, tokens, delays) {
  const dropAt = 1 + (index % (tokens - 2));
  let lastId;
  let count = 0;
  const take = (id, data) => {
    lastId = id;
    const token = /\[(\d+)@([\d.]+)]/.exec(data);
    if (!token) return false;
    assert.equal(Number(token[1]), count++, 'A frame was lost or doubled');
    delays.push(clock() - Number(token[2]));
    return count === dropAt;
  };
  await sleep((index * RAMP_MS) / RUNS);
  await readFrames(
    ports[index % 2],
    { method: 'POST', body: JSON.stringify({ id: `c${index}`, messages: MESSAGES }) },
    take,
  );
  await readFrames(
    ports[1 - (index % 2)],
    { path: `/c${index}/stream`, headers: { 'last-event-id': lastId } },
    take,
  );
  assert.equal(count, tokens);
}

async function measure(redis, tokensPerSecond) {
  const tokens = (RUN_MS / 1000) * tokensPerSecond;
  const servers = [0, 1].map(() =>
    fork(workerPath('chat-server'), [redis.url, tokens, 1000 / tokensPerSecond]),
  );
  const client = await connectTo(redis.url);
  try {
    const ports = await Promise.all(servers.map(async (server) => (await once(server, 'message'))[0]));
    const delays = [];
    const countConnections = async (at) => (await sleep(at).then(() => client.clientList())).length - 1;
    const [early, late] = await Promise.all([
      countConnections(RAMP_MS / 10),
      countConnections(RAMP_MS * 2),
      ...Array.from({ length: RUNS }, (_, index) => chat(index, ports, tokens, delays)),
    ]);
    return {
      'Tokens a second, each run': tokensPerSecond,
      'Tokens, each once and in order': delays.length.toLocaleString('en'),
      'Delay, ms: p50, p90, p99': [0.5, 0.9, 0.99].map((share) => figure(quantile(delays, share))).join(', '),
      'Redis connections at 100 and 1,000 readers': `${early}, ${late}`,
    };
  } finally {
    client.destroy();
    await Promise.all(
      servers.map((server) => {
        server.kill();
        return once(server, 'exit');
      }),
    );
  }
}

const redis = await startRedis().catch((error) =>
  console.log(`\nThe servers section needs redis-server: ${error.message}`),
);
if (redis) {
  try {
    const rows = [];
    for (const tokensPerSecond of [2, 5, 10, 20]) rows.push(await measure(redis, tokensPerSecond));
    table('1,000 runs on two servers, each client dropped once', rows);
  } finally {
    redis.child.kill();
  }
}
