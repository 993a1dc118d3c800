import { defineTool } from 'stepstream';
import {
  createAgent,
  createPlanExecuteAgent,
  createReActAgent,
  createReflexionAgent,
  habits,
} from 'stepstream/agents';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { SoftmaxModel } from '../../src/agents/prefetch/softmax-model.ts';
import { call } from '../support/calls.js';
import { question, shopModel, shopTools, thinking, watched } from '../support/shop.js';
import { act, answer, ofType } from '../support/steps.js';

async function train(agent, taskOf = question, runs = 10) {
  const ends = [];
  for (let n = 10; n < 10 + runs; n++) ends.push(await watched(agent.run(taskOf(n))));
  return ends;
}

const shop = (prefetch, asText) => createAgent({ model: shopModel, tools: shopTools(asText), prefetch });
const reader = (name, shape, execute = () => 'ok') =>
  defineTool({ name, description: name, schema: z.object(shape), sideEffects: false, execute });
const isFirstRequest = ({ messages }) => messages.at(-1).role === 'user';

test.each([false, true])(
  'from a cold start it learns a chain of reads (results as text: %s)',
  async (asText) => {
    const ends = await train(shop(habits(), asText), question, 30);
    expect(ends[0].state.prefetch).toEqual({ started: 0, used: 0 });
    expect(ends[2].state.prefetch.used).toBe(5);
    expect(ends.at(-1).state.prefetch).toEqual({ started: 5, used: 5 });
  },
);

test("it guesses on from a guess's result", async () => {
  const { events } = (await train(shop(habits()))).at(-1);
  const before = events.slice(
    0,
    events.findIndex(({ type }) => type === 'actionStart'),
  );
  expect(ofType(before, 'guessStart').map(({ action }) => action)).toEqual(['find_customer', 'list_orders']);
});

test.each([
  ['ReAct', createReActAgent, {}],
  [
    'plan',
    createPlanExecuteAgent,
    { planner: { model: () => ['["Look it up"]'] }, replanner: { model: () => [answer('ok')] } },
  ],
  ['Reflexion', createReflexionAgent, { verify: () => true }],
])('it learns in the %s agent, with a plain function', async (_name, create, options) => {
  const model = thinking(({ messages }) =>
    messages.length > 2 ? answer('ok') : act('look', /T-\d+/.exec(messages[1].content)[0]),
  );
  const agent = create({
    model,
    tools: { look: () => 'open' },
    sideEffects: false,
    prefetch: habits(),
    ...options,
  });
  expect((await train(agent, (n) => `How is T-${n} doing?`)).at(-1).state.prefetch.used).toBe(1);
});

test.each([
  ['a number', { n: z.number() }, (n) => [`Ticket ${n}, please`, { n }]],
  ['an id that gains a #', { id: z.string() }, (n) => [`It is W${n}`, { id: `#W${n}` }]],
  ['a quotation', { q: z.string() }, (n) => [`Find "red hat ${n}" for me`, { q: `red hat ${n}` }]],
  ['a date', { day: z.string() }, (n) => [`Today is 2031-01-01. And on May ${n}?`, { day: `2031-05-${n}` }]],
  ['no argument', {}, (n) => [`Hello ${n}`, {}]],
  [
    'a name and a code',
    { first: z.string(), last: z.string(), zip: z.string() },
    (n) => [
      `Sure. My name is Ann${'a'.repeat(n)} Lee, and I live at 100${n}.`,
      { first: `Ann${'a'.repeat(n)}`, last: 'Lee', zip: `100${n}` },
    ],
  ],
  [
    "the schema's choices",
    { id: z.string(), unit: z.enum(['c', 'f']), full: z.boolean() },
    (n) => [`Probe P${n}`, { id: `P${n}`, unit: 'f', full: true }],
  ],
])('it learns a call with %s', async (_name, shape, caseOf) => {
  let args;
  const model = thinking((request) =>
    isFirstRequest(request) ? call(0, 'look', JSON.stringify(args)) : 'Done',
  );
  const agent = createAgent({ model, tools: [reader('look', shape)], prefetch: habits() });
  const ends = await train(agent, (n) => ([, args] = caseOf(n))[0]);
  expect(ends.at(-1).state.prefetch.used).toBe(1);
});

test('it guesses from what the model says that it will do', async () => {
  let id;
  const model = thinking((request) =>
    isFirstRequest(request) ? [`Let me look at ${id}.`, call(0, 'look', JSON.stringify({ id }))] : 'Done',
  );
  const agent = createAgent({ model, tools: [reader('look', { id: z.string() })], prefetch: habits() });
  const ends = await train(agent, (n) => {
    id = `K${n}`;
    return 'Pick one';
  });
  expect(ends.at(-1).state.prefetch.used).toBe(1);
});

test('it stops guessing a call that seldom comes, until the model names the tool', async () => {
  let isWanted;
  const model = thinking((request) => {
    if (!isWanted || !isFirstRequest(request)) return 'Done';
    return [call(0, 'look', '{"id":'), call(0, 'look', `"${request.messages.at(-1).content}"}`)];
  });
  const agent = createAgent({ model, tools: [reader('look', { id: z.string() })], prefetch: habits() });
  const ends = await train(agent, (n) => ((isWanted = n === 10 || n === 99), `K${n}`), 90);
  expect(ends.slice(-2).map(({ state }) => state.prefetch)).toEqual([
    { started: 0, used: 0 },
    { started: 1, used: 1 },
  ]);
});

