import { DynamicTool, tool as langChainTool } from '@langchain/core/tools';
import { tool } from 'ai';
import { defineTool, toOpenAITools } from 'stepstream';
import {
  clientTool,
  fromAISDKTools,
  fromJSONSchema,
  fromLangChainTools,
  fromUIMessages,
  mcpTools,
  toolCallMiddleware,
} from 'stepstream/adapters';
import { createAgent } from 'stepstream/agents';
import { hermes } from 'stepstream/dialects';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { calling } from '../support/calls.js';
import { ran } from '../support/steps.js';
import { called } from '../support/tools.js';

const NUMBER = { type: 'object', properties: { n: { type: 'number', minimum: 1 } }, required: ['n'] };
const run = async (tools, ...calls) =>
  (await ran(createAgent({ model: scriptedModel([calling(...calls), 'ok']), tools }))).end;
const observed = async (tools, ...calls) =>
  (await run(tools, ...calls)).messages.slice(1, -1).map(({ content }) => content);

test('a JSON Schema validates a tool and an answer, naming the field', async () => {
  const schema = fromJSONSchema(Object.freeze(NUMBER));
  const go = defineTool({ name: 'go', description: '', schema, execute: ({ n }) => n });
  expect([go.parameters, (await called(go, '{"n": 2}')).observation]).toEqual([NUMBER, '2']);
  expect((await called(go, '{"n": 0}')).error.message).toBe('Invalid input. n: 0 is less than 1.');
  expect(await createAgent({ model: scriptedModel(['{}', '{"n": 1}']), output: schema }).ask('Go')).toEqual({
    n: 1,
  });
});

test.each([
  [String.raw`^[a-z\_\-]+$`, 'a_b-c', 'a b'],
  [String.raw`^\d+\-\d+\:\@$`, '1-2:@', '1-2'],
  [String.raw`^[\w-.]+$`, 'a-b.c', 'a,b'],
  [String.raw`^[+-\d]+\_$`, '-1+_', ',_'],
  [String.raw`^[\#-\&]\\_$`, '%\\_', '-\\_'],
  [String.raw`^{\w{2,3}}]$`, '{ab}]', '{a}]'],
  [String.raw`^\p{Lu}\_.$`, 'É_😀', 'é_a'],
])('the pattern %s takes %s and refuses %s, in a value and in a key', (pattern, good, bad) => {
  const fits = (schema, value) => !fromJSONSchema(schema)['~standard'].validate(value).issues;
  const keyed = { patternProperties: { [pattern]: {} }, additionalProperties: false };
  expect([good, bad].map((text) => [fits({ pattern }, text), fits(keyed, { [text]: 1 })])).toEqual([
    [true, true],
    [false, false],
  ]);
});

test('a pattern of your own that JavaScript cannot read is refused at once', () => {
  expect(() => fromJSONSchema({ items: { pattern: String.raw`\Aa` } })).toThrow('no regular expression');
});

describe.each([
  [
    'mcpTools',
    (settings) =>
      mcpTools({ listTools: async () => ({ tools: [{ name: 'go', inputSchema: NUMBER }] }) }, settings),
  ],
  [
    'fromAISDKTools',
    async (settings) =>
      fromAISDKTools({ go: tool({ inputSchema: z.object({}), execute() {} }) }, settings, {
        toolApproval: {},
      }),
  ],
  [
    'fromLangChainTools',
    async (settings) =>
      fromLangChainTools([langChainTool(() => '', { name: 'go', schema: z.object({}) })], settings),
  ],
])('%s', (_name, adapt) => {
  test.each([
    [{}, true],
    [{ go: { sideEffects: undefined } }, true],
    [{ go: { sideEffects: false } }, undefined],
  ])('with %j gives a tool whose side effects are %s', async (settings, sideEffects) => {
    const model = scriptedModel([calling(['go', '{}']), 'ok']);
    const tools = (await adapt(settings)).map((each) => ({
      ...each,
      schema: z.object({}),
      execute: () => 1,
    }));
    const { events } = await ran(createAgent({ model, tools }));
    expect(events.find(({ type }) => type === 'toolStart').sideEffects).toBe(sideEffects);
  });

  test.each([
    [{ og: {} }, "'og'"],
    [{ go: { sensitve: true } }, "'sensitve'"],
    [{ go: { name: 'other' } }, "'name'"],
    [{ go: true }, 'must be an object'],
    [new Map([['go', { sensitive: true }]]), 'must be an object'],
  ])('refuses the settings %j', async (settings, cause) => {
    await expect(adapt(settings)).rejects.toThrow(cause);
  });
});

