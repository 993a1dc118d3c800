import { DynamicTool, tool as langChainTool } from '@langchain/core/tools';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { jsonSchema, tool, zodSchema } from 'ai';
import { defineTool, toOpenAITools } from 'stepstream';
import {
  fromAISDKTools,
  fromJSONSchema,
  fromLangChainTools,
  fromUIMessages,
  mcpTools,
} from 'stepstream/adapters';
import { createAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { calling } from '../support/calls.js';
import { collect } from '../support/replies.js';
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

describe('MCP, over stdio', () => {
  const client = new Client({ name: 'test', version: '1' });
  let tools;
  beforeAll(async () => {
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: ['test/support/mcp-server.js'] }),
    );
    tools = await mcpTools(client, { hang: { timeout: 50 } });
  }, 60_000);
  afterAll(() => client.close());

  test('every page is listed, and only a read-only tool has no side effects', () => {
    expect(tools.map(({ sideEffects }) => sideEffects)).toEqual([false, true, true, true, true, true]);
  });

  test('structured content comes once, and isError is a failure', async () => {
    expect(await observed(tools, ['double', '{"n":2}'], ['echo', '{"n":1}'], 'fail')).toEqual([
      'Doubled\n{"n":4}',
      '{\n "n": 1\n}',
      'Error: No such row',
    ]);
  });

  test('an image reaches the model', async () => {
    expect((await run(tools, 'picture')).messages[1]).toMatchObject({
      content: 'A dot',
      parts: [{}, { url: 'data:image/png;base64,QUJD' }],
    });
  });

  test('a call that is given up is cancelled on the server', async () => {
    expect(await observed(tools, 'hang')).toEqual([expect.stringContaining('timed out')]);
    expect(await observed(tools, 'cancellations')).toEqual(['1']);
  });

  test('a setting for no tool, and a list that never ends, are errors', async () => {
    await expect(mcpTools(client, { hnag: {} })).rejects.toThrow("'hnag'");
    await expect(mcpTools({ listTools: async () => ({ tools: [], nextCursor: 'again' }) })).rejects.toThrow(
      'circle',
    );
  });
});

describe("the AI SDK's tools", () => {
  const inputSchema = z.object({ n: z.number().min(1) });

  test.each([inputSchema, zodSchema(inputSchema), jsonSchema(NUMBER), () => jsonSchema(NUMBER)])(
    'with schema %# are described, checked and run',
    async (schema) => {
      const execute = vi.fn(({ n }) => n + 1);
      const tools = fromAISDKTools({ add: tool({ description: 'Adds', inputSchema: schema, execute }) });
      expect(toOpenAITools(tools)[0].function).toMatchObject({
        name: 'add',
        description: 'Adds',
        parameters: NUMBER,
      });
      expect(await observed(tools, ['add', '{"n":1}'], ['add', '{"n":0}'])).toEqual([
        '2',
        expect.stringContaining('Invalid input'),
      ]);
      expect(execute.mock.calls[0][1]).toMatchObject({
        toolCallId: 'call_1_1',
        abortSignal: expect.any(AbortSignal),
        experimental_context: {},
      });
    },
  );

  test("give a generator's last result, through toModelOutput, and are not retried", async () => {
    const fail = vi.fn(() => Promise.reject(new Error('Down')));
    const count = tool({
      inputSchema: z.object({}),
      async *execute() {
        yield* [1, 2];
      },
      toModelOutput: ({ output }) => ({ type: 'text', value: `Counted ${output}` }),
    });
    expect(
      await observed(fromAISDKTools({ count, fail: { ...count, execute: fail } }), 'count', 'fail'),
    ).toEqual(['Counted 2', 'Error: Down']);
    expect(fail).toHaveBeenCalledTimes(1);
  });

  test('pause for the calls that need approval', async () => {
    const tools = fromAISDKTools({
      pay: tool({ inputSchema, needsApproval: ({ n }) => n > 5, execute: () => 'paid' }),
    });
    const { pending, state } = await run(tools, ['pay', '{"n":1}'], ['pay', '{"n":9}'], ['pay', '{"n":2}']);
    expect([pending.map(({ input }) => input), state.toolHistory.length]).toEqual([['{"n":9}'], 1]);
  });

  test("with no execute pause for the client's result", async () => {
    const agent = createAgent({
      model: scriptedModel([calling(['ask', '{"n":1}']), 'ok']),
      tools: fromAISDKTools({ ask: tool({ inputSchema }) }),
    });
    const { pending, snapshot } = (await ran(agent)).end;
    expect(pending).toMatchObject([{ id: 'call_1_1', runsOnClient: true }]);
    const { events } = await collect(agent.resume(snapshot, { call_1_1: { result: { city: 'Oslo' } } }));
    expect(events.at(-1).messages[1].content).toBe('{"city":"Oslo"}');
  });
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
      { role: 'tool', content: 'The call has no result.', isError: true, toolCall: calls[2] },
      { role: 'assistant', content: 'Done.' },
    ]);
  });

  test.each([
    [{ content: 'Hi' }, 'parts'],
    [{ parts: [{ type: 'file', mediaType: 'application/pdf', url: 'https://example.org' }] }, 'Only images'],
    [{ parts: [{ type: 'file', mediaType: 'image/png', url: 'file:///a.png' }] }, 'web or data'],
  ])('%j is refused', (fields, cause) => {
    expect(() => fromUIMessages([{ role: 'user', ...fields }])).toThrow(cause);
  });
});
