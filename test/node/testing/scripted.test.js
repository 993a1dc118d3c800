import { createOpenAI } from '@ai-sdk/openai';
import { jsonSchema, stepCountIs, streamText } from 'ai';
import OpenAI from 'openai';
import { defineTool, openaiResponses } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { expect, test } from 'vitest';
import { summarise } from '../../support/replies.js';
import { serveScript } from '../../support/server.js';

test('the official client reads the scripted server', async () => {
  const { url } = await serveScript([
    { text: 'Hi 水獭 🦦', toolCalls: [{ name: 'go', arguments: '{"a": 1}' }] },
  ]);
  const stream = new OpenAI({ baseURL: url, apiKey: 'test' }).chat.completions.stream({
    model: 'm',
    messages: [{ role: 'user', content: [{ type: 'text', text: 'Hi' }] }],
  });
  expect((await stream.finalChatCompletion()).choices[0]).toMatchObject({
    finish_reason: 'tool_calls',
    message: { content: 'Hi 水獭 🦦', tool_calls: [{ function: { name: 'go', arguments: '{"a": 1}' } }] },
  });
});

test('the official client reads its Responses API', async () => {
  const toolCalls = ['{"a": 1}', '{}'].map((json) => ({ name: 'go', arguments: json }));
  const { url, requests } = await serveScript([
    { reasoning: 'Well, then', text: 'Hi 水獭 🦦', toolCalls },
    { text: 'Cut', finish: 'length' },
  ]);
  const client = new OpenAI({ baseURL: url, apiKey: 'test' });
  const stream = client.responses.stream({ model: 'm', instructions: 'Be brief', input: 'Hello' });
  const snapshots = [];
  stream.on('response.output_text.delta', ({ snapshot }) => snapshots.push(snapshot));
  expect((await stream.finalResponse()).output).toMatchObject([
    { type: 'reasoning', summary: [{ text: 'Well, then' }] },
    { type: 'message', content: [{ text: 'Hi 水獭 🦦' }] },
    ...toolCalls,
  ]);
  expect([snapshots[0], snapshots.at(-1)]).toEqual(['Hi', 'Hi 水獭 🦦']);
  expect(requests[0].messages).toEqual([
    { role: 'system', content: 'Be brief' },
    { role: 'user', content: 'Hello' },
  ]);
  expect(await client.responses.stream({ model: 'm', input: [] }).finalResponse()).toMatchObject({
    status: 'incomplete',
    incomplete_details: { reason: 'max_output_tokens' },
  });
});

test('the AI SDK runs its tool loop on the Responses API', async () => {
  const { url } = await serveScript(({ messages }, index) =>
    index ? messages.at(-1).content : { reasoning: 'Hm', toolCalls: [{ name: 'go', arguments: '{"a": 1}' }] },
  );
  const result = streamText({
    model: createOpenAI({ baseURL: url, apiKey: 'test' })('gpt-5'),
    prompt: 'Go',
    tools: { go: { inputSchema: jsonSchema({ type: 'object' }), execute: ({ a }) => `Got ${a}` } },
    stopWhen: stepCountIs(2),
  });
  expect([await result.text, await result.finishReason]).toEqual(['Got 1', 'stop']);
});

test('a script is shown a Responses request as messages', async () => {
  const { url, requests } = await serveScript(({ messages }) =>
    messages.at(-1).role === 'tool'
      ? `It is ${messages.at(-1).content}`
      : { toolCalls: [{ name: 'go', arguments: '{}' }] },
  );
  const tools = [defineTool({ name: 'go', description: 'Goes', execute: () => 'gone' })];
  expect(await createAgent({ model: openaiResponses({ model: 'm', baseUrl: url }), tools }).ask('Go')).toBe(
    'It is gone',
  );
  expect(requests[1]).toMatchObject({
    messages: [
      { role: 'system' },
      { content: 'Go' },
      { toolCalls: [{ name: 'go' }] },
      { toolCall: { name: 'go' } },
    ],
    tools: [{ function: { name: 'go', description: 'Goes' } }],
  });
});

test.each([
  [false, 'one t'],
  [true, 'one two three'],
])('with ignoreStop %s, a stop sequence leaves %j', async (ignoreStop, text) => {
  const model = scriptedModel(['one two three'], { ignoreStop });
  expect((await summarise(model({ messages: [], stop: ['wo th'] }))).text).toBe(text);
});

test('a script that has run out says so', async () => {
  expect((await summarise(scriptedModel([])({ messages: [] }))).error.message).toContain(
    'no reply for request 1',
  );
});
