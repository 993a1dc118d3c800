// Plays recorded replies to each agent, and checks that its next request carries over what the accepted one did:
// node scripts/check-round-trips.js FOLDER
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  createAgent,
  createPlanExecuteAgent,
  createReActAgent,
  createReflexionAgent,
} from 'stepstream/agents';
import { CLIENTS } from '../test/support/providers.js';
import { bodyOf } from '../test/support/wire.js';

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Usage: node scripts/check-round-trips.js FOLDER');

const NATIVE = { nativeTools: true, maxActions: 16 };
const ROLES = { planner: { model: () => ['["Go"]'] }, replanner: { model: () => ['Final Answer: Done'] } };
const AGENTS = [
  createAgent,
  (options) => createReActAgent({ ...options, ...NATIVE }),
  (options) => createPlanExecuteAgent({ ...options, ...NATIVE, ...ROLES }),
  (options) => createReflexionAgent({ ...options, ...NATIVE, verify: () => true }),
];

/** The order of roles, block types and call kinds, less text, which an accepted request may or may not hold. */
function outline(turns) {
  const kindOf = (part) =>
    (part.type ?? Object.keys(part).find((key) => key.startsWith('function')) ?? 'text').replace(
      /_(?=call|resp)./,
      (c) => c[1].toUpperCase(),
    );
  return turns.map((turn) => {
    const parts = [turn.parts, turn.content, turn.tool_calls].filter(Array.isArray).flat();
    const kinds = turn.type ? [] : parts.map((part) => (part.function ? 'call' : kindOf(part)));
    return [turn.type, turn.role, turn.phase, ...kinds.filter((kind) => kind !== 'text')]
      .filter(Boolean)
      .join(' ');
  });
}

async function check(trip, create) {
  const { provider, model, replyFile, toolCalls, mustEcho, echoedReasoning, firstRequest, secondRequest } =
    trip;
  // A recording's redacted ids are not of the form that Mistral gives and takes.
  const unredact = (text) => text.replace(/call_REDACTED_(\d)\b/g, 'redacted$1');
  const replies = [
    unredact(readFileSync(join(folder, replyFile), 'utf8')),
    bodyOf(provider, { text: ['Done'] }),
  ];
  const bodies = [];
  const fetch = async (_url, { body }) => new Response(replies[bodies.push(body) - 1]);
  const tools = Object.fromEntries(toolCalls.map(({ name }) => [name, () => 'result']));
  await create({ model: CLIENTS[provider]({ model, baseUrl: 'http://127.0.0.1:1', fetch }), tools }).ask(
    'Go',
  );

  // A reasoning item's id is optional.
  for (const text of [...mustEcho.filter((id) => !id.startsWith('rs_')), echoedReasoning ?? '']) {
    assert.ok(
      bodies[1].includes(JSON.stringify(unredact(text)).slice(1, -1)),
      `${text.slice(0, 30)} is missing`,
    );
  }
  const turnsOf = ({ messages, input, contents }) => [messages ?? input ?? contents].flat();
  const added = (first, second) => outline(turnsOf(second).slice(turnsOf(first).length));
  assert.deepEqual(added(...bodies.map((body) => JSON.parse(body))), added(firstRequest, secondRequest));
}

const index = JSON.parse(readFileSync(join(folder, 'index.json'), 'utf8'));
let failed = 0;
for (const trip of index) {
  try {
    for (const create of AGENTS) await check(trip, create);
  } catch (error) {
    failed++;
    console.error(`${trip.replyFile}: ${error.message}`);
  }
}
console.log(`round trips: ${index.length - failed} passed, ${failed} failed`);
if (failed || !index.length) process.exitCode = 1;
