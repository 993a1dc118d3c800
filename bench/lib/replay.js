// Plays recorded conversations through an agent, on a virtual clock. A conversation is a list of `{ role, content }`,
// where an assistant's message may have a `call` of `{ name, arguments }` and its `result`.
import assert from 'node:assert/strict';
import { defineTool } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { z } from 'zod';

export const [FIRST_TOKEN_MS, TOKENS_A_SECOND, TOOL_MS] = [550, 75, 850];
const TOKENS_AROUND_A_CALL = 12;
// prettier-ignore
const NO_LIMITS = {
  maxSteps: Infinity, maxActions: Infinity, maxRepeats: Infinity, maxToolFailures: Infinity, maxObservationLength: Infinity,
};

function kindOf(name) {
  if (/^(get|search|list|find)_/.test(name)) return 'read';
  return /^(think|calculate)$/.test(name) ? 'instant' : 'write';
}

/** A result depends on the writes before it, so that a stale guess gives a wrong one. */
const keyOf = (name, args, writes) =>
  JSON.stringify([name, writes, Object.entries(args).toSorted(([a], [b]) => a.localeCompare(b))]);
const msToWrite = (text, more = 0) => ((text.length / 4 + more) * 1000) / TOKENS_A_SECOND;

/** Each of the user's messages, with the replies to it. Reads of one tool in a row are one reply, as parallel calls. */
function turnsOf(messages) {
  const turns = [];
  let writes = 0;
  for (const { role, content, call, result } of messages) {
    if (role === 'user') turns.push({ question: content, replies: [] });
    if (role !== 'assistant') continue;
    const { replies } = turns.at(-1);
    const joins = call && kindOf(call.name) === 'read' && replies.at(-1)?.calls[0]?.name === call.name;
    if (!joins) replies.push({ content, calls: [] });
    if (call) replies.at(-1).calls.push({ ...call, result, key: keyOf(call.name, call.arguments, writes) });
    if (call && kindOf(call.name) === 'write') writes++;
  }
  return turns.filter(({ replies }) => replies.length);
}

function schemasOf(calls) {
  const shapes = new Map(calls.map(({ name }) => [name, {}]));
  for (const { name, arguments: args } of calls)
    for (const key of Object.keys(args)) shapes.get(name)[key] = z.any().optional();
  return Array.from(shapes, ([name, shape]) => [name, z.object(shape)]);
}

/** Time passes only when nothing else is left to do. */
class VirtualClock {
  now = 0;
  #sleepers = [];

  sleep(ms) {
    return new Promise((wake) => this.#sleepers.push({ at: this.now + ms, wake }));
  }

  async lastOf(events) {
    const seen = {};
    events.subscribe({
      next: (event) => (seen.last = event),
      error: (error) => (seen.error = error),
      complete: () => (seen.isOver = true),
    });
    for (;;) {
      for (let i = 0; i < 3; i++) await new Promise(setImmediate);
      assert.ifError(seen.error);
      if (seen.isOver) return seen.last;
      const { at, wake } = this.#sleepers.sort((a, b) => a.at - b.at).shift();
      this.now = at;
      wake();
    }
  }
}

/** Gives the milliseconds of the turns that have a call, the reads asked for and run, and each turn's CPU time for a request. */
export async function replay(conversations, prefetch) {
  const clock = new VirtualClock();
  const totals = { turns: 0, ms: 0, asked: 0, run: 0, cpu: [] };
  let results, writes, replies;
  const calls = conversations.flat().flatMap(({ call }) => call ?? []);
  const tools = schemasOf(calls).map(([name, schema]) => {
    const kind = kindOf(name);
    async function execute(args) {
      const result = results.get(keyOf(name, args, writes)) ?? 'Not recorded';
      if (kind === 'read') totals.run++;
      if (kind === 'write') writes++;
      if (kind !== 'instant') await clock.sleep(TOOL_MS);
      return result;
    }
    return defineTool({ name, description: name, schema, sideEffects: kind === 'write', execute });
  });
  async function* model() {
    const { content, calls: own } = replies.shift() ?? { content: 'Done.', calls: [] };
    await clock.sleep(FIRST_TOKEN_MS + msToWrite(content));
    yield content;
    for (const [index, { name, arguments: args }] of own.entries()) {
      await clock.sleep(msToWrite(JSON.stringify({ name, arguments: args }), TOKENS_AROUND_A_CALL));
      yield { type: 'toolCall', index, name, arguments: JSON.stringify(args) };
    }
  }
  const agent = createAgent({ model, tools, prefetch, ...NO_LIMITS });
  const callsIn = (turn) => turn.replies.flatMap((reply) => reply.calls);

  for (const turns of conversations.map(turnsOf)) {
    const history = [];
    results = new Map(turns.flatMap(callsIn).map(({ key, result }) => [key, result]));
    writes = 0;
    for (const turn of turns) {
      const [began, cpuBegan, made] = [clock.now, process.cpuUsage(), callsIn(turn)];
      replies = [...turn.replies];
      history.push({ role: 'user', content: turn.question });
      const { outcome, messages, state } = await clock.lastOf(agent.run([...history]));
      const { user, system } = process.cpuUsage(cpuBegan);
      totals.cpu.push((user + system) / 1000 / state.iteration);
      const told = messages.filter(({ role }) => role === 'tool');
      assert.deepEqual([outcome, told.length], ['answered', made.length]);
      for (const [i, { key }] of made.entries())
        if (results.get(key)) assert.equal(told[i].content, results.get(key));
      history.push(...messages);
      if (!made.length) continue;
      totals.turns++;
      totals.ms += clock.now - began;
      totals.asked += made.filter(({ name }) => kindOf(name) === 'read').length;
    }
  }
  return totals;
}
