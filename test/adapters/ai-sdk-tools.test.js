import * as ai6 from 'ai';
import * as ai7 from 'ai7';
import { MockLanguageModelV4 } from 'ai7/test';
import { toOpenAITools } from 'stepstream';
import { fromAISDKTools } from 'stepstream/adapters';
import { createAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { calling } from '../support/calls.js';
import { collect } from '../support/replies.js';
import { ofType, ran } from '../support/steps.js';

const NUMBER = { type: 'object', properties: { n: { type: 'number', minimum: 1 } }, required: ['n'] };
const inputSchema = z.object({ n: z.number().min(1) });
const play = (tools, calls, options) =>
  ran(createAgent({ model: scriptedModel([calling(...calls), 'ok']), tools }), 'Go', options);
const run = async (tools, ...calls) => (await play(tools, calls)).end;
const observed = async (tools, ...calls) =>
  (await run(tools, ...calls)).messages.slice(1, -1).map(({ content }) => content);

const unguarded = (tools, settings, options) =>
  fromAISDKTools(tools, settings, { toolApproval: {}, ...options });

describe.each([
  [6, ai6],
  [7, ai7],
])('AI SDK %i', (_major, { jsonSchema, tool, zodSchema }) => {
  test.each([inputSchema, zodSchema(inputSchema), jsonSchema(NUMBER), () => jsonSchema(NUMBER)])(
    'with schema %# are described, checked and run',
    async (schema) => {
      const execute = vi.fn(({ n }) => n + 1);
      const tools = unguarded({ add: tool({ description: 'Adds', inputSchema: schema, execute }) });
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
        context: {},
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
    expect(await observed(unguarded({ count, fail: { ...count, execute: fail } }), 'count', 'fail')).toEqual([
      'Counted 2',
      'Error: Down',
    ]);
    expect(fail).toHaveBeenCalledTimes(1);
  });

  test('pause for the calls that need approval', async () => {
    const tools = unguarded({
      pay: tool({ inputSchema, needsApproval: ({ n }) => n > 5, execute: () => 'paid' }),
    });
    const { pending, state } = await run(tools, ['pay', '{"n":1}'], ['pay', '{"n":9}'], ['pay', '{"n":2}']);
    expect([pending.map(({ input }) => input), state.toolHistory.length]).toEqual([['{"n":9}'], 1]);
  });

  test("with no execute pause for the client's result", async () => {
    const agent = createAgent({
      model: scriptedModel([calling(['ask', '{"n":1}']), 'ok']),
      tools: unguarded({ ask: tool({ inputSchema }) }),
    });
    const { pending, snapshot } = (await ran(agent)).end;
    expect(pending).toMatchObject([{ id: 'call_1_1', runsOnClient: true }]);
    const { events } = await collect(agent.resume(snapshot, { call_1_1: { result: { city: 'Oslo' } } }));
    expect(events.at(-1).messages[1].content).toBe('{"city":"Oslo"}');
  });

  test.each([
    [
      'a generator',
      async function* () {
        yield* [1, 2];
        return 'ignored';
      },
    ],
    ['a stream', () => ReadableStream.from([1, 2])],
  ])('report the items of %s as progress, and its last as the result', async (_kind, execute) => {
    const { events } = await play(unguarded({ go: tool({ inputSchema, execute }) }), [['go', '{"n":1}']]);
    expect(ofType(events, 'toolProgress').map(({ data }) => data)).toEqual([1, 2]);
    expect(ofType(events, 'toolResult')[0].result).toBe(2);
  });
});

const PDF = {
  type: 'file',
  url: 'data:application/pdf;base64,QUJD',
  mediaType: 'application/pdf',
  name: 'a.pdf',
};
const PNG = { type: 'image', url: 'data:image/png;base64,QUJD', mediaType: 'image/png' };
const WEB = 'https://example.org/a';
const file = (data) => ({ type: 'file', data, mediaType: 'application/pdf', filename: 'a.pdf' });
const bytes = new TextEncoder().encode('ABC');

test.each([
  [file({ type: 'data', data: 'QUJD' }), PDF],
  [file({ type: 'data', data: bytes }), PDF],
  [file({ type: 'data', data: bytes.buffer }), PDF],
  [file({ type: 'url', url: new URL(WEB) }), { ...PDF, url: WEB }],
  [{ ...file({ type: 'data', data: Buffer.from('ABC') }), mediaType: 'image/png' }, PNG],
  [
    { ...file({ type: 'url', url: new URL(WEB) }), mediaType: 'image' },
    { type: 'image', url: WEB },
  ],
  [file({ type: 'text', text: 'Words' }), 'Words'],
  [file({ type: 'reference', reference: { openai: 'f' } }), '[file a.pdf application/pdf]'],
  [{ ...file('QUJD'), type: 'file-data' }, PDF],
  [{ type: 'image-data', data: 'QUJD', mediaType: 'image/png' }, PNG],
  [
    { type: 'image-url', url: WEB },
    { type: 'image', url: WEB },
  ],
  [{ type: 'file-url', url: WEB }, `[file-url ${WEB}]`],
])('the output %j reaches the model', async (part, expected) => {
  const toModelOutput = () => ({ type: 'content', value: [part] });
  const tools = unguarded({ go: ai7.tool({ inputSchema, execute: () => 1, toModelOutput }) });
  const { parts, content } = (await run(tools, ['go', '{"n":1}'])).messages[1];
  expect(parts?.[1] ?? content).toEqual(expected);
});

describe("AI SDK 7's context", () => {
  const who = ai7.tool({
    description: ({ context }) => `Greets ${context.user}`,
    inputSchema: z.object({}),
    contextSchema: z.object({ user: z.string() }),
    execute: (_input, { context }) => context,
  });
  const described = { who: { description: 'Greets' } };
  const told = async (tools, context) => (await play(tools, ['who'], { context })).end.messages[1].content;

  test("is the run's, as the contextSchema reads it", async () => {
    const tools = unguarded({ who }, described);
    expect(await told(tools, { user: 'Ada', key: 'secret' })).toBe('{"user":"Ada"}');
    expect(await told(tools, {})).toContain('contextSchema');
  });

  test("is toolsContext's first, which also writes a description", async () => {
    const tools = unguarded({ who }, {}, { toolsContext: { who: { user: 'Bo' } } });
    expect([tools[0].description, await told(tools, { user: 'Ada' })]).toEqual([
      'Greets Bo',
      '{"user":"Bo"}',
    ]);
  });

  test('is asked for by a description that lacks it, and by no other', () => {
    expect(() => unguarded({ who })).toThrow(/'who'.*toolsContext/);
    expect(unguarded({ who: { ...who, description: () => 'Hi' } })[0].description).toBe('Hi');
  });
});

describe("AI SDK 7's approvals", () => {
  const paying = (rest) => ({ pay: ai7.tool({ inputSchema, execute: vi.fn(() => 'paid'), ...rest }) });
  const context = { limit: 5 };

  async function inTheSdk(tools, toolApproval) {
    const model = new MockLanguageModelV4({
      doGenerate: {
        content: [{ type: 'tool-call', toolCallId: 'a', toolName: 'pay', input: '{"n":9}' }],
        finishReason: { unified: 'tool-calls' },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      },
    });
    const contexts = { runtimeContext: context, toolsContext: { pay: context } };
    const { content } = await ai7.generateText({ model, tools, toolApproval, prompt: 'Go', ...contexts });
    if (tools.pay.execute.mock.calls.length) return 'ran';
    return content.some(({ type }) => type === 'tool-approval-response') ? 'denied' : 'paused';
  }

  async function here(tools, toolApproval, settings) {
    const { end } = await play(fromAISDKTools(tools, settings, { toolApproval }), [['pay', '{"n":9}']], {
      context,
    });
    if (tools.pay.execute.mock.calls.length) return 'ran';
    return end.outcome === 'paused' ? 'paused' : 'denied';
  }

  test.each([
    ['paused', { pay: 'user-approval' }],
    ['paused', { pay: { type: 'user-approval' } }],
    ['denied', { pay: 'denied' }],
    ['ran', { pay: 'approved' }, { needsApproval: true }],
    ['ran', { pay: () => undefined }, { needsApproval: true }],
    ['paused', {}, { needsApproval: ({ n }, options) => n > options.context.limit }],
    [
      'paused',
      { pay: async ({ n }, { toolContext }) => (n > toolContext.limit ? 'user-approval' : undefined) },
    ],
    ['denied', { pay: ({ n }, { runtimeContext }) => (n > runtimeContext.limit ? 'denied' : undefined) }],
    [
      'paused',
      ({ toolCall, toolsContext }) =>
        toolCall.input.n > toolsContext[toolCall.toolName].limit ? 'user-approval' : undefined,
    ],
    ['ran', () => 'not-applicable'],
  ])('end as in the SDK: %s (%#)', async (ending, toolApproval, rest = {}) => {
    expect([await inTheSdk(paying(rest), toolApproval), await here(paying(rest), toolApproval)]).toEqual([
      ending,
      ending,
    ]);
  });

  test('run a call once it is approved, and tell the model why one was denied', async () => {
    const pay = ({ n }) => (n > 5 ? { type: 'denied', reason: 'Too much' } : 'user-approval');
    const tools = fromAISDKTools(paying(), {}, { toolApproval: { pay } });
    const agent = createAgent({ model: scriptedModel([calling(['pay', '{"n":1}']), 'ok']), tools });
    const { events } = await collect(agent.resume((await ran(agent)).end.snapshot, { call_1_1: true }));
    expect(ofType(events, 'toolResult')[0].result).toBe('paid');
    expect(await observed(tools, ['pay', '{"n":9}'])).toEqual([expect.stringContaining('Too much')]);
  });

  test.each([
    ['denied', { pay: 'user_approval' }, {}],
    ['denied', { pay: () => true }, {}],
    ['denied', { pay: () => Promise.reject(new Error('Down')) }, {}],
    ['denied', { pay: 'denied' }, { pay: { sensitive: false } }],
    ['paused', { pay: () => 'approved' }, { pay: { sensitive: true } }],
  ])('take the safe side: %s (%#)', async (ending, toolApproval, settings) => {
    expect(await here(paying(), toolApproval, settings)).toBe(ending);
  });

  test('are refused where they would guard nothing', () => {
    expect(() => fromAISDKTools(paying(), {}, { toolApproval: { pya: 'denied' } })).toThrow("'pya'");
    expect(() => fromAISDKTools(paying(), { toolApproval: { pay: 'denied' } })).toThrow("'toolApproval'");
    expect(() =>
      fromAISDKTools(paying({ execute: undefined }), {}, { toolApproval: { pay: 'denied' } }),
    ).toThrow('client');
  });

  test.each([
    ['paused', 'nothing speaks of it', {}, {}, {}],
    ['paused', "only another tool's needsApproval does", { needsApproval: true }, {}, {}],
    ['paused', "only another tool's setting does", {}, { other: { sensitive: true } }, {}],
    ['paused', 'its setting is undefined', {}, { pay: { sensitive: undefined } }, {}],
    ['answered', 'it only reads', {}, { pay: { sideEffects: false } }, {}],
    ['answered', 'its setting says no', {}, { pay: { sensitive: false } }, {}],
    ['answered', 'toolApproval is empty', {}, {}, { toolApproval: {} }],
    ['answered', 'toolApproval leaves it out', {}, {}, { toolApproval: { other: 'user-approval' } }],
  ])("a tool's run is %s when %s", async (outcome, _, other, settings, options) => {
    const { pay } = paying();
    const tools = fromAISDKTools({ pay, other: { ...pay, ...other } }, settings, options);
    expect((await play(tools, [['pay', '{"n":9}']], { context })).end.outcome).toBe(outcome);
    expect(pay.execute).toHaveBeenCalledTimes(outcome === 'paused' ? 0 : 1);
  });

  test('a tool whose needsApproval is false is not sensitive', () => {
    expect(fromAISDKTools(paying({ needsApproval: false }))[0].sensitive).toBe(false);
  });
});
