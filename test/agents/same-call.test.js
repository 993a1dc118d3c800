import { tool as langChainTool } from '@langchain/core/tools';
import { defineTool } from 'stepstream';
import { fromLangChainTools } from 'stepstream/adapters';
import { createAgent, createReActAgent } from 'stepstream/agents';
import { cohere, deepseek, harmony, hermes, inkling, json, kimi, llama, mistral } from 'stepstream/dialects';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { resultsIn, scriptedAgent, stored } from '../support/agents.js';
import { calling } from '../support/calls.js';
import { WRITERS } from '../support/dialects.js';
import { act, answer, ran } from '../support/steps.js';

const JSON_DIALECTS = { cohere, deepseek, harmony, hermes, inkling, json, kimi, llama, mistral };

/** Each way to write a call, with the agent's options for it. */
const FORMS = [
  { form: 'native calls', options: {}, write: (name, input) => calling([name, input]) },
  { form: 'labels', options: { create: createReActAgent }, write: act },
  ...Object.entries(JSON_DIALECTS).map(([form, dialect]) => ({
    form,
    options: { nativeTools: false, dialect: dialect() },
    write: (name, input) => WRITERS[form](name, 'INPUT').join('').replace('"INPUT"', input),
  })),
];

const PLAIN = ['pay', '{"sum":5,"to":"Ann"}'];
const SAME = [
  PLAIN,
  ['pay', '{ "to": "Ann", "sum": 5 }'],
  ['pay', '{"sum":5.0,"to":"Ann"}'],
  ['pay', '{"sum":5e0,"to":"\\u0041nn"}'],
  ['pay', '{"sum":5,"to":"Ann",}'],
  ['pay', '{"sum":"5","to":"Ann"}'],
  ['pay', "{'sum':5,'to':'Ann'}"],
  ['pay', '{"sum":5,"to":"Ann","currency":"EUR"}'],
  ['pay', '{"sum":5,"to":"Ann "}'],
  ['functions.pay', PLAIN[1]],
  ['Pay', PLAIN[1]],
];
const DIFFERENT = [
  ['pay', '{"sum":50,"to":"Ann"}'],
  ['pay', '{"sum":5,"to":"ann"}'],
  ['pay', '{"sum":5,"to":"Ann","currency":"USD"}'],
  ['refund', PLAIN[1]],
];
const schema = z.object({ sum: z.number(), to: z.string().trim(), currency: z.string().default('EUR') });
const execute = () => Promise.reject(new Error('fetch failed'));
const tools = { pay: { schema, execute }, refund: { schema, execute } };
const user = (content) => ({ role: 'user', content });
/** As a release with no keys saved a time-out. */
const withoutKeys = (messages) =>
  messages.map(({ callKey, ...message }) => (callKey ? { ...message, resultUnknown: true } : message));

describe.each(FORMS)('in $form', ({ form, options, write }) => {
  const done = answer('Done');

  /** How many of two calls run: in one run, in two turns, and in two turns whose messages have no keys. */
  async function runsOf(first, second) {
    const inOne = scriptedAgent([write(...first), write(...second), done], { ...options, tools });
    await inOne.agent.ask('Pay');
    const counts = [inOne.executed.length];
    for (const keep of [stored, withoutKeys]) {
      const script = [write(...first), done, write(...second), done];
      const { agent, executed } = scriptedAgent(script, { ...options, tools });
      const { messages } = (await ran(agent, 'Pay')).end;
      await agent.ask([user('Pay'), ...keep(messages), user('Go on')]);
      counts.push(executed.length);
    }
    return counts;
  }

  test('a failed payment is held in every spelling', async () => {
    // With no marker, only a tool's exact name makes JSON a call.
    for (const spelling of SAME.filter(([name]) => form !== 'json' || name === 'pay')) {
      const counts = [...(await runsOf(PLAIN, spelling)), ...(await runsOf(spelling, PLAIN))];
      expect([spelling, counts]).toEqual([spelling, [1, 1, 1, 1, 1, 1]]);
    }
  });

  test('another payment is not', async () => {
    for (const other of DIFFERENT) expect([other, await runsOf(PLAIN, other)]).toEqual([other, [2, 2, 2]]);
  });
});

class Account {
  #id;
  constructor(id) {
    this.#id = id;
  }
  get id() {
    return this.#id;
  }
}
const RANDOM = z.object({ sum: z.number(), id: z.string().default(() => crypto.randomUUID()) });
const RANDOM_AND_FIXED = RANDOM.extend({ currency: z.string().default('EUR') });
const MASKED = z.object({ to: z.string().transform((id) => ({ id, toJSON: () => '***' })) });
const HIDDEN = z.object({ to: z.string().transform((id) => new Account(id)) });

