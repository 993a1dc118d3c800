import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { connectTo, startRedis } from '../../test/support/redis.js';
import { clock, quantile, workerPath } from '../lib/measure.js';
import { figure, table } from '../lib/report.js';

const options = { baseline: { type: 'string' }, runs: { type: 'string', default: '1000' } };
const { baseline, runs } = parseArgs({ options, strict: false }).values;
const THIS_BUILD = join(import.meta.dirname, '../..');
const RUNS = Number(runs);
const RUN_MS = 20_000;
/** The runs start over this time, so all are live from then until the first ends. */
const RAMP_MS = 5000;
const FRAME = /id: (.*)\ndata: (.*)\n\n/g;
const TOKEN = /\[(\d+)@([\d.]+)]/g;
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
  const headers = { user: `u${index}` };
  let lastId;
  let count = 0;
  const take = (id, data) => {
    lastId = id;
    const before = count;
    for (const [, number, writtenAt] of data.matchAll(TOKEN)) {
      assert.equal(Number(number), count++, 'A token was lost or doubled');
      delays.push(clock() - Number(writtenAt));
    }
    return before < dropAt && count >= dropAt;
  };
  await sleep((index * RAMP_MS) / RUNS);
  await readFrames(
    ports[index % 2],
    { method: 'POST', headers, body: JSON.stringify({ id: `c${index}`, messages: MESSAGES }) },
    take,
  );
  await readFrames(
    ports[1 - (index % 2)],
    { path: `/c${index}/stream`, headers: { ...headers, 'last-event-id': lastId } },
    take,
  );
  assert.equal(count, tokens);
}

async function measure(redis, tokensPerSecond, build = THIS_BUILD) {
  const tokens = (RUN_MS / 1000) * tokensPerSecond;
  const servers = [0, 1].map(() =>
    fork(workerPath('chat-server'), [build, redis.url, tokens, 1000 / tokensPerSecond]),
  );
  const client = await connectTo(redis.url);
  const answers = () => Promise.all(servers.map(async (server) => (await once(server, 'message'))[0]));
  try {
    const ports = await answers();
    await client.flushAll();
    const delays = [];
    const countConnections = async (at) => (await sleep(at).then(() => client.clientList())).length - 1;
    const [early, late] = await Promise.all([
      countConnections(RAMP_MS / 10),
      countConnections(RAMP_MS * 2),
      ...Array.from({ length: RUNS }, (_, index) => chat(index, ports, tokens, delays)),
    ]);
    for (const server of servers) server.send('cpu');
    const [one, other] = await answers();
    const row = {
      'Tokens a second, each run': tokensPerSecond,
      'Tokens, each once and in order': delays.length.toLocaleString('en'),
      'Delay, ms: p50, p90, p99': [0.5, 0.9, 0.99].map((share) => figure(quantile(delays, share))).join(', '),
      "The servers' CPU a token, µs": figure(((one + other) * 1000) / delays.length),
      'Redis connections with a tenth of the readers, and with all': `${early}, ${late}`,
    };
    return { row, p50: quantile(delays, 0.5) };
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

/** The builds take turns, since the delay depends on whatever else the machine does. */
async function compareBuilds(redis) {
  const rows = [];
  for (let round = 0; round < 3; round++) {
    const [ours, theirs] = [await measure(redis, 20), await measure(redis, 20, baseline)];
    rows.push({ Build: 'this', ...ours.row, "p50 ÷ the baseline's": figure(ours.p50 / theirs.p50) });
    rows.push({ Build: 'baseline', ...theirs.row, "p50 ÷ the baseline's": 1 });
  }
  return rows;
}

const redis = await startRedis().catch((error) =>
  console.log(`\nThe servers section needs redis-server: ${error.message}`),
);
if (redis) {
  try {
    const rows = baseline ? await compareBuilds(redis) : [];
    if (!baseline) for (const rate of [2, 5, 10, 20]) rows.push((await measure(redis, rate)).row);
    table(`${RUNS} runs on two servers, each client dropped once`, rows);
  } finally {
    redis.child.kill();
  }
}
