import { inspect } from 'node:util';
import { defineTool, toOpenAITools } from 'stepstream';
import { createAgent, createReflexionAgent, modelValidator } from 'stepstream/agents';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { failure, mockClient, sent, user } from '../../support/providers.js';
import { collect } from '../../support/replies.js';
import { answer, ran } from '../../support/steps.js';
import { bodyOf, named, PROVIDERS } from '../../support/wire.js';

const stalled = (text, init) =>
  new Response(new ReadableStream({ start: (controller) => controller.enqueue(Buffer.from(text)) }), init);

describe('tool schemas', () => {
  const parametersOf = (fields) =>
    toOpenAITools([defineTool({ name: 'go', description: '', execute() {}, ...fields })])[0].function
      .parameters;

  test('are 2020-12, and an object has properties', () => {
    const tuple = { type: 'array', prefixItems: [{ type: 'string' }] };
    expect(parametersOf({ schema: z.object({ pair: z.tuple([z.string()]) }) }).properties.pair).toMatchObject(
      tuple,
    );
    const draft7 = {
      $schema: 'draft-07',
      type: 'object',
      properties: { items: { $ref: '#/definitions/a' } },
      definitions: { a: { type: 'array', items: [{ type: 'string' }] } },
    };
    expect(parametersOf({ parameters: draft7 })).toEqual({
      type: 'object',
      properties: { items: { $ref: '#/$defs/a' } },
      $defs: { a: tuple },
    });
    expect(parametersOf({ parameters: { type: 'object' } })).toEqual({ type: 'object', properties: {} });
  });

  test('keep their references when they are wrapped', () => {
    const parameters = {
      type: 'array',
      items: { anyOf: [{ $ref: '#' }, { $ref: '#/$defs/leaf' }] },
      $defs: { leaf: { not: { $ref: '#/items' } } },
    };
    expect(parametersOf({ parameters })).toMatchObject({
      properties: { input: { items: { anyOf: [{ $ref: '#/properties/input' }, { $ref: '#/$defs/leaf' }] } } },
      $defs: { leaf: { not: { $ref: '#/properties/input/items' } } },
    });
  });
});

test.each(PROVIDERS)('%s gets legal tool names, and the agent the real ones', async (provider) => {
  const tools = Object.fromEntries(
    ['web search', 'web_search', '搜索', '天气'].map((name) => [name, () => name]),
  );
  const names = JSON.stringify((await sent(provider, { tools: toOpenAITools(tools) })).body).match(
    /(?<="name":")[^"]+/g,
  );
  expect(new Set(names.filter((name) => /^[a-z_]\w{0,63}$/i.test(name))).size).toBe(4);

  const { model, bodies } = mockClient(provider, [
    bodyOf(provider, { call: { name: names[3], arguments: ['{}'] } }),
  ]);
  expect((await ran(createAgent({ model, tools }))).end.state.toolHistory).toMatchObject([
    { action: '天气', observation: '天气' },
  ]);
  expect(JSON.stringify(bodies[1])).not.toMatch(/name":"天气/);
});

describe('images', () => {
  const url = 'data:image/png;base64,QUJD';
  const parts = [
    { type: 'text', text: 'See' },
    { type: 'image', url },
  ];
  const toolCall = { id: 'call_1_1', name: 'go', arguments: '{}' };
  const messages = [
    { role: 'user', content: 'See', parts },
    { role: 'assistant', content: '', toolCall },
    { role: 'tool', content: 'See', parts, toolCall },
  ];
  const chat = { type: 'image_url', image_url: { url } };
  const responses = [
    { type: 'input_text', text: 'See' },
    { type: 'input_image', image_url: url },
  ];
  const blocks = [
    parts[0],
    { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'QUJD' } },
  ];
  const inline = { inlineData: { mimeType: 'image/png', data: 'QUJD' } };

  test.each([
    [
      'openai-chat',
      {
        messages: [
          { content: [parts[0], chat] },
          {},
          { role: 'tool', content: 'See' },
          { role: 'user', content: [{}, chat] },
        ],
      },
    ],
    ['openai-responses', { input: [{ content: responses }, {}, { output: responses }] }],
    ['anthropic', { messages: [{ content: blocks }, {}, { content: [{ content: blocks }] }] }],
    [
      'gemini',
      {
        contents: [
          { parts: [{ text: 'See' }, inline] },
          {},
          { parts: [{ functionResponse: { parts: [inline] } }] },
        ],
      },
    ],
    ['ollama', { messages: [{ images: ['QUJD'] }, {}, { images: ['QUJD'] }] }],
  ])("go to %s in a user's message and in a result", async (provider, body) => {
    expect((await sent(provider, { messages })).body).toMatchObject(body);
  });

  test('on the web go by their URL, which Ollama cannot take', async () => {
    const request = { messages: [{ ...user, parts: [{ type: 'image', url: 'https://example.org/a.png' }] }] };
    expect((await sent('gemini', request)).body.contents[0].parts[1]).toEqual({
      fileData: { mimeType: 'image/png', fileUri: 'https://example.org/a.png' },
    });
    expect((await sent('anthropic', request)).body.messages[0].content[1].source.type).toBe('url');
    expect((await sent('ollama', request)).error.message).toContain('data: URL');
  });
});

