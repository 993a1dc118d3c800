import { PEERS } from '../lib/peers.js';
import assert from 'node:assert/strict';
import { earlyStart } from 'stepstream/adapters';
import { z } from 'zod';
import { quantile } from '../lib/measure.js';
import { figure, table } from '../lib/report.js';
import { prose, tokensOf } from '../lib/steps.js';
import { framesOf, responseOf } from '../lib/wires.js';

const [WARM_UP, ROUNDS] = [10, 100];
const ANSWER = prose(4000);
const tokens = tokensOf(ANSWER);
const escaped = tokens.map((token) => JSON.stringify(token).slice(1, -1));
const REPLIES = {
  'an answer': { text: tokens },
  "a call's arguments": { calls: [{ name: 'search', tokens: ['{"query":"', ...escaped, '"}'] }] },
};
const sdk = PEERS['AI SDK'];
const queries = [];
const tools = {
  search: sdk.define('search', z.object({ query: z.string() }), ({ query }) => queries.push(query)),
};

/** CPU time, since the difference is smaller than what other processes do to the clock. */
async function microseconds(contender) {
  const before = process.cpuUsage();
  const answer = await contender();
  const { user, system } = process.cpuUsage(before);
  assert.equal(answer + queries.splice(0).join(), ANSWER);
  return (user + system) / tokens.length;
}

async function measure(wire, reply) {
  const reads = framesOf(wire, reply).map((frame) => new TextEncoder().encode(frame));
  const fetch = async () => responseOf(reads);
  const oneStep = { wire, url: 'http://127.0.0.1:1', options: { stopWhen: () => true } };
  const contenders = Object.entries({
    alone: () => sdk.run({ ...oneStep, tools, fetch }),
    early: () => sdk.run({ ...oneStep, ...earlyStart(tools, { argumentsOnly: true, fetch }) }),
  });
  const rounds = [];
  for (let round = -WARM_UP; round < ROUNDS; round++) {
    const times = {};
    for (const [name, contender] of contenders.reverse()) times[name] = await microseconds(contender);
    if (round >= 0) rounds.push(times);
  }
  const median = (read) => quantile(rounds.map(read), 0.5);
  return {
    'AI SDK': figure(median(({ alone }) => alone)),
    'With `earlyStart`': figure(median(({ early }) => early)),
    Added: `${figure(100 * median(({ alone, early }) => early / alone - 1))}%`,
  };
}

const rows = [];
for (const [kind, reply] of Object.entries(REPLIES)) {
  for (const wire of ['OpenAI Chat', 'Anthropic', 'OpenAI Responses'])
    rows.push({ 'Tokens of': kind, Wire: wire, ...(await measure(wire, reply)) });
}
table('Microseconds of CPU a token, to `textStream`', rows);
