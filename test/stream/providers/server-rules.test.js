import { defineTool } from 'stepstream';
import { compact, createAgent } from 'stepstream/agents';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { answerIn, backend, framesOf } from '../../support/chats.js';
import { user } from '../../support/providers.js';
import { callOf, holds, refusal, standIn } from '../../support/stand-in.js';
import { chatDelta, chatEnd, data } from '../../support/wire.js';

const tools = [defineTool({ name: 'go', description: '', execute: () => 'Oslo' })];
const output = z.object({ city: z.string() });
const city = (name) => ({ text: [JSON.stringify({ city: name })] });
const schemaIn = (body) => body.response_format ?? body.text?.format ?? body.output_config ?? body.format;

describe('a typed answer', () => {
  test.each(['openai-chat', 'openai-responses', 'anthropic', 'ollama'])(
    'leaves a self-hosted model free to call tools, through %s',
    async (provider) => {
      const rule = (body) =>
        schemaIn(body) ? city('Made up') : holds(body, 'Oslo') ? city('Oslo') : callOf('go');
      const { model, bodies } = await standIn(provider, rule, { model: 'gpt-4o' });
      expect(await createAgent({ model, tools, output }).ask('Where?')).toEqual({ city: 'Oslo' });
      expect(holds(bodies[0], 'city')).toBe(true);
      expect(await createAgent({ model, output }).ask('Where?')).toEqual({ city: 'Made up' });
    },
  );

  test.each([
    ['openai-chat', 'https://api.openai.com/v1'],
    ['openai-responses', 'https://api.openai.com/v1'],
    ['openai-chat', 'https://acme.openai.azure.com/openai/v1'],
    ['anthropic', 'https://api.anthropic.com'],
  ])('has its schema sent beside tools through %s to %s', async (provider, baseUrl) => {
    const { model } = await standIn(provider, (body) => city(schemaIn(body) ? 'Held' : 'Free'), { baseUrl });
    expect(await createAgent({ model, tools, output }).ask('Where?')).toEqual({ city: 'Held' });
  });

  test.each([
    ['This model does not support response format `json_schema`.', [400, 200, 200]],
    ['This response_format type is unavailable now', [400, 200, 200]],
    ["Invalid schema for response_format 'answer': 'format' is not permitted.", [400, 200, 400, 200]],
    ['Response format is not supported', [400, 200, 400, 200]],
    ['Schema is too complex for compilation.', [400, 200, 400, 200]],
  ])('is asked for without its schema after "%s"', async (message, expected) => {
    const { model, statuses } = await standIn('openai-chat', (body) =>
      schemaIn(body) ? refusal(message) : city('Oslo'),
    );
    for (const _ of [1, 2])
      expect(await createAgent({ model, output }).ask('Where?')).toEqual({ city: 'Oslo' });
    expect(statuses).toEqual(expected);
  });
});

test.each([
  ['deepseek-v4-pro', [200, 200, 200]],
  ['production', [200, 400, 200, 200]],
])("a chat's later turns have DeepSeek's reasoning_content, for %s", async (name, expected) => {
  const rule = ({ messages }) =>
    messages.some((message) => message.role === 'assistant' && !('reasoning_content' in message))
      ? refusal('The `reasoning_content` in the thinking mode must be passed back to the API.')
      : { reasoning: 'Hm', text: ['Done'] };
  const { model, statuses } = await standIn('openai-chat', rule, { model: name });
  const server = backend({ model });
  for (const id of ['One', 'Two', 'Three']) expect(answerIn(await framesOf(server.say(id)))).toBe('Done');
  expect(statuses).toEqual(expected);
});

describe('Gemini', () => {
  const VERTEX = 'https://aiplatform.googleapis.com/v1/projects/p/locations/global';
  const API = 'https://generativelanguage.googleapis.com';
  const part = { functionCall: { id: 'call-1', name: 'go', args: {} }, thoughtSignature: 'sig' };
  const calling = [data({ candidates: [{ content: { parts: [part] }, finishReason: 'STOP' }] })];

  test.each([
    [API, true],
    [VERTEX, undefined],
  ])('at %s takes its own tools beside ours', async (baseUrl, flag) => {
    const rule = ({ toolConfig }) =>
      toolConfig?.includeServerSideToolInvocations !== flag &&
      refusal('Wrong include_server_side_tool_invocations');
    const { model } = await standIn('gemini', rule, {
      model: 'gemini-3-pro',
      baseUrl,
      body: { tools: [{ googleSearch: {} }] },
    });
    expect(await createAgent({ model, tools }).ask('Hi')).toBe('Done');
  });

  test.each([
    [API, 2],
    [VERTEX, 0],
  ])("at %s gets a call's id %i times", async (baseUrl, count) => {
    const rule = ({ contents }) =>
      contents.length === 1
        ? calling
        : JSON.stringify(contents).split('"id"').length - 1 !== count && refusal('Wrong ids');
    const { model } = await standIn('gemini', rule, { model: 'gemini-3-pro', baseUrl });
    expect(await createAgent({ model, tools }).ask('Hi')).toBe('Done');
  });

  test.each([
    ['gemini-3-pro', 0],
    ['production', 1],
  ])(
    'through openaiChat as %s gets a placeholder for a signature that no longer holds',
    async (name, refusals) => {
      const signaturesIn = ({ messages }) =>
        messages.flatMap(({ tool_calls: calls }) =>
          calls ? [calls[0].extra_content?.google.thought_signature] : [],
        );
      const rule = (body) => {
        const signatures = signaturesIn(body);
        if (signatures.includes(undefined))
          return refusal('Function call is missing a thought_signature in functionCall parts.');
        const id = `c${signatures.length}`;
        const call = {
          index: 0,
          id,
          function: { name: 'go', arguments: `{"input":"${id}"}` },
          extra_content: { google: { thought_signature: id } },
        };
        return signatures.length < 2 && [chatDelta({ tool_calls: [call] }), chatEnd('tool_calls')];
      };
      const { model, bodies } = await standIn('openai-chat', rule, { model: name });
      const beforeStep = ({ iteration }) => ({ instructions: `Step ${iteration}` });
      expect(await createAgent({ model, tools, beforeStep }).ask('Hi')).toBe('Done');
      expect([bodies.length, signaturesIn(bodies.at(-1))]).toEqual([
        3 + refusals,
        ['skip_thought_signature_validator', 'c1'],
      ]);
    },
  );
});

test.each([
  'Range of input length should be [1, 30720]',
  'Input length 9000 exceeds the maximum allowed input length of 8000 tokens.',
  'The number of tokens to keep from the initial prompt is greater than the context length',
  'invalid params, context window exceeds limit',
  'Prompt exceeds max length',
  'litellm.ContextWindowExceededError: Context Window exceeded for given call.',
  'prompt token count of 9000 exceeds the limit of 8000',
  'Prompt has 9000 tokens, but the configured context size is 8000 tokens',
])('compact recovers from "%s"', async (message) => {
  const { model, statuses } = await standIn(
    'openai-chat',
    (body) => body.messages.length > 5 && refusal(message),
  );
  const history = Array.from({ length: 4 }, (_, index) => [
    { role: 'user', content: `Question ${index}` },
    { role: 'assistant', content: 'word '.repeat(50) },
  ]);
  expect(
    await createAgent({ model, beforeStep: compact({ maxTokens: 100_000 }) }).ask([...history.flat(), user]),
  ).toBe('Done');
  expect(statuses).toEqual([400, 200, 200]);
});
