import * as ai6 from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import * as ai7 from 'ai7';
import { MockLanguageModelV4 } from 'ai7/test';
import { firstValueFrom } from 'rxjs';
import { fromResponse, fromStream, modelChunkStream, parseReAct, runTools } from 'stepstream';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { collect, summarise } from '../../support/replies.js';

const usage = { inputTokens: { total: 3 }, outputTokens: { total: 2 } };
const finish = (unified) => ({ type: 'finish', finishReason: { unified }, usage });
const inputSchema = z.object({ to: z.string() });
const say = (delta, providerMetadata) => [
  { type: 'text-start', id: 't' },
  { type: 'text-delta', id: 't', delta, providerMetadata },
  { type: 'text-end', id: 't', providerMetadata },
];
const call = (id, toolName, more) => [
  { type: 'tool-input-start', id, toolName, ...more },
  { type: 'tool-input-delta', id, delta: '{"to":' },
  { type: 'tool-input-delta', id, delta: '"Ann"}' },
  { type: 'tool-input-end', id },
  { type: 'tool-call', toolCallId: id, toolName, input: '{"to":"Ann"}', ...more },
];
const ofType = (events, wanted) => events.filter(({ type }) => type === wanted);

describe.each([
  [6, ai6, MockLanguageModelV3, () => [{ needsApproval: true }, {}]],
  [7, ai7, MockLanguageModelV4, () => [{}, { toolApproval: { mail: 'user-approval' } }]],
])('AI SDK %i', (_version, { streamText, stepCountIs }, Mock, approval) => {
  /** A step with no `finish` stays open. */
  const open = (steps, settings, options) => {
    const left = [...steps];
    const start = (controller) => {
      const parts = left.shift().flat();
      for (const part of parts) controller.enqueue(part);
      if (parts.at(-1).type === 'finish') controller.close();
    };
    const model = new Mock({ doStream: async () => ({ stream: new ReadableStream({ start }) }) });
    return fromStream(
      (abortSignal) => streamText({ model, prompt: 'Hi', abortSignal, ...settings }).fullStream,
      options,
    );
  };
  const run = (chunks, tools) => collect(chunks.pipe(parseReAct(), runTools(tools)));
  const mailing = [call('a', 'mail'), finish('tool-calls')];

  test.each([
    ['returns', () => 'sent', 'sent'],
    ['throws', () => Promise.reject(new Error('password')), { error: 'The tool failed' }],
    [
      'yields',
      async function* () {
        yield* ['half', 'sent'];
      },
      'sent',
    ],
  ])('a tool that %s there is a finished call, and does not run here', async (_name, execute, result) => {
    const tools = { mail: { inputSchema, execute } };
    const { events } = await collect(open([mailing], { tools }));
    expect(events.filter(({ type }) => type.endsWith('Call'))).toEqual([
      { type: 'providerCall', id: 'a', name: 'mail', input: '{"to":"Ann"}', result },
    ]);
    const mail = vi.fn();
    await run(open([mailing], { tools }), { mail });
    expect(mail).not.toHaveBeenCalled();
  });

  test('a tool with no execute runs here, once, beside one that ran there', async () => {
    const [there, mail, look] = [vi.fn(() => 'sent'), vi.fn(), vi.fn()];
    const tools = { mail: { inputSchema, execute: there }, look: { inputSchema } };
    await run(open([[call('a', 'mail'), call('b', 'look'), finish('tool-calls')]], { tools }), {
      mail,
      look,
    });
    expect([there, mail, look].map(({ mock }) => mock.calls.length)).toEqual([1, 0, 1]);
  });

  test('several steps are one reply, with the usage of all', async () => {
    const settings = { tools: { mail: { inputSchema, execute: () => 'sent' } }, stopWhen: stepCountIs(2) };
    expect(await summarise(open([mailing, [say('Sent'), finish('stop')]], settings))).toMatchObject({
      text: 'Sent',
      toolCalls: [],
      finish: { reason: 'stop', usage: { inputTokens: 6, outputTokens: 4 } },
    });
  });

  test('a call that awaits approval there does not run here', async () => {
    const [onTool, onCall] = approval();
    const mail = vi.fn();
    const tools = { mail: { inputSchema, execute: mail, ...onTool } };
    const { error } = await run(open([mailing], { tools, ...onCall }), { mail });
    expect([error?.code, mail.mock.calls]).toEqual([undefined, []]);
  });

  test('an approval for a call that has streamed already is an error', async () => {
    const [onTool, onCall] = approval();
    const tools = { mail: { inputSchema, ...onTool } };
    const { error } = await collect(open([mailing], { tools, ...onCall }, { tools }));
    expect(error.message).toContain("approval of 'mail'");
  });

  test("a provider's own tool does not run here", async () => {
    const tools = { mail: { type: 'provider', id: 'p.mail', args: {}, inputSchema } };
    const result = { type: 'tool-result', toolCallId: 'a', toolName: 'mail', result: 'sent' };
    const parts = [call('a', 'mail', { providerExecuted: true }), result, finish('stop')];
    const { events } = await collect(open([parts], { tools }, { tools }));
    expect([ofType(events, 'toolCall').length, ofType(events, 'providerCall').length]).toEqual([0, 1]);
  });

  test('given the tools, a call to one with no execute streams before the reply ends', async () => {
    const tools = { look: { inputSchema } };
    expect(await firstValueFrom(open([[call('a', 'look')]], { tools }, { tools }))).toMatchObject({
      type: 'toolCall',
      name: 'look',
    });
  });

  test("Gemini's signatures and a citation are kept", async () => {
    const signed = (thoughtSignature) => ({ google: { thoughtSignature } });
    const parts = [
      say('Hm', signed('T')),
      { type: 'source', sourceType: 'url', id: 's', url: 'https://a.test', title: 'A' },
      call('a', 'look', { providerMetadata: signed('C') }),
      finish('tool-calls'),
    ];
    const { events } = await collect(open([parts], { tools: { look: { inputSchema } } }));
    expect(ofType(events, 'opaque')).toEqual([
      { type: 'opaque', provider: 'gemini', data: { thoughtSignature: 'T' } },
    ]);
    expect(ofType(events, 'toolCall')[0].signature).toBe('C');
    expect(ofType(events, 'source')).toEqual([{ type: 'source', url: 'https://a.test', title: 'A' }]);
    expect(events.at(-1).reason).toBe('toolCall');
  });
});

test.each([
  ['fromResponse', (options) => fromResponse(new Response(''), options)],
  ['fromStream', (options) => fromStream(new Blob([]).stream(), options)],
  ['modelChunkStream', modelChunkStream],
])('%s refuses an option that it does not know', (name, open) => {
  expect(() => open({ provder: 'gemini' })).toThrow(`${name} has no option 'provder'`);
});
