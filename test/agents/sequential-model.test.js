import fc from 'fast-check';
import { tap } from 'rxjs';
import { defineTool } from 'stepstream';
import { agentTool, createAgent, habits } from 'stepstream/agents';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { stored } from '../support/agents.js';
import { call } from '../support/calls.js';
import { randomRuns } from '../support/depth.js';
import { pause, watched } from '../support/shop.js';

const numRuns = randomRuns(10);
const SPELLINGS = ['{"sum":N}', '{"sum":N,}', '{"sum":"N"}', "{'sum':N}", '{ "sum": N.0 }'];

const payment = fc.record({
  tool: fc.constant('pay'),
  sum: fc.constantFrom(1, 2),
  fate: fc.constantFrom('succeeds', 'succeeds', 'succeeds', 'succeeds', 'throws', 'times out'),
  spelling: fc.constantFrom(...SPELLINGS),
});
const look = fc.constant({ tool: 'look' });
/** `wait` only reads, but the world moves on while it does. It is alone in its reply, where reads have no order. */
const repliesOf = (...calls) =>
  fc.array(
    fc.oneof(fc.constant([{ tool: 'wait' }]), {
      weight: 4,
      arbitrary: fc.array(fc.oneof(...calls), { minLength: 1, maxLength: 3 }),
    }),
    { maxLength: 4 },
  );
const delegation = (replies) => fc.record({ tool: fc.constant('clerk'), replies });
/** An agent of another firm, whose `pay` is another tool. */
const outsider = fc.record({ tool: fc.constant('outsider'), replies: repliesOf(payment, look) });
const SUM = z.object({ sum: z.number() });
const INPUTS = {
  'a schema': { schema: SUM },
  'a random default': { schema: SUM.extend({ id: z.string().default(() => crypto.randomUUID()) }) },
  'only parameters': { schema: undefined, parameters: z.toJSONSchema(SUM) },
};
const aChat = fc.record({
  turns: fc.array(
    fc.record({
      replies: repliesOf(
        payment,
        look,
        outsider,
        delegation(repliesOf(payment, look, outsider, delegation(repliesOf(payment, look)))),
      ),
      // As after Regenerate, which keeps a turn's calls and drops its answer.
      isReplaced: fc.constantFrom(false, false, true),
    }),
    { minLength: 1, maxLength: 4 },
  ),
  needsApproval: fc.boolean(),
  input: fc.constantFrom(...Object.keys(INPUTS)),
});

/** A payment that times out lands only when a model next thinks. */
class World {
  paid = [];
  late = [];
  time = 0;
  pay({ sum, fate }) {
    (fate === 'times out' ? this.late : this.paid).push(sum);
  }
  think() {
    this.paid.push(...this.late.splice(0));
  }
  look() {
    return `paid ${this.paid.join()} at ${this.time}`;
  }
}

/** The rules as the docs state them, one call at a time. Gives what each agent's model is told, in order. */
function expected({ turns }) {
  const world = new World();
  const attempts = new Map();
  const told = [];
  function play(replies, agent, firm) {
    for (const calls of replies) {
      world.think();
      const warned = [];
      let hasFailed = false;
      const results = calls.map((each) => {
        if (each.tool === 'look') return world.look();
        if (each.tool === 'wait') return `time ${++world.time}`;
        if (hasFailed) return 'skipped';
        if (each.replies) return play(each.replies, {}, each.tool === 'outsider' ? 'theirs' : 'ours');
        const earlier = attempts.get(firm + each.sum);
        if (earlier && !earlier.knownTo.includes(agent)) {
          warned.push(earlier);
          earlier.isSpent ||= earlier.isEarlier && agent !== 'outermost';
          hasFailed = earlier.isUnknown;
          return 'held';
        }
        world.pay(each);
        hasFailed = each.fate !== 'succeeds';
        attempts.set(firm + each.sum, { isUnknown: hasFailed, knownTo: hasFailed ? [] : [agent] });
        return hasFailed ? 'unknown' : 'paid';
      });
      for (const { knownTo } of warned) knownTo.push(agent);
      told.push(results);
    }
    world.think();
    return 'answered';
  }
  for (const { replies, isReplaced } of turns) {
    play(replies, 'outermost', 'ours');
    for (const [key, attempt] of attempts) {
      if (!isReplaced && (!attempt.isUnknown || attempt.isSpent)) attempts.delete(key);
      attempt.isEarlier = true;
    }
  }
  return { told, paid: world.paid };
}

