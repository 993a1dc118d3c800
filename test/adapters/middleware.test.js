import { generateText, stepCountIs, streamText, tool, wrapLanguageModel } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { toolCallMiddleware } from 'stepstream/adapters';
import { hermes, qwenXml } from 'stepstream/dialects';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { WRITERS } from '../support/dialects.js';

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const CALL = WRITERS.qwenXml('add', { n: 2 }).join('');

function modelOf(replies, unified) {
  const seen = [];
  const next = (options) => ({ text: replies[seen.push(options) - 1], finishReason: { unified } });
  const model = new MockLanguageModelV3({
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

describe.each([generateText, streamText])('%o', (ask) => {
  async function run(
    replies,
    { unified = 'stop', middleware = toolCallMiddleware(qwenXml()), ...options } = {},
  ) {
    const { model, seen } = modelOf(replies, unified);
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

  test('can leave the tools to the provider', async () => {
    const { seen, ran } = await run([CALL], {
      middleware: toolCallMiddleware(qwenXml(), { nativeTools: true }),
    });
    expect([seen[0].tools.length, seen[0].prompt[0].content, ran]).toEqual([2, 'Be brief', [{ n: 2 }]]);
  });
});