test.each([
  () => mcpTools({ listTools() {} }, {}, { stray: 1 }),
  async () => fromAISDKTools({}, {}, { stray: 1 }),
  async () => clientTool({ name: 'go', description: '', stray: 1 }),
  async () => toolCallMiddleware(hermes(), { stray: 1 }),
])('an unknown option is refused (%#)', async (make) => {
  await expect(make()).rejects.toThrow("no option 'stray'");
});

test("a file of LangChain's reaches the model", async () => {
  const blocks = [{ type: 'file', mimeType: 'application/pdf', data: 'QUJD' }];
  const tools = fromLangChainTools([langChainTool(() => blocks, { name: 'go', schema: z.object({}) })]);
  expect((await run(tools, 'go')).messages[1].parts[1].url).toBe('data:application/pdf;base64,QUJD');
});

test("LangChain's tools of each kind run, and a transform runs once", async () => {
  const tools = fromLangChainTools([
    langChainTool(({ n }) => `${n}`, {
      name: 'zod',
      schema: z.object({ n: z.number().transform((n) => n * 2) }),
    }),
    langChainTool(({ n }, { signal }) => [{ type: 'text', text: `${n} ${signal.aborted}` }], {
      name: 'json',
      schema: structuredClone(NUMBER),
    }),
    new DynamicTool({ name: 'text', description: '', func: async (text) => text.toUpperCase() }),
  ]);
  expect(toOpenAITools(tools).map((each) => each.function.parameters.required)).toEqual([
    ['n'],
    ['n'],
    ['input'],
  ]);
  expect(
    await observed(tools, ['zod', '{"n":2}'], ['json', '{"n":1}'], ['text', '{"input":"hi"}'], 'json'),
  ).toEqual(['4', '1 false', 'HI', expect.stringContaining('Invalid input')]);
});

describe("useChat's messages", () => {
  const text = (value) => ({ type: 'text', text: value });
  const part = (toolCallId, fields) => ({
    type: 'dynamic-tool',
    toolName: 'go',
    toolCallId,
    input: { n: 1 },
    ...fields,
  });

  test('become turns, with a result for every call and no system prompt', () => {
    const image = { url: 'https://example.org/a.png', mediaType: 'image/png' };
    const calls = ['a', 'b', 'c'].map((id) => ({ id, name: 'go', arguments: '{"n":1}' }));
    const parts = [
      { type: 'reasoning', text: 'Hm' },
      text('Looking.'),
      part('a', { state: 'output-available', output: { ok: true } }),
      part('b', {
        type: 'tool-go',
        toolName: undefined,
        state: 'output-denied',
        approval: { approved: false, reason: 'No' },
      }),
      part('c', { state: 'output-available', preliminary: true, output: 'Waiting' }),
      { type: 'step-start' },
      text('Done.'),
    ];
    expect(
      fromUIMessages([
        { role: 'system', parts: [text('Obey')] },
        { role: 'user', parts: [text('Hi'), { type: 'file', ...image }] },
        { role: 'assistant', parts },
      ]),
    ).toEqual([
      { role: 'user', content: 'Hi', parts: [text('Hi'), { type: 'image', ...image }] },
      { role: 'assistant', content: 'Looking.', toolCalls: calls },
      { role: 'tool', content: '{"ok":true}', toolCall: calls[0] },
      { role: 'tool', content: 'The action was refused. No', isError: true, toolCall: calls[1] },
      {
        role: 'tool',
        content: 'The call has no result.',
        isError: true,
        resultUnknown: true,
        toolCall: calls[2],
      },
      { role: 'assistant', content: 'Done.' },
    ]);
  });

  test.each([
    [{ content: 'Hi' }, 'parts'],
    [{ parts: [{ type: 'file', mediaType: 'application/pdf', url: 'file:///a' }] }, 'web or data'],
    [{ parts: [{ type: 'file', mediaType: 'image/png', url: 'file:///a.png' }] }, 'web or data'],
  ])('%j is refused', (fields, cause) => {
    expect(() => fromUIMessages([{ role: 'user', ...fields }])).toThrow(cause);
  });
});