function kindOf({ content, resultUnknown }) {
  if (resultUnknown || content === 'Error: fetch failed') return 'unknown';
  if (content.startsWith('Not run again')) return 'held';
  return content.includes('Skipped') ? 'skipped' : content;
}

async function actual({ turns, needsApproval, input: inputKind }, prefetch) {
  const world = new World();
  const told = [];
  /** By a task's text: the replies that are still to come. */
  const scripts = new Map();
  const taskFor = (replies) => [...scripts.set(`task ${scripts.size}`, [...replies]).keys()].at(-1);
  /** The calls of each task's latest reply, by the task and their place. */
  const payments = new Map();

  async function* model({ messages }) {
    const results = messages.slice(messages.findLastIndex(({ role }) => role !== 'tool') + 1);
    if (results.length) told.push(results.map(kindOf));
    await pause(2);
    world.think();
    const task = messages.findLast(({ role }) => role === 'user').content;
    const calls = scripts.get(task).shift();
    if (!calls) yield 'answered';
    for (const [index, each] of calls?.entries() ?? []) {
      const input = each.replies
        ? JSON.stringify({ input: taskFor(each.replies) })
        : each.spelling?.replace('N', each.sum);
      payments.set(`${task} ${index + 1}`, each);
      yield call(index, each.tool, input);
    }
  }
  const tasks = new Map();
  const observers = [
    (events) =>
      events.pipe(tap(({ type, traceId, task }) => type === 'runStart' && tasks.set(traceId, task))),
  ];
  const define = (name, fields) => defineTool({ name, description: '', schema: z.object({}), ...fields });
  const newTools = () => [
    define('look', { sideEffects: false, execute: () => world.look() }),
    define('wait', { sideEffects: false, prefetch: false, execute: () => `time ${++world.time}` }),
    define('pay', {
      ...INPUTS[inputKind],
      sensitive: needsApproval,
      timeout: 1,
      execute(_args, { id, runId }) {
        const each = payments.get(`${tasks.get(runId)} ${id.split('_').at(-1)}`);
        world.pay(each);
        if (each.fate === 'throws') throw new Error('fetch failed');
        return each.fate === 'succeeds' ? 'paid' : new Promise(() => {});
      },
    }),
  ];
  const limits = { maxRepeats: 99, maxRecoveries: 99, maxToolFailures: 99 };
  const tools = newTools();
  const [agent, other] = [tools, newTools()].map((own) =>
    createAgent({ model, tools: own, prefetch, observers, ...limits }),
  );
  tools.push(
    agentTool(agent, { name: 'clerk', description: '' }),
    agentTool(other, { name: 'outsider', description: '' }),
  );

  const chat = [];
  let used = 0;
  for (const { replies, isReplaced } of turns) {
    chat.push({ role: 'user', content: taskFor(replies) });
    for (let run = agent.run([...chat]); run;) {
      const { messages, snapshot, pending, state } = await watched(run);
      chat.push(...stored(messages));
      used += state.prefetch.used;
      run =
        snapshot && agent.resume(stored(snapshot), Object.fromEntries(pending.map(({ id }) => [id, true])));
    }
    if (isReplaced) chat.pop();
  }
  return { seen: { told, paid: world.paid }, used };
}

test.each([
  ['a guess at every step', () => [{ action: 'look' }]],
  ['habits', habits()],
])(
  'chats with failures, time-outs, sub-agents, pauses and %s agree with a sequential model',
  async (_name, prefetch) => {
    let used = 0;
    const property = fc.asyncProperty(aChat, async (chat) => {
      const played = await actual(chat, prefetch);
      expect(played.seen).toEqual(expected(chat));
      used += played.used;
    });
    await fc.assert(property, { numRuns, seed: 33 });
    expect(used).toBeGreaterThan(0);
  },
  600_000,
);
