import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import Anthropic from '@anthropic-ai/sdk';
import * as ai6 from 'ai';
import * as ai7 from 'ai7';
import OpenAI from 'openai';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import {
  EARLY,
  earlyStartContract,
  LATE,
  runEarly,
  testReadings,
  withoutUs,
} from '../support/early-start.js';

globalThis.AI_SDK_LOG_WARNINGS = false;

const MODELS = {
  'OpenAI Chat': (options) => createOpenAI(options).chat('m'),
  'OpenAI Responses': (options) => createOpenAI(options).responses('m'),
  Anthropic: (options) => createAnthropic(options)('m'),
};
const record = {
  define: (_name, inputSchema, execute, more) => ({ inputSchema, execute, ...more }),
  adopt: (_name, tool) => tool,
  collect: Object.fromEntries,
};

describe.each([
  ['AI SDK 6', ai6, 'experimental_context', (context) => ({ experimental_context: context })],
  ['AI SDK 7', ai7, 'context', (search) => ({ toolsContext: { search } })],
])('%s', (_, { streamText, stepCountIs, jsonSchema }, contextName, withContext) => {
  const peer = {
    ...record,
    wires: Object.keys(MODELS),
    run({ wire, url, fetch, tools, signal, options }) {
      const model = MODELS[wire]({ baseURL: url, apiKey: 'none', fetch });
      return streamText({
        model,
        tools,
        prompt: 'Go',
        stopWhen: stepCountIs(2),
        abortSignal: signal,
        ...options,
      }).text;
    },
  };
  earlyStartContract(peer);

  const readings = {
    'the context': (options) => options[contextName].user,
    'the context in a timer': (options) =>
      new Promise((resolve) => setTimeout(() => resolve(options[contextName].user))),
    'the messages': ({ messages }) => messages.length,
    'the names of its options': (options) => Object.keys(options),
    'whether it has a signal': (options) => 'abortSignal' in options,
  };
  testReadings(peer, withContext({ user: 'Ann' }), readings);

  const HIDING = [
    [
      'a wrapper',
      (run) =>
        (...params) =>
          run(...params),
      true,
    ],
    [
      'a wrapper',
      (run) =>
        (...params) =>
          run(...params),
      false,
    ],
    [
      'a default value',
      (run) =>
        (args, options = {}) =>
          run(args, options),
      false,
    ],
    [
      'a rest parameter',
      (run) =>
        (args, ...rest) =>
          run(args, ...rest),
      false,
    ],
  ];
  test.each(HIDING)(
    'a tool that reads its options behind %s gets the real ones (%#)',
    async (_, hide, argumentsOnly) => {
      vi.spyOn(console, 'warn').mockImplementation(() => {});
      onTestFinished(() => void vi.restoreAllMocks());
      const search = hide(async (_args, options) => ({
        saw: await Promise.all(Object.values(readings).map((read) => read(options))),
      }));
      const setting = { tools: { search }, options: withContext({ user: 'Ann' }) };
      const alone = await runEarly(peer, { ...setting, start: withoutUs });
      const early = await runEarly(peer, { ...setting, early: { argumentsOnly } });
      expect(alone.told).toContain('Ann');
      expect([early.told, early.log]).toEqual([alone.told, LATE]);
    },
  );

  test.each(['onInputStart', 'onInputDelta', 'onInputAvailable'])('%s comes before execute', async (hook) => {
    const log = [];
    await runEarly(peer, {
      tools: { search: { execute: (_args) => 'Found', [hook]: () => void log.push(hook) } },
      log,
    });
    expect(log.indexOf('search')).toBeGreaterThan(log.lastIndexOf(hook));
    expect(log).toContain(hook);
  });

  test.each([true, () => true])('a tool whose needsApproval is %s does not run', async (needsApproval) => {
    const { log } = await runEarly(peer, {
      tools: { search: { execute: (_args) => 'Found', needsApproval } },
    });
    expect(log).toEqual(['reply ends']);
  });

  test('a tool that is not active does not run', async () => {
    const { log } = await runEarly(peer, {
      tools: { search: (_args) => 'Found' },
      options: { activeTools: ['other'] },
    });
    expect(log).toEqual(['reply ends']);
  });

  test.each([
    [
      'defaults and transforms',
      z.object({ query: z.string().toUpperCase(), limit: z.number().default(3) }),
      EARLY,
    ],
    ['jsonSchema()', jsonSchema({ type: 'object' }), EARLY],
    [
      'a value that cannot be compared',
      z.object({ query: z.string().transform((text) => new RegExp(text)) }),
      LATE,
    ],
  ])("the tool gets the framework's arguments: %s", async (_, schema, runs) => {
    const execute = vi.fn((_args) => 'Found');
    await runEarly(peer, { tools: { search: { schema, execute } }, start: withoutUs });
    const { log } = await runEarly(peer, { tools: { search: { schema, execute } } });
    expect(execute.mock.calls[1][0]).toEqual(execute.mock.calls[0][0]);
    expect(log).toEqual(runs);
  });

  test("a generator's progress all arrives, in order", async () => {
    const seen = [];
    async function* search(_args) {
      yield* ['Looking', 'Reading', 'Found'];
    }
    const transform = (part, controller) => {
      if (part.preliminary) seen.push(part.output);
      controller.enqueue(part);
    };
    const options = { experimental_transform: () => new TransformStream({ transform }) };
    const { told } = await runEarly(peer, { tools: { search }, options });
    expect(seen).toEqual(['Looking', 'Reading', 'Found']);
    expect(told).toContain('Found');
  });
});

/** A plain loop's way with one call. */
async function resultOf({ inputSchema, execute }, input, toolCallId) {
  try {
    return JSON.stringify(await execute(inputSchema.parse(input), { toolCallId }));
  } catch (error) {
    return error.message;
  }
}

describe('a plain loop on `openai`', () => {
  async function run({ url, fetch, tools, signal }) {
    const client = new OpenAI({ baseURL: url, apiKey: 'none', fetch });
    for (const messages = []; ;) {
      const reply = await client.chat.completions.stream({ model: 'm', messages }, { signal }).finalMessage();
      if (!reply.tool_calls?.length) return reply.content;
      for (const { id, function: call } of reply.tool_calls)
        messages.push({
          role: 'tool',
          content: await resultOf(tools[call.name], JSON.parse(call.arguments), id),
        });
    }
  }
  earlyStartContract({ ...record, wires: ['OpenAI Chat'], run });
});

test('a plain loop on the Anthropic SDK', async () => {
  async function run({ url, fetch, tools }) {
    const client = new Anthropic({ baseURL: url, apiKey: 'none', fetch });
    const { content } = await client.messages
      .stream({ model: 'm', max_tokens: 9, messages: [] })
      .finalMessage();
    return resultOf(tools[content[0].name], content[0].input, content[0].id);
  }
  const { answer, log } = await runEarly(
    { ...record, run },
    { wire: 'Anthropic', tools: { search: (_args) => 'Found' } },
  );
  expect(answer).toBe('"Found"');
  expect(log).toEqual(EARLY);
});