test.each([
  ['a schema that adds a random id', RANDOM, '{"sum":5}', '{"sum":5}', 1],
  ['a schema that hides its fields', HIDDEN, '{"to":"a"}', '{ "to": "a" }', 1],
  ['a schema that hides its fields', HIDDEN, '{"to":"a"}', '{"to":"b"}', 2],
  ['a schema that adds a random id', RANDOM, '{"sum":5}', '{"sum": "5",}', 1],
  ['a schema that adds a random id', RANDOM, '{"sum":5}', '{"sum":6}', 2],
  ['a schema that adds a random id', RANDOM, '{"sum":5,"id":"a"}', '{"sum":5,"id":"b"}', 2],
  ['a random default and a fixed one', RANDOM_AND_FIXED, '{"sum":5}', '{"sum":5,"currency":"EUR"}', 1],
  ['a schema that masks its fields', MASKED, '{"to":"a"}', '{"to":"b"}', 2],
  ['no schema', undefined, '{"sum":5}', '{"sum":5.0}', 1],
  ['no schema', undefined, '{"sum":5}', '{"sum":5,}', 1],
  ['no schema', undefined, "{'sum':5}", '{"sum":5}', 1],
  ['no schema', undefined, '{"sum":5}', '{"sum":"5"}', 2],
  ['no schema', undefined, '{"input":"a"}', '{"input": "a",}', 1],
  ['no schema', undefined, '{"id":12345678901234567890}', '{"id":12345678901234567891}', 2],
  ['no schema', undefined, '{"input":"1.10"}', '{"input":"1.1"}', 2],
])('with %s, %j', async (_name, given, first, second, count) => {
  const options = { tools: { pay: { schema: given, execute } } };
  const inOne = scriptedAgent([calling(['pay', first]), calling(['pay', second]), 'Done'], options);
  await inOne.agent.ask('Pay');
  const inTwo = scriptedAgent([calling(['pay', first]), 'Done', calling(['pay', second]), 'Done'], options);
  await inTwo.agent.ask([user('Pay'), ...(await ran(inTwo.agent)).end.messages, user('Go on')]);
  expect([inOne.executed.length, inTwo.executed.length]).toEqual([count, count]);
});

test.each([
  [
    'only parameters',
    (run) =>
      defineTool({
        name: 'pay',
        description: '',
        parameters: z.toJSONSchema(schema, { io: 'input' }),
        execute: run,
      }),
    SAME.filter(([, input]) => !input.includes('Ann ')),
  ],
  ["LangChain's schema", (run) => fromLangChainTools([langChainTool(run, { name: 'pay', schema })])[0], SAME],
])('a tool with %s is held in every spelling, and not for another payment', async (_name, define, same) => {
  for (const second of [...same, ...DIFFERENT.slice(0, -1)]) {
    const run = vi.fn(execute);
    await createAgent({
      model: scriptedModel([calling(PLAIN), calling(second), 'Done']),
      tools: [define(run)],
    }).ask('Pay');
    expect([second, run.mock.calls.length]).toEqual([second, same.includes(second) ? 1 : 2]);
  }
});

test('a call whose twin was skipped is held in the next turn', async () => {
  const { agent, executed } = scriptedAgent([calling(PLAIN, PLAIN), 'Done', calling(PLAIN), 'Done'], {
    tools,
  });
  const { end } = await ran(agent);
  expect(resultsIn(end)[1]).toContain('Skipped');
  await agent.ask([user('Pay'), ...end.messages, user('Go on')]);
  expect(executed).toHaveLength(1);
});

test('a call with no key is held though only beforeStep knows its tool', async () => {
  let runs = 0;
  const pay = defineTool({ name: 'pay', description: '', schema, execute: () => (runs++, execute()) });
  const model = scriptedModel([calling(['Pay', '{"sum":"5","to":"Ann"}']), 'Done', calling(PLAIN), 'Done']);
  const agent = createAgent({ model, beforeStep: () => ({ tools: [pay] }) });
  await agent.ask([user('Pay'), ...withoutKeys((await ran(agent)).end.messages), user('Go on')]);
  expect(runs).toBe(1);
});

test('a key is what it was when messages first stored it', async () => {
  const { agent } = scriptedAgent([calling(PLAIN), 'Done'], { tools });
  expect((await ran(agent)).end.messages[1].callKey).toMatchInlineSnapshot(`"548y9a-127dbgk~84d4dt-17mozef"`);
});