test('what it saves holds no value and no key of a result, and goes on where it was', async () => {
  const prefetch = habits();
  await train(shop(prefetch));
  const saved = JSON.stringify(prefetch);
  expect(JSON.stringify(JSON.parse(saved).learned)).not.toMatch(
    /zq|example|cust_|ORD-|PX|visa|zoltan|zebra|troms/i,
  );
  for (const again of [habits(saved), habits(JSON.parse(saved))]) {
    expect(JSON.stringify(again)).toBe(saved);
    expect((await watched(shop(again).run(question(77)))).state.prefetch.used).toBe(5);
  }
});

test('no name that a model makes up is learned', async () => {
  const prefetch = habits();
  const calls = [
    call(0, 'secret', '{"id":"K1"}'),
    call(1, 'look', '{"id":"K1","secret":"K1"}'),
    call(2, 'look', '{"id":"K1"}'),
  ];
  const model = thinking((request) => (isFirstRequest(request) ? calls : 'Done'));
  await train(createAgent({ model, tools: [reader('look', { id: z.string() })], prefetch }), () => 'K1');
  expect(JSON.stringify(prefetch)).toMatch(/^(?!.*secret).*look/);
});

/** An id whose shape is that of no other number's. */
const idOfShape = (number) => `a${number.toString(7).replace(/./g, (digit) => '_./:+-@'[digit] + 'a')}`;

/** Its model looks up the first word that the user wrote. */
function firstWordAgent(prefetch) {
  const model = thinking((request) => {
    if (!isFirstRequest(request)) return 'Done';
    const [id] = request.messages.at(-1).content.split(' ');
    return [call(0, 'look', '{"id":'), call(0, 'look', `"${id}"}`)];
  });
  return createAgent({ model, tools: [reader('look', { id: z.string() })], prefetch });
}

test('what it saves stays small, whatever shapes the conversations have', async () => {
  const prefetch = habits();
  let count = 0;
  const marksOf = (number) => number.toString(6).replace(/./g, (digit) => '_./:+-'[digit]);
  const hundredNewShapes = () => Array.from({ length: 100 }, () => `a${marksOf(count++)}a`).join(' ');
  await train(firstWordAgent(prefetch), hundredNewShapes, 100);
  expect(JSON.stringify(prefetch).length).toBeGreaterThan(50_000);
  expect(JSON.stringify(prefetch).length).toBeLessThan(200_000);
});

test.each([
  [4, 1],
  [30, 0],
])('after %i other shapes of id, it makes %i use of the first', async (others, used) => {
  const agent = firstWordAgent(habits());
  await train(agent, () => `${idOfShape(0)} please`, 3);
  await train(agent, (n) => `${idOfShape(n)} please`, others);
  expect((await watched(agent.run(`${idOfShape(0)} please`))).state.prefetch.used).toBe(used);
});

test('with 200 tools of five arguments, its work is bounded, and it still guesses the one in use', async () => {
  const namesOf = (tool) => ['a', 'b', 'c', 'd', 'e'].map((letter) => `${letter}${tool}`);
  const byName = (tool, valueOf) => Object.fromEntries(namesOf(tool).map((name, at) => [name, valueOf(at)]));
  const tools = Array.from({ length: 200 }, (_, tool) =>
    reader(
      `look${tool}`,
      byName(tool, () => z.string()),
    ),
  );
  let wanted;
  const model = thinking((request) => {
    if (!isFirstRequest(request)) return 'Done';
    const ids = request.messages.at(-1).content.split(' ');
    return call(0, `look${wanted}`, JSON.stringify(byName(wanted, (at) => ids[at])));
  });
  const agent = createAgent({ model, tools, prefetch: habits() });
  const idsFor = (n) => ['A', 'b_', 'C-', '#D', 'e.'].flatMap((mark) => mark + n).join(' ');
  const askFor = (tool) => (n) => ((wanted = tool ?? n), `${idsFor(n)} ${idsFor(n + 500)}`);
  await train(agent, askFor(), 70);

  const score = vi.spyOn(SoftmaxModel.prototype, 'score');
  onTestFinished(() => score.mockRestore());
  await train(agent, askFor(), 1);
  const choicesScored = score.mock.calls.flatMap(([choices]) => choices).length;
  expect(choicesScored).toBeLessThan(1500);
  expect((await train(agent, askFor(20), 12)).at(-1).state.prefetch.used).toBe(1);
});

test.each([
  ['wide', JSON.stringify({ ids: Array.from({ length: 1e6 }, (_, i) => `K${i + 1e6}`) })],
  ['deep', `{"ids":["K1000000"],"more":${'['.repeat(5e6)}${']'.repeat(5e6)}}`],
  ['prose', `K1000000 ${'Aa.'.repeat(3e6)}`],
])('it learns from the start of a %s result of 10 MB', async (_name, result) => {
  const replies = [call(0, 'list'), call(0, 'look', '{"id":"K1000000"}'), 'Done'];
  const model = thinking(({ messages }) => replies[messages.length / 2 - 1]);
  const tools = [reader('list', {}, () => result), reader('look', { id: z.string() })];
  const agent = createAgent({ model, tools, prefetch: habits(), maxObservationLength: Infinity });
  const { events, state } = (await train(agent, () => 'Go', 3)).at(-1);
  expect([state.prefetch.used, ofType(events, 'warning')]).toEqual([2, []]);
});
