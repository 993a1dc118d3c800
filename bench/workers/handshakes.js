import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { connect, createServer as createProxy } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ours, RIVALS } from '../lib/racers.js';
import { WIRES } from '../lib/wires.js';

const [STEPS, TOOL_MS, REPLY_MS, ROUND_TRIP_MS] = [5, 5000, 300, 50];
const WIRE = 'OpenAI Chat';
const [key, cert] = process.argv.slice(2).map((path) => readFileSync(path));
/** One handshake, of TCP and then TLS, cannot be avoided. */
const CRITICAL_PATH = 2 * ROUND_TRIP_MS + STEPS * (ROUND_TRIP_MS + REPLY_MS) + (STEPS - 1) * TOOL_MS;

async function reply(request, response) {
  if (request.method !== 'POST') return response.writeHead(204).end();
  const step = (await text(request)).split('RESULT').length;
  const calls = [{ name: 'look', tokens: [`{"query":"${step}"}`] }];
  const { open, tokens, close } = WIRES[WIRE](step < STEPS ? { calls } : { text: ['Done'] });
  await sleep(REPLY_MS);
  const body = (open + tokens.join('') + close).replace(/call_0|chatcmpl-/g, `$&${step}`);
  return response.writeHead(200, { 'content-type': 'text/event-stream' }).end(body);
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server.address().port;
}

function relay(from, to) {
  from.on('data', (bytes) => setTimeout(() => to.write(bytes), ROUND_TRIP_MS / 2));
  from.on('close', () => setTimeout(() => to.destroy(), ROUND_TRIP_MS));
  from.on('error', () => {});
}

// Like the providers', it does not say how long it keeps a connection.
const provider = await listen(
  createServer({ key, cert, keepAliveTimeout: 0 }, (...both) => void reply(...both)),
);

async function race(racer, toolMs) {
  let connections = 0;
  const proxy = createProxy({ noDelay: true }, (client) => {
    connections++;
    setTimeout(() => {
      const server = connect({ port: provider, host: '127.0.0.1', noDelay: true });
      relay(client, server);
      relay(server, client);
    }, ROUND_TRIP_MS);
  });
  const url = `https://127.0.0.1:${await listen(proxy)}`;
  const begun = performance.now();
  assert.equal(await racer(WIRE, url, { look: () => sleep(toolMs, 'RESULT') }), 'Done');
  return { ms: performance.now() - begun, connections };
}

const racers = [{ name: 'stepstream', alone: ours }, ...RIVALS];
await Promise.all(racers.map(({ alone }) => race(alone, 0)));
// They mostly wait, so they run side by side, a little apart.
const rows = await Promise.all(
  racers.map(async ({ name, alone }, index) => {
    const { ms, connections } = await sleep(index * 900).then(() => race(alone, TOOL_MS));
    const shown = Math.round(ms).toLocaleString('en');
    return {
      Library: name,
      Milliseconds: shown,
      '÷ critical path': (ms / CRITICAL_PATH).toFixed(3),
      Connections: connections,
    };
  }),
);
process.stdout.write(JSON.stringify(rows), () => process.exit());
