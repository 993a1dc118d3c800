import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { quantile } from '../lib/measure.js';
import { ours, RIVALS } from '../lib/racers.js';
import { table } from '../lib/report.js';
import { WIRES } from '../lib/wires.js';

const [FIRST_TOKEN_MS, TOKEN_MS, CALL_TOKENS, ROUNDS] = [300, 20, 34, 3];
/** Closer than this share is a tie. */
const TIE = 0.02;
const ORDERS = { first: [1500, 600, 300], 'in the middle': [600, 1500, 300], last: [300, 600, 1500] };
const ANSWER = ['Done', ...Array(15).fill(' word')];
const CALLS = ['one', 'two', 'three'].map((name) => ({
  name,
  tokens: ['{"query":"', ...Array(CALL_TOKENS - 2).fill('word '), '"}'],
}));

function criticalPath(durations) {
  const ends = durations.map((ms, index) => FIRST_TOKEN_MS + (index + 1) * CALL_TOKENS * TOKEN_MS + ms);
  return Math.max(...ends) + FIRST_TOKEN_MS + ANSWER.length * TOKEN_MS;
}

/** Each token is due at a time of its own, so that late timers do not add up. `pace` 0 is for warming up. */
async function serveProvider(wire, pace) {
  const reply = async (request, response) => {
    const begun = performance.now();
    const hasResults = (await text(request)).includes('RESULT');
    const { open, tokens, close } = WIRES[wire](hasResults ? { text: ANSWER } : { calls: CALLS });
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(open);
    for (const [index, frame] of tokens.entries()) {
      await sleep(Math.max(0, begun + pace * (FIRST_TOKEN_MS + (index + 1) * TOKEN_MS) - performance.now()));
      response.write(frame);
    }
    response.end(close);
  };
  const server = createServer((request, response) => void reply(request, response));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

async function race(racer, wire, url, durations) {
  const ran = [];
  const toolOf = (name, ms) => [name, () => sleep(ms, `RESULT ${ran.push(name)}`)];
  const tools = Object.fromEntries(CALLS.map(({ name }, index) => toolOf(name, durations[index])));
  const begun = performance.now();
  const answer = await racer(wire, url, tools);
  const ms = performance.now() - begun;
  assert.deepEqual([answer, ran.length], [ANSWER.join(''), CALLS.length]);
  return ms;
}

const shown = (ms) => (ms ? Math.round(ms).toLocaleString('en') : '');
const [alone, early] = [[], []];
for (const wire of ['OpenAI Chat', 'Anthropic']) {
  const rivals = RIVALS.filter(({ wires }) => wires.includes(wire));
  const racers = [ours, ...rivals.flatMap((rival) => [rival.alone, rival.early])];
  const [instant, paced] = await Promise.all([serveProvider(wire, 0), serveProvider(wire, 1)]);
  for (const racer of racers) for (let i = 0; i < 3; i++) await race(racer, wire, instant, [0, 0, 0]);

  for (const [order, durations] of Object.entries(ORDERS)) {
    const times = new Map();
    // A racer's rounds overlap, a little apart, since they mostly wait.
    for (const racer of racers) {
      const round = (_, index) => sleep(index * 170).then(() => race(racer, wire, paced, durations));
      times.set(racer, quantile(await Promise.all(Array.from({ length: ROUNDS }, round)), 0.5));
    }
    const path = criticalPath(durations);
    const rowOf = (kind) => ({
      Wire: wire,
      'Slow tool': order,
      'Critical path': shown(path),
      ...(kind === 'alone' && { stepstream: shown(times.get(ours)) }),
      ...Object.fromEntries(RIVALS.map((rival) => [rival.name, shown(times.get(rival[kind]))])),
    });
    const lead = Math.min(...rivals.map((rival) => times.get(rival.alone))) / times.get(ours);
    alone.push({
      ...rowOf('alone'),
      'Ours ÷ path': (times.get(ours) / path).toFixed(3),
      'Best peer ÷ ours': `${lead.toFixed(2)}${Math.abs(lead - 1) < TIE ? ', a tie' : ''}`,
    });
    const slowest = Math.max(...rivals.map((rival) => times.get(rival.early)));
    early.push({ ...rowOf('early'), 'Slowest ÷ path': (slowest / path).toFixed(3) });
  }
}
table('Milliseconds from the question to the whole answer', alone);
table('The same peers, with `earlyStart`', early);
