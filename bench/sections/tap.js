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
const sdk = PEERS['AI SDK'];
const tools = { search: sdk.define('search', z.object({ query: z.string() }), () => 'Nothing') };

/** CPU time, since the difference is smaller than what other processes do to the clock. */
async function microseconds(contender) {
  const before = process.cpuUsage();
  assert.equal(await contender(), ANSWER);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / tokens.length;
}

const rows = [];
for (const wire of ['OpenAI Chat', 'Anthropic', 'OpenAI Responses']) {
  const reads = framesOf(wire, { text: tokens }).map((frame) => new TextEncoder().encode(frame));
  const fetch = async () => responseOf(reads);
  const server = { wire, url: 'http://127.0.0.1:1' };
  const contenders = Object.entries({
    alone: () => sdk.run({ ...server, tools, fetch }),
    early: () => sdk.run({ ...server, ...earlyStart(tools, { fetch }) }),
  });
  const rounds = [];
  for (let round = -WARM_UP; round < ROUNDS; round++) {
    const times = {};
    for (const [name, contender] of contenders.reverse()) times[name] = await microseconds(contender);
    if (round >= 0) rounds.push(times);
  }
  const median = (read) => quantile(rounds.map(read), 0.5);
  rows.push({
    Wire: wire,
    'AI SDK': figure(median(({ alone }) => alone)),
    'With `earlyStart`': figure(median(({ early }) => early)),
    Added: `${figure(100 * median(({ alone, early }) => early / alone - 1))}%`,
  });
}
table('Microseconds of CPU a token, to `textStream`', rows);