describe('an output schema', () => {
  const output = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] };
  const schema = { ...output, additionalProperties: false };

  test.each([
    [
      'openai-chat',
      { response_format: { type: 'json_schema', json_schema: { name: 'answer', schema, strict: true } } },
    ],
    ['openai-responses', { text: { format: { type: 'json_schema', name: 'answer', schema, strict: true } } }],
    ['anthropic', { output_config: { format: { type: 'json_schema', schema } } }],
    ['gemini', { generationConfig: { responseMimeType: 'application/json', responseJsonSchema: output } }],
    ['ollama', { format: output }],
  ])('goes where %s wants it', async (provider, body) => {
    expect((await sent(provider, { output })).body).toMatchObject(body);
  });

  test('with an optional field is not strict', async () => {
    expect(
      (await sent('openai-chat', { output: { ...output, required: [] } })).body.response_format.json_schema
        .strict,
    ).toBe(false);
  });
});

test('Anthropic is sent no empty turn', async () => {
  expect(
    (await sent('anthropic', { messages: [user, { role: 'assistant', content: ' ' }, user] })).body.messages,
  ).toEqual([
    {
      role: 'user',
      content: [
        { type: 'text', text: 'Hi' },
        { type: 'text', text: 'Hi' },
      ],
    },
  ]);
});

test.each([
  [{ body: { thinking: { type: 'enabled', budget_tokens: 10_000 } } }, 42_000],
  [{ model: 'claude-sonnet-5' }, 32_000],
  [{ model: 'claude-3-haiku-20240307' }, 4096],
  [{ body: { thinking: { type: 'adaptive' }, max_tokens: 9 } }, 9],
])('with %j, max_tokens is %i', async (options, limit) => {
  expect((await sent('anthropic', {}, options)).body.max_tokens).toBe(limit);
});

test.each(['/v1/projects/p/locations/l/publishers/google', '/v1/projects/p/locations/l/'])(
  'the Vertex base %s keeps its version',
  async (path) => {
    const { url } = await sent('gemini', {}, { baseUrl: `http://127.0.0.1:1${path}` });
    expect(new URL(url).pathname).toBe(
      '/v1/projects/p/locations/l/publishers/google/models/m:streamGenerateContent',
    );
  },
);

describe('errors', () => {
  test.each([
    ['a 400 that says to', () => failure(400, 'Odd', { 'x-should-retry': 'true' }), 2],
    ['a 500 that says not to', () => failure(500, 'Odd', { 'x-should-retry': 'false' }), 1],
    ['a 401 whose body stalls', () => stalled('{', { status: 401 }), 1],
  ])('the attempts after %s', async (_name, reply, attempts) => {
    const { bodies, error } = await sent('openai-chat', {}, { firstByteTimeout: 30 }, [reply()]);
    expect([bodies.length, error?.code]).toEqual([attempts, attempts === 1 ? 'http_error' : undefined]);
  });

  test.each([
    ['0', 1000],
    ['250', 250],
  ])('retry-after-ms: %s beside retry-after: 1', async (ms, wait) => {
    const reply = failure(429, 'Busy', { 'retry-after-ms': ms, 'retry-after': '1' });
    expect((await sent('openai-chat', {}, { maxRetries: 0 }, [reply])).error.retryAfter).toBe(wait);
  });

  test.each([
    ['merely holds the word', [failure(400, 'The text "stop it" was flagged')]],
    ['did not help', [failure(400, "Unsupported parameter: 'stop'"), failure(400, 'Too long')]],
  ])('a refusal that %s leaves stop sequences on', async (_name, replies) => {
    const { model, bodies } = mockClient('openai-chat', replies);
    const ask = () => collect(model({ messages: [user], stop: ['x'] }));
    expect((await ask()).error.status).toBe(400);
    await ask();
    expect(bodies.at(-1).stop).toEqual(['x']);
  });

  test("keep the provider's code, the request's id and a router's cause", async () => {
    const error = {
      code: 'too_long',
      message: 'Provider returned error',
      metadata: { provider_name: 'Up', raw: '{"error":{"message":"No room"}}' },
    };
    const headers = { 'x-request-id': 'req_1' };
    for (const reply of [
      failure(400, error, headers),
      new Response(`data: ${JSON.stringify({ error })}\n\n`, { headers }),
    ]) {
      expect((await sent('openai-chat', {}, {}, [reply])).error).toMatchObject({
        providerCode: 'too_long',
        requestId: 'req_1',
        message: expect.stringContaining('(Up: No room)'),
      });
    }
  });

  const apiKey = 'ab12cd34+ef56/gh78=ij90';

  test.each([
    ['after Bearer', `Bad header Bearer ${apiKey}`],
    ['URL-encoded', `Bad ${encodeURIComponent(apiKey)}`],
    ['across the cut of an excerpt', `${'x '.repeat(143)}${apiKey}`],
    ['across the cut of a message', JSON.stringify({ error: `${'x '.repeat(988)}${apiKey}` })],
  ])('hold no part of a key %s', async (_name, text) => {
    for (const status of [401, 200]) {
      const { error } = await sent('openai-chat', {}, { apiKey }, [new Response(text, { status })]);
      expect(inspect(error, { showHidden: true })).not.toMatch(/ab12|ef56|ij90/);
    }
  });
});

