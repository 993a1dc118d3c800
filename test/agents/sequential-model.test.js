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
const aChat = fc.record({
  turns: fc.array(
    repliesOf(payment, look, delegation(repliesOf(payment, look, delegation(repliesOf(payment, look))))),
    {
      minLength: 1,
      maxLength: 3,
    },
  ),
  needsApproval: fc.boolean(),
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
  function play(replies, agent) {
    for (const calls of replies) {
      world.think();
      const warned = [];
      let hasFailed = false;
      const results = calls.map((each) => {
        if (each.tool === 'look') return world.look();
        if (each.tool === 'wait') return `time ${++world.time}`;
        if (hasFailed) return 'skipped';
        if (each.tool === 'clerk') return play(each.replies, {});
        const earlier = attempts.get(each.sum);
        if (earlier && !earlier.knownTo.includes(agent)) {
          warned.push(earlier);
          hasFailed = earlier.isUnknown;
          return 'held';
        }
        world.pay(each);
        hasFailed = each.fate !== 'succeeds';
        attempts.set(each.sum, { isUnknown: hasFailed, knownTo: hasFailed ? [] : [agent] });
        return hasFailed ? 'unknown' : 'paid';
      });
      for (const { knownTo } of warned) knownTo.push(agent);
      told.push(results);
    }
    world.think();
    return 'answered';
  }
  for (const replies of turns) {
    play(replies, 'outermost');
    for (const [sum, { isUnknown }] of attempts) if (!isUnknown) attempts.delete(sum);
  }
  return { told, paid: world.paid };
}

function kindOf({ content, resultUnknown }) {
  if (resultUnknown || content === 'Error: fetch failed') return 'unknown';
  if (content.startsWith('Not run again')) return 'held';
  return content.includes('Skipped') ? 'skipped' : content;
}

async function actual({ turns, needsApproval }, prefetch) {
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
  const tools = [
    define('look', { sideEffects: false, execute: () => world.look() }),
    define('wait', { sideEffects: false, prefetch: false, execute: () => `time ${++world.time}` }),
    define('pay', {
      schema: z.object({ sum: z.number() }),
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
  const agent = createAgent({ model, tools, prefetch, observers, ...limits });
  tools.push(agentTool(agent, { name: 'clerk', description: '' }));

  const chat = [];
  let used = 0;
  for (const replies of turns) {
    chat.push({ role: 'user', content: taskFor(replies) });
    for (let run = agent.run([...chat]); run;) {
      const { messages, snapshot, pending, state } = await watched(run);
      chat.push(...stored(messages));
      used += state.prefetch.used;
      run =
        snapshot && agent.resume(stored(snapshot), Object.fromEntries(pending.map(({ id }) => [id, true])));
    }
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
