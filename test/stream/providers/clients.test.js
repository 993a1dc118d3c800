import { inspect } from 'node:util';
import { anthropic, gemini, ollama, openaiChat, openaiResponses } from 'stepstream';
import { createReActAgent } from 'stepstream/agents';
import { describe, expect, test } from 'vitest';
import { summarise } from '../../support/replies.js';
import { serve } from '../../support/server.js';
import { bodyOf } from '../../support/wire.js';

const KEY = 'hunter2hunter2';
const system = { role: 'system', content: 'Be brief' };
const user = { role: 'user', content: 'Hi' };
const REQUEST = { messages: [system, user], stop: ['\nObservation:'] };

const APIS = [
  {
    provider: 'openai-chat',
    client: openaiChat,
    url: '/chat/completions',
    headers: { authorization: `Bearer ${KEY}` },
    body: { model: 'm', messages: [system, user], stop: REQUEST.stop, stream: true },
    result: { role: 'tool', content: 'found', tool_call_id: 'c1' },
  },
  {
    provider: 'openai-responses',
    client: openaiResponses,
    url: '/responses',
    headers: { authorization: `Bearer ${KEY}` },
    body: { model: 'm', input: [system, user], stream: true },
    result: { type: 'function_call_output', call_id: 'c1', output: 'found' },
  },
  {
    provider: 'anthropic',
    client: anthropic,
    url: '/v1/messages',
    headers: { 'x-api-key': KEY, 'anthropic-version': '2023-06-01' },
    body: {
      system: 'Be brief',
      messages: [user],
      stop_sequences: REQUEST.stop,
      max_tokens: 32_000,
      stream: true,
    },
    result: { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c1', content: 'found' }] },
  },
  {
    provider: 'gemini',
    client: gemini,
    url: '/v1beta/models/m:streamGenerateContent?alt=sse',
    headers: { 'x-goog-api-key': KEY },
    body: {
      systemInstruction: { parts: [{ text: 'Be brief' }] },
      generationConfig: { stopSequences: REQUEST.stop },
    },
    result: { role: 'user', parts: [{ functionResponse: { name: 'go', response: { output: 'found' } } }] },
  },
  {
    provider: 'ollama',
    client: ollama,
    url: '/api/chat',
    headers: { authorization: `Bearer ${KEY}` },
    body: { model: 'm', messages: [system, user], options: { stop: REQUEST.stop }, stream: true },
    result: { role: 'tool', content: 'found', tool_name: 'go' },
  },
];

describe.each(APIS)('$provider', ({ provider, client, url, headers, body, result }) => {
  test('sends its request once subscribed to', async () => {
    const server = await serve((response) => response.end(bodyOf(provider, { text: ['ok'] })));
    const model = client({
      model: 'm',
      apiKey: KEY,
      baseUrl: `${server.url}/`,
      headers: { 'x-team': 'a' },
      body: { seed: 1 },
    });
    model(REQUEST);
    expect((await summarise(model(REQUEST))).text).toBe('ok');
    expect(server.requests).toMatchObject([
      { url, headers: { ...headers, 'x-team': 'a' }, body: { ...body, seed: 1 } },
    ]);
  });

  test("sends a native call's result back", async () => {
    const replies = [{ call: { name: 'go', arguments: ['{"input":"x"}'] } }, { text: ['Done'] }];
    const server = await serve((response, index) => response.end(bodyOf(provider, replies[index])));
    const model = client({ model: 'm', baseUrl: server.url });
    expect(await createReActAgent({ model, tools: { go: () => 'found' }, nativeTools: true }).ask('Go')).toBe(
      'Done',
    );
    const { messages, input, contents, tools } = server.requests[1].body;
    expect((messages ?? input ?? contents).at(-1)).toEqual(result);
    expect(JSON.stringify(tools)).toContain('"name":"go"');
  });

  test.each([401, 200])('keeps the key out of an error with status %i', async (status) => {
    const server = await serve((response) =>
      response.writeHead(status).end(`{"error":{"message":"${KEY} is wrong"}}`),
    );
    const { error } = await summarise(client({ model: 'm', apiKey: KEY, baseUrl: server.url })(REQUEST));
    expect(error.message).toContain('is wrong');
    expect(inspect(error, { depth: 9, showHidden: true })).not.toContain(KEY);
  });
});

test.each([
  [7, 'length'],
  [8, 'stop'],
])('a "completed" response of 7 tokens under a limit of %i finishes with %s', async (limit, reason) => {
  const server = await serve((response) => response.end(bodyOf('openai-responses', { text: ['ok'] })));
  const model = openaiResponses({ model: 'm', baseUrl: server.url, body: { max_output_tokens: limit } });
  expect((await summarise(model(REQUEST))).finish.reason).toBe(reason);
});

test('a refused stop parameter is left out from then on', async () => {
  const server = await serve((response, _index, { body }) => {
    if (body.stop) response.writeHead(400).end(`{"error":{"message":"Unsupported parameter: 'stop'"}}`);
    else response.end(bodyOf('openai-chat', { text: ['ok'] }));
  });
  const model = openaiChat({ model: 'm', baseUrl: server.url });
  for (const _ of [1, 2]) expect((await summarise(model(REQUEST))).text).toBe('ok');
  expect(server.requests.map(({ body }) => 'stop' in body)).toEqual([true, false, false]);
});

test.each([
  [{ model: '' }, 'name of a model'],
  [{ baseUrl: 'localhost:1' }, 'http or https'],
  [{ apiKey: `${KEY}\nx` }, 'header'],
])('%j is refused', (options, cause) => {
  expect(() => openaiChat({ model: 'm', baseUrl: 'http://127.0.0.1:1', ...options })).toThrow(cause);
});
