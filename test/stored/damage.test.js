import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { collect } from '../support/replies.js';
import { agentFor, SCENARIOS } from './scenarios.js';

const WRONG = [undefined, null, 7, 'other', [], {}, true];

/** Copies of a value, each with one field at some depth missing or replaced. */
function* damaged(value, path = '') {
  if (typeof value !== 'object' || value === null) return;
  for (const [key, field] of Object.entries(value)) {
    const put = (other) =>
      Array.isArray(value) ? value.with(Number(key), other) : { ...value, [key]: other };
    for (const wrong of WRONG)
      if (JSON.stringify(wrong) !== JSON.stringify(field))
        yield [`${path}.${key} = ${JSON.stringify(wrong)}`, put(wrong)];
    for (const [name, inner] of damaged(field, `${path}.${key}`)) yield [name, put(inner)];
  }
}

async function resumed(scenario, snapshot, decisions) {
  const { agent, ran } = agentFor(scenario, [scenario.answer ?? 'Bought']);
  const { error } = await collect(agent.resume(JSON.parse(JSON.stringify(snapshot)), decisions));
  return { ran, error, isRefused: error?.code === 'invalid_argument' && ran.length === 0 };
}

test('every damage to a snapshot is refused before any tool runs', async () => {
  const scenario = SCENARIOS.images;
  const { events } = await collect(agentFor(scenario, scenario.replies).agent.run(scenario.input));
  const { snapshot } = JSON.parse(JSON.stringify(events.at(-1)));
  const accepted = [];
  for (const [name, copy] of damaged(snapshot))
    if (!(await resumed(scenario, copy, { call_2_2: true })).isRefused) accepted.push(name);
  expect(accepted).toEqual([]);
  const reordered = Object.fromEntries(Object.entries(snapshot).toReversed());
  expect((await resumed(scenario, reordered, { call_2_2: true })).ran).toEqual(['pay it']);
});

test.each(['images', 'labels', 'past-the-limit', 'anthropic'])(
  'damage to the %s snapshot of version 1 is refused, or changes nothing that runs',
  async (name) => {
    const { pause } = JSON.parse(readFileSync(new URL(`e1ac507/${name}.json`, import.meta.url), 'utf8'));
    const harmful = [];
    for (const [damage, copy] of damaged(pause.snapshot)) {
      const { ran, error, isRefused } = await resumed(SCENARIOS[name], copy, pause.decisions);
      if (!isRefused && (error || ran.some((call) => !pause.ran.includes(call)))) harmful.push(damage);
    }
    expect(harmful).toEqual([]);
  },
);
