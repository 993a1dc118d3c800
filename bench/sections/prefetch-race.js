import { PEERS } from '../lib/peers.js';
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineTool, openaiChat } from 'stepstream';
import { createAgent, habits } from 'stepstream/agents';
import { z } from 'zod';
import { quantile } from '../lib/measure.js';
import { table } from '../lib/report.js';
import { WIRES } from '../lib/wires.js';

const [FIRST_TOKEN_MS, TOKEN_MS, CALL_TOKENS, TOOL_MS, ROUNDS] = [300, 20, 15, 500, 5];
const LEARNING_RUNS = [0, 1, 20];
const WIRE = 'OpenAI Chat';
const ANSWER = ['It', ...Array(15).fill(' arrives')];
const schema = z.object({ id: z.string() });

/** Customer `n` has three orders, and asks after one of them by what is in it. */
function customer(n) {
  const orders = ['kettle', 'lamp', 'tent'].map((item, i) => ({
    item,
    order: `ORD-${n}${i}`,
    parcel: `PX${n}77${i}`,
  }));
  const [email, id, wanted] = [`buyer${n}@example.org`, `user_${n}`, orders[n % 3]];
  return {
    prompt: `Where is my ${wanted.item}? My address is ${email}.`,
    steps: [
      { name: 'find_user', id: email, result: { id, name: 'Sam Roe' } },
      { name: 'list_orders', id, result: orders },
      { name: 'track_parcel', id: wanted.parcel, result: { status: 'on its way' } },
    ],
  };
}

/** A customer whose number is under 500 is served at once, for warming up and for learning. */
const paceOf = (n) => (n < 500 ? 0 : 1);

async function reply(request, response) {
  const begun = performance.now();
  const body = await text(request);
  const n = Number(/buyer(\d+)@/.exec(body)[1]);
  const done = JSON.parse(body).messages.filter(({ role }) => role === 'tool').length;
  const step = customer(n).steps[done];
  const written = step && ['{"id":"', ...Array(CALL_TOKENS - 3).fill(''), step.id, '"}'];
  const { open, tokens, close } = WIRES[WIRE](
    step ? { calls: [{ name: step.name, tokens: written }] } : { text: ANSWER },
  );
  // LangChain takes a message or a call whose id it has seen for the same one.
  const unique = (frame) => frame.replaceAll(/call_|chatcmpl-/g, `$&${done}`);
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(unique(open));
  for (const [index, frame] of tokens.entries()) {
    await sleep(
      Math.max(0, begun + paceOf(n) * (FIRST_TOKEN_MS + (index + 1) * TOKEN_MS) - performance.now()),
    );
    response.write(unique(frame));
  }
  response.end(unique(close));
}

const server = createServer((request, response) => void reply(request, response));
await once(server.listen(0, '127.0.0.1').unref(), 'listening');
const url = `http://127.0.0.1:${server.address().port}`;

async function race(racer, n) {
  const { prompt, steps } = customer(n);
  const reads = [];
  const tools = steps.map(({ name, id, result }) => [
    name,
    (args) => {
      reads.push(args.id);
      return sleep(paceOf(n) * TOOL_MS, JSON.stringify(args.id === id ? result : { status: 'unknown' }));
    },
  ]);
  const begun = performance.now();
  assert.equal(await racer(prompt, tools), ANSWER.join(''));
  const ms = performance.now() - begun;
  assert.ok(steps.every(({ id }) => reads.includes(id)));
  return { ms, wasted: reads.length - steps.length };
}

const ours = (prefetchOf) => (prompt, tools) =>
  createAgent({
    model: openaiChat({ model: 'bench-model', apiKey: 'none', baseUrl: `${url}/v1` }),
    tools: tools.map(([name, execute]) =>
      defineTool({ name, description: name, schema, sideEffects: false, execute }),
    ),
    prefetch: prefetchOf(),
  }).ask(prompt);

const racers = {};
for (const [name, peer] of Object.entries(PEERS)) {
  racers[name] = (prompt, tools) => {
    const named = tools.map(([tool, execute]) => [tool, peer.define(tool, schema, execute)]);
    return peer.run({ wire: WIRE, url, prompt, tools: peer.collect(named) });
  };
}
racers.stepstream = ours(() => undefined);
for (const runs of LEARNING_RUNS) {
  const learned = habits();
  const learner = ours(() => learned);
  for (let n = 100; n < 100 + runs; n++) await race(learner, n);
  // Each round begins from a copy, so that it has had just so many runs.
  racers[`with habits, after ${runs} runs`] = ours(() => habits(JSON.stringify(learned)));
}

const results = {};
for (const [name, racer] of Object.entries(racers)) {
  for (let n = 400; n < 403; n++) await race(racer, n);
  // A racer's rounds overlap, a little apart, since they mostly wait.
  const rounds = await Promise.all(
    Array.from({ length: ROUNDS }, (_, i) => sleep(i * 170).then(() => race(racer, 500 + i))),
  );
  const times = rounds.map(({ ms }) => ms);
  results[name] = {
    ms: quantile(times, 0.5),
    wasted: rounds.reduce((sum, { wasted }) => sum + wasted, 0) / ROUNDS,
  };
}
const best = Math.min(...Object.keys(PEERS).map((name) => results[name].ms));
table(
  "A user, their orders, and one order's parcel",
  Object.entries(results).map(([name, { ms, wasted }]) => ({
    Racer: name,
    Milliseconds: Math.round(ms).toLocaleString('en'),
    'Best peer ÷ this': (best / ms).toFixed(2),
    'Wasted reads a run': wasted.toFixed(1),
  })),
);
