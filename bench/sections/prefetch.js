import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { lastValueFrom } from 'rxjs';
import { defineTool } from 'stepstream';
import { createAgent, habits } from 'stepstream/agents';
import { z } from 'zod';
import { compare, cpuTime, quantile } from '../lib/measure.js';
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

/** The CPU time of each request, in conversations of 12 turns whose replies each call three of 200 tools. */
async function withManyTools(namesOf, prefetch) {
  const byName = (tool, valueOf) => Object.fromEntries(namesOf(tool).map((name, i) => [name, valueOf(i)]));
  const tools = Array.from({ length: 200 }, (_, tool) =>
    defineTool({
      name: `get_${tool}`,
      description: 'Reads',
      schema: z.object(byName(tool, () => z.string())),
      sideEffects: false,
      execute: (args) => ({ rows: [1, 2, 3, 4, 5].map((row) => ({ ...args, id: `K${row}${tool}` })) }),
    }),
  );
  let reply;
  const model = ({ messages }) => (messages.at(-1).role === 'user' ? reply : ['Done']);
  const agent = createAgent({ model, tools, prefetch });
  const times = [];
  let history;
  for (let turn = 0; turn < 240; turn++) {
    const ids = Array.from({ length: 15 }, (_, i) => `${['A', 'b_', 'C-', '#D', 'e.'][i % 5]}${turn}${i}`);
    reply = [0, 1, 2].map((index) => {
      const tool = (turn * 37 + index) % 200;
      const args = byName(tool, (i) => ids[index * 5 + i]);
      return { type: 'toolCall', index, name: `get_${tool}`, arguments: JSON.stringify(args) };
    });
    history = [...(turn % 12 ? history : []), { role: 'user', content: ids.join(' ') }];
    const began = cpuTime();
    const { messages, state } = await lastValueFrom(agent.run(history));
    times.push((cpuTime() - began) / state.iteration);
    history = [...history, ...messages];
  }
  return times;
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

const LETTERS = ['a', 'b', 'c', 'd', 'e'];
const NAMES = {
  'the same for all': () => LETTERS,
  'its own for each': (tool) => LETTERS.map((letter) => letter + tool),
};
const costs = [];
for (const [names, namesOf] of Object.entries(NAMES)) {
  // To warm up.
  await withManyTools(namesOf, habits());
  const [plain, guessing] = [await withManyTools(namesOf), await withManyTools(namesOf, habits())];
  const added = (share) => figure(quantile(guessing, share) - quantile(plain, share));
  costs.push({ "Arguments' names": names, Median: added(0.5), '95th percentile': added(0.95) });
}
table('CPU ms that habits adds to a request, with 200 tools of five arguments', costs);
