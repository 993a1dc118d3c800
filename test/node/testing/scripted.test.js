import OpenAI from 'openai';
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
    messages: [],
  });
  expect((await stream.finalChatCompletion()).choices[0]).toMatchObject({
    finish_reason: 'tool_calls',
    message: { content: 'Hi 水獭 🦦', tool_calls: [{ function: { name: 'go', arguments: '{"a": 1}' } }] },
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
