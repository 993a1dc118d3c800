import * as ai6 from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import * as ai7 from 'ai7';
import { MockLanguageModelV4 } from 'ai7/test';
import { toolCallMiddleware } from 'stepstream/adapters';
import { hermes, qwenXml } from 'stepstream/dialects';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { WRITERS } from '../support/dialects.js';

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const CALL = WRITERS.qwenXml('add', { n: 2 }).join('');

function modelOf(Mock, replies, unified) {
  const seen = [];
  const next = (options) => ({ text: replies[seen.push(options) - 1], finishReason: { unified } });
  const model = new Mock({
    async doGenerate(options) {
      const { text, finishReason } = next(options);
      return { content: [{ type: 'text', text }], finishReason, usage, warnings: [] };
    },
    async doStream(options) {
      const { text, finishReason } = next(options);
      const deltas = text.split('').map((delta) => ({ type: 'text-delta', id: 't', delta }));
      return {
        stream: ReadableStream.from([
          { type: 'text-start', id: 't' },
          ...deltas,
          { type: 'text-end', id: 't' },
          { type: 'finish', finishReason, usage },
        ]),
      };
    },
  });
  return { model, seen };
}

describe.each([
  [6, 'generateText', ai6, MockLanguageModelV3],
  [6, 'streamText', ai6, MockLanguageModelV3],
  [7, 'generateText', ai7, MockLanguageModelV4],
  [7, 'streamText', ai7, MockLanguageModelV4],
])("AI SDK %i's %s", (major, name, { [name]: ask, stepCountIs, tool, wrapLanguageModel }, Mock) => {
  async function run(
    replies,
    { unified = 'stop', middleware = toolCallMiddleware(qwenXml()), ...options } = {},
  ) {
    const { model, seen } = modelOf(Mock, replies, unified);
    const execute = vi.fn(({ n }) => ({ sum: n + 1 }));
    const tools = {
      add: tool({ description: 'Adds one', inputSchema: z.object({ n: z.number().optional() }), execute }),
      other: tool({ inputSchema: z.object({}) }),
    };
    const result = await ask({
      model: wrapLanguageModel({ model, middleware }),
      system: 'Be brief',
      prompt: 'Hi',
      tools,
      stopWhen: stepCountIs(replies.length),
      ...options,
    });
    return { seen, steps: await result.steps, ran: execute.mock.calls.map(([args]) => args) };
  }

  test('runs a call, typed by its schema, and shows the model the call and its result as text', async () => {
    const { seen, steps, ran } = await run([`<think>Hm</think>Adding. ${CALL}`, 'Three.']);
    expect(ran).toEqual([{ n: 2 }]);
    expect(steps.map(({ reasoningText, text, finishReason }) => [reasoningText, text, finishReason])).toEqual(
      [
        ['Hm', 'Adding.', 'tool-calls'],
        [undefined, 'Three.', 'stop'],
      ],
    );
    expect(seen[1].tools).toBeUndefined();
    expect(seen[1].prompt).toMatchObject([
      { role: 'system', content: expect.stringMatching(/^Be brief[^]*Adds one/) },
      { role: 'user' },
      { role: 'assistant', content: [{ type: 'reasoning' }, { text: 'Adding.' }, { text: CALL }] },
      { role: 'user', content: [{ text: '<tool_response>\n{"sum":3}\n</tool_response>' }] },
    ]);
  });

  test.each([
    ['required', /"other"[^]*at least one tool/, 1],
    [{ type: 'tool', toolName: 'add' }, /^(?![^]*"other")[^]*must call add/, 1],
    ['none', /^Be brief$/, 0],
  ])('heeds the tool choice %j', async (toolChoice, prompt, calls) => {
    const { seen, ran } = await run([CALL], { toolChoice });
    expect([seen[0].prompt[0].content, ran.length]).toEqual([expect.stringMatching(prompt), calls]);
  });

  test('tells the model of a malformed call, which neither runs nor leaks', async () => {
    const { seen, steps, ran } = await run(
      ['<tool_call>{"name": "add", "arguments": {}</tool_call>', 'Sorry.'],
      { middleware: toolCallMiddleware(hermes()) },
    );
    expect([ran, steps[0].text]).toEqual([[], '']);
    expect(seen[1].prompt.at(-1).content[0].text).toContain('malformed');
  });

  test.each([
    ['I could send {"name": "add", "arguments": {"n": 1}} if you like.', 'write it alone'],
    ['<tool_call>{"name": "add", "arguments": {}}, "n": 1}}</tool_call>', 'malformed'],
  ])('does not run %j, which later text takes back', async (text, advice) => {
    const { seen, ran } = await run([text, 'Sorry.']);
    expect([ran, seen[1].prompt.at(-1).content[0].text]).toEqual([[], expect.stringContaining(advice)]);
  });

  test.each([CALL.slice(0, -30), `<think>Perhaps ${CALL}`])(
    'runs nothing of %j at a token limit',
    async (text) => {
      const { steps, ran } = await run([text], { unified: 'length' });
      expect([ran, steps[0].toolCalls, steps[0].finishReason]).toEqual([[], [], 'length']);
    },
  );

  test("shows the model a result's file beside its text", async () => {
    const about = { mediaType: 'application/pdf', filename: 'a.pdf' };
    const data = major === 6 ? 'QUJD' : { type: 'data', data: 'QUJD' };
    const value = [
      { type: 'text', text: 'Here' },
      { type: major === 6 ? 'file-data' : 'file', data, ...about },
    ];
    const add = tool({
      inputSchema: z.object({}),
      execute: () => 1,
      toModelOutput: () => ({ type: 'content', value }),
    });
    const { seen } = await run([CALL, 'Read.'], { tools: { add } });
    expect(seen[1].prompt.at(-1)).toMatchObject({
      role: 'user',
      content: [
        { text: '<tool_response>\nHere\n[file a.pdf application/pdf]\n</tool_response>' },
        { type: 'file', data, ...about },
      ],
    });
  });

  test.runIf(major === 7)(
    "keeps a function's description, the tool's context and the call's approval",
    async () => {
      const execute = vi.fn((_input, { context }) => context.user);
      const add = tool({
        description: ({ context }) => `For ${context.user}`,
        inputSchema: z.object({}),
        execute,
      });
      const options = { tools: { add }, toolsContext: { add: { user: 'Ada' } } };
      const { steps } = await run([CALL], { ...options, toolApproval: { add: 'user-approval' } });
      expect([steps[0].content.at(-1).type, execute.mock.calls]).toEqual(['tool-approval-request', []]);
      const { seen } = await run([CALL, 'Ok.'], options);
      expect(seen[1].prompt[0].content).toContain('For Ada');
      expect(seen[1].prompt.at(-1).content[0].text).toContain('Ada');
    },
  );

  test('can leave the tools to the provider', async () => {
    const { seen, ran } = await run([CALL], {
      middleware: toolCallMiddleware(qwenXml(), { nativeTools: true }),
    });
    expect([seen[0].tools.length, seen[0].prompt[0].content, ran]).toEqual([2, 'Be brief', [{ n: 2 }]]);
  });
});
