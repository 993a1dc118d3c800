import fc from 'fast-check';
import { defineTool } from 'stepstream';
import { createAgent, habits } from 'stepstream/agents';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { call } from '../support/calls.js';
import { randomRuns } from '../support/depth.js';
import { pause, watched } from '../support/shop.js';

const numRuns = randomRuns(30);
const turns = fc.nat(4);
const aCall = fc.record({ tool: fc.nat(2), id: fc.constantFrom('a1', 'b2', 7) });
const aTool = fc.record({
  kind: fc.constantFrom('read', 'read', 'read', 'write', 'sensitive read', 'sensitive write'),
  turns,
  failsOn: fc.constantFrom('b2', 'none', 'guesses'),
});
const aStep = fc.record({
  calls: fc.array(fc.tuple(aCall, turns), { minLength: 1, maxLength: 3 }),
  guesses: fc.array(aCall, { maxLength: 10 }),
  turns,
  isApproved: fc.boolean(),
});
const aWorld = fc.record({
  tools: fc.array(aTool, { minLength: 3, maxLength: 3 }),
  steps: fc.array(aStep, { maxLength: 4 }),
  abortsAt: fc.option(fc.nat(4), { freq: 2 }),
});

/** A read gives what it saw as it began and as it ended, so one that overlaps a write shows it. */
function toolsOf(world, effects, running) {
  return world.tools.map(({ kind, turns: length, failsOn }, index) =>
    defineTool({
      name: `t${index}`,
      description: kind,
      schema: z.object({ id: z.string() }),
      sideEffects: kind.endsWith('write'),
      sensitive: kind.startsWith('sensitive'),
      retries: 0,
      async execute({ id }, { id: callId, signal }) {
        const before = effects.length;
        running.add(signal);
        await pause(length);
        running.delete(signal);
        if (kind !== 'read' && callId.startsWith('guess')) effects.push('guessed');
        if (id === failsOn || (failsOn === 'guesses' && callId.startsWith('guess')))
          throw new Error('Failed');
        if (kind.endsWith('write')) effects.push([index, id]);
        return [index, id, before, effects.length];
      },
    }),
  );
}

async function play(world, prefetch) {
  const [effects, requests, ends, running] = [[], [], [], new Set()];
  const controller = new AbortController();
  async function* model({ messages }) {
    const at = requests.push(messages) - 1;
    const step = world.steps[at];
    await pause(step?.turns ?? 1);
    if (at === world.abortsAt) controller.abort();
    if (!step) yield 'Done';
    for (const [index, [{ tool, id }, wait]] of step?.calls.entries() ?? []) {
      yield call(index, `t${tool}`, JSON.stringify({ id }));
      await pause(wait);
    }
  }
  const agent = createAgent({ model, tools: toolsOf(world, effects, running), prefetch });
  const { signal } = controller;
  for (let run = agent.run('Look at a1 and b2', { signal }); ;) {
    const { outcome, answer, messages, pending, snapshot, state } = await watched(run);
    ends.push({ outcome, answer, messages, pending, errors: state.errors });
    expect([...running].filter(({ aborted }) => !aborted)).toEqual([]);
    if (!snapshot) return { seen: { effects, requests, ends }, used: state.prefetch?.used };
    const { isApproved } = world.steps[requests.length - 1];
    run = agent.resume(snapshot, Object.fromEntries(pending.map(({ id }) => [id, isApproved])), { signal });
  }
}

function guessesOf({ steps }) {
  const left = [...steps];
  return async () => {
    const { guesses = [], turns: wait = 0 } = left.shift() ?? {};
    await pause(guesses.length % 2 ? wait + 1 : 0);
    return guesses.map(({ tool, id }) => ({ action: `t${tool}`, input: { id } }));
  };
}

const learned = habits();

test.each([
  ['random guesses', guessesOf],
  ['habits', () => learned],
])(
  'with %s, a run has the same requests, messages, answer and side effects as without',
  async (_name, prefetchOf) => {
    let used = 0;
    const property = fc.asyncProperty(aWorld, async (world) => {
      const guessed = await play(world, prefetchOf(world));
      expect(guessed.seen).toEqual((await play(world)).seen);
      used += guessed.used;
    });
    await fc.assert(property, { numRuns });
    expect(used).toBeGreaterThan(0);
  },
  600_000,
);