describe('usage', () => {
  const opening = named({
    type: 'message_start',
    message: { usage: { input_tokens: 50, output_tokens: 1 } },
  });
  const known = { usage: { inputTokens: 50, outputTokens: 1 }, usageIncomplete: true };

  test("counts a validator's and a judge's requests", async () => {
    const reply = (text) => bodyOf('anthropic', { text: [text] });
    const { model } = mockClient(
      'anthropic',
      ['Action: go\nAction Input: x', 'YES', answer('4'), 'YES'].map(reply),
    );
    const agent = createReflexionAgent({
      model,
      tools: { go: () => '' },
      guards: { validate: modelValidator(model) },
    });
    const { usage, usageIncomplete } = (await ran(agent)).end.state;
    expect([usage, usageIncomplete]).toEqual([{ inputTokens: 44, outputTokens: 28 }, undefined]);
  });

  test('survives an error', async () => {
    const { model } = mockClient('anthropic', [
      [opening, named({ type: 'error', error: { message: 'Busy' } })],
    ]);
    expect((await collect(createAgent({ model }).run('Go'))).error.state).toMatchObject(known);
  });

  test('survives a deadline', async () => {
    const { model } = mockClient('anthropic', [stalled(opening)]);
    expect((await ran(createAgent({ model, deadline: 300 }))).end.state).toMatchObject(known);
  });

  test('survives an early close', async () => {
    const body = bodyOf('anthropic', { call: { name: 'go', arguments: ['{"n":1}'] } });
    const { model } = mockClient('anthropic', [stalled(body.split('event: message_delta')[0])]);
    const { state } = (
      await ran(createAgent({ model, tools: { go: () => '' }, maxActions: 1, until: 'action' }))
    ).end;
    expect(state).toMatchObject({ usage: { inputTokens: 22, outputTokens: 8 }, usageIncomplete: true });
  });
});

test('a wrapped schema keeps its reference to itself', () => {
  const parameters = { type: 'array', items: { $ref: '#' } };
  const [tool] = toOpenAITools([defineTool({ name: 'go', description: '', parameters, execute() {} })]);
  expect(tool.function.parameters.properties.input.items).toEqual({ $ref: '#/properties/input' });
});

test("Gemini gets a result's web image beside the result, and not in it", async () => {
  const toolCall = { id: 'a', name: 'go', arguments: '{}' };
  const parts = [{ type: 'image', url: 'https://images.test/a.png' }];
  const messages = [
    user,
    { role: 'assistant', content: '', toolCall },
    { role: 'tool', content: 'ok', toolCall, parts },
  ];
  const [result, image] = (await sent('gemini', { messages })).body.contents.at(-1).parts;
  expect([result.functionResponse.parts, image.fileData.fileUri]).toEqual([undefined, parts[0].url]);
});

test('a refusal that used all its tokens is still a refusal', async () => {
  const response = {
    incomplete_details: { reason: 'content_filter' },
    usage: { input_tokens: 1, output_tokens: 9 },
  };
  const replies = [new Response(named({ type: 'response.incomplete', response }))];
  expect(
    (await sent('openai-responses', {}, { body: { max_output_tokens: 9 } }, replies)).finish.reason,
  ).toBe('filtered');
});

test('a reply may outlast idleTimeout while it keeps coming', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const frames = bodyOf('openai-chat', { text: Array(9).fill('a') }).split(/(?<=\n\n)/);
  async function* slowly() {
    for (const frame of frames)
      yield await new Promise((resolve) => setTimeout(resolve, 600, Buffer.from(frame)));
  }
  const reply = sent('openai-chat', {}, { idleTimeout: 1000 }, [new Response(ReadableStream.from(slowly()))]);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(await reply).toMatchObject({ text: 'aaaaaaaaa', error: undefined });
});
