import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { defineTool } from 'stepstream';
import { createAgent, habits } from 'stepstream/agents';
import { z } from 'zod';
import { compare, quantile } from '../lib/measure.js';
import { replay } from '../lib/replay.js';
import { figure, ratio, table, timing } from '../lib/report.js';

const { trajectories } = parseArgs({ options: { trajectories: { type: 'string' } }, strict: false }).values;

async function replayed(file) {
  const lines = readFileSync(join(trajectories, file), 'utf8').trim().split('\n');
  const conversations = lines.map((line) => JSON.parse(line).messages);
  // To warm up.
  await replay(conversations, habits());
  const rows = [];
  const orders = { 'as recorded': conversations, reversed: conversations.toReversed() };
  for (const [order, ordered] of Object.entries(orders)) {
    const prefetch = habits();
    const plain = await replay(ordered);
    const { turns, ms, asked, run, cpu } = await replay(ordered, prefetch);
    rows.push({
      Conversations: `${file}, ${order}`,
      Turns: turns,
      'ms a turn': Math.round(plain.ms / turns),
      'With habits': Math.round(ms / turns),
      Sooner: `${(plain.ms / ms).toFixed(3)}×`,
      'Wasted for each read': ((run - asked) / asked).toFixed(2),
      'CPU ms added to a request': figure(quantile(cpu, 0.5) - quantile(plain.cpu, 0.5)),
      'kB saved': figure(JSON.stringify(prefetch).length / 1000),
    });
  }
  return rows;
}

/** A run that lists ids and then reads the first. */
function listing(megabytes, prefetch) {
  const ids = JSON.stringify(Array.from({ length: megabytes * 100_000 }, (_, i) => `K${100_000 + i}`));
  const tool = (name, shape, execute) =>
    defineTool({ name, description: name, schema: z.object(shape), sideEffects: false, execute });
  const replies = [
    { type: 'toolCall', index: 0, name: 'list', arguments: '{}' },
    { type: 'toolCall', index: 0, name: 'get', arguments: '{"id":"K100000"}' },
    'Done',
  ];
  const agent = createAgent({
    model: ({ messages }) => [replies[messages.length / 2 - 1]],
    tools: [tool('list', {}, () => ids), tool('get', { id: z.string() }, () => 'Found')],
    maxObservationLength: Infinity,
    prefetch,
  });
  return () => agent.ask('Go');
}

if (trajectories) {
  const rows = [];
  for (const file of readdirSync(trajectories))
    if (file.endsWith('.jsonl')) rows.push(...(await replayed(file)));
  table('Recorded conversations, from a cold start', rows);
} else console.log('\nGive --trajectories FOLDER to replay recorded conversations.');

const rows = [];
for (const megabytes of [0.1, 1, 10]) {
  const contenders = { plain: listing(megabytes), guessing: listing(megabytes, habits()) };
  const { plain, guessing } = await compare(contenders, (answer) => assert.equal(answer, 'Done'), 1e6);
  rows.push({
    Result: `${megabytes} MB`,
    Without: timing(plain),
    'With habits': timing(guessing),
    Ratio: ratio(guessing, plain),
  });
}
table('Milliseconds for a run with a large result', rows);
