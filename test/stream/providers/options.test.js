import { defineTool } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { failure, mockClient, sent, toolOf, user } from '../../support/providers.js';
import { collect } from '../../support/replies.js';
import { bodyOf, chatText, data, named, PROVIDERS } from '../../support/wire.js';

const tools = [toolOf('go')];
const toolCall = { id: 'a', name: 'go', arguments: '{}' };
const afterCall = [
  user,
  { role: 'assistant', content: '', toolCalls: [toolCall] },
  { role: 'tool', content: 'ok', toolCall },
];
const VERTEX = { baseUrl: 'http://127.0.0.1:1/v1/projects/p/locations/l' };

test.each(PROVIDERS)('%s refuses an option that it does not know', (provider) => {
  expect(() => mockClient(provider, [], { temperature: 0 })).toThrow("has no option 'temperature'");
  expect(() => mockClient(provider, [], { cache: { ttl: '1h' } })).toThrow('cache must be true or false');
  expect(() => mockClient(provider, [], { body: '{}' })).toThrow('body must be an object');
});

describe('body', () => {
  const messages = [{ role: 'system', content: 'Own' }, user];

  test.each(PROVIDERS)("adds its tools to the request's, for %s", async (provider) => {
    const { body } = await sent(provider, { tools }, { body: { tools: [{ type: 'search' }] } });
    expect([JSON.stringify(body.tools[0]), body.tools[1]]).toEqual([
      expect.stringContaining('"go"'),
      { type: 'search' },
    ]);
  });

  test.each([
    ['anthropic', { system: 'More' }, { system: 'More\n\nOwn' }],
    [
      'anthropic',
      { system: [{ type: 'text', text: 'More' }] },
      { system: [{ text: 'More' }, { text: 'Own' }] },
    ],
    [
      'gemini',
      { systemInstruction: { parts: [{ text: 'More' }] } },
      { systemInstruction: { parts: [{ text: 'More' }, { text: 'Own' }] } },
    ],
  ])('adds to the instructions, for %s', async (provider, body, merged) => {
    expect((await sent(provider, { messages }, { body })).body).toMatchObject(merged);
  });
});

describe.each([
  ['openai-chat', 'auto', 'none', 'required', { type: 'function', function: { name: 'go' } }],
  ['openai-responses', 'auto', 'none', 'required', { type: 'function', name: 'go' }],
  ['anthropic', { type: 'auto' }, { type: 'none' }, { type: 'any' }, { type: 'tool', name: 'go' }],
  [
    'gemini',
    { mode: 'AUTO' },
    { mode: 'NONE' },
    { mode: 'ANY' },
    { mode: 'ANY', allowedFunctionNames: ['go'] },
  ],
])('the choice of tool for %s', (provider, auto, none, required, one) => {
  const choiceIn = async (request, options) => {
    const { body } = await sent(provider, { tools, ...request }, options);
    return body.tool_choice ?? body.toolConfig?.functionCallingConfig;
  };

  test("is the request's", async () => {
    const choices = [undefined, 'auto', 'none', 'required', { name: 'go' }];
    expect(await Promise.all(choices.map((toolChoice) => choiceIn({ toolChoice })))).toEqual([
      undefined,
      auto,
      none,
      required,
      one,
    ]);
  });

  test.each([[required], [one]])('is forced by %j in body only until a tool has answered', async (forced) => {
    const body =
      provider === 'gemini' ? { toolConfig: { functionCallingConfig: forced } } : { tool_choice: forced };
    expect(await choiceIn({}, { body })).toEqual(forced);
    expect(await choiceIn({ messages: afterCall }, { body })).toEqual(auto);
    expect(await choiceIn({ tools: undefined }, { body })).toBeUndefined();
  });
});

test('Ollama is offered only what may be chosen, and a wrong choice is refused', async () => {
  const ask = (toolChoice) => sent('ollama', { tools: [toolOf('a'), ...tools], toolChoice });
  expect([(await ask('none')).body.tools, (await ask({ name: 'go' })).body.tools]).toEqual([
    undefined,
    tools,
  ]);
  expect((await ask('any')).error.message).toContain('toolChoice must be');
});

describe.each([
  [
    'anthropic',
    'cache',
    '"cache_control":{"type":"ephemeral"},"stream"',
    'cache_control: Extra inputs are not permitted',
  ],
  ['openai-chat', 'cache', '"prompt_cache_key":"k"', "property 'prompt_cache_key' is unsupported"],
  ['openai-responses', 'cache', '"prompt_cache_key":"k"', 'Unknown parameter'],
  [
    'anthropic',
    'streamArguments',
    '"eager_input_streaming":true',
    'tools.0.eager_input_streaming: not permitted',
  ],
  [
    'gemini',
    'streamArguments',
    '"streamFunctionCallArguments":true',
    'Request contains an invalid argument.',
    VERTEX,
  ],
])('for %s, %s', (provider, option, field, refusal, options) => {
  const request = { messages: [user], tools, cache: { key: 'k' } };
  const has = (body) => JSON.stringify(body).includes(field);

  test('is asked for, unless it is off', async () => {
    expect(has((await sent(provider, request, options)).body)).toBe(true);
    expect(has((await sent(provider, request, { ...options, [option]: false })).body)).toBe(false);
    expect(has((await sent(provider, {}, options)).body)).toBe(false);
  });

  test('is left out once a server has refused it', async () => {
    const { model, bodies } = mockClient(provider, [failure(400, refusal)], options);
    for (const _ of [1, 2]) expect((await collect(model(request))).error).toBeUndefined();
    expect(bodies.map(has)).toEqual([true, false, false]);
  });
});

test('only Vertex is asked to stream arguments', async () => {
  expect((await sent('gemini', { tools })).body.toolConfig).toBeUndefined();
});

describe('schemas', () => {
  const shape = (kind, more) => z.object({ kind: z.literal(kind), ...more });
  const union = z.toJSONSchema(z.discriminatedUnion('kind', [shape('a', { n: z.number() }), shape('b')]));
  const outputOf = (schema) => ({ output: z.toJSONSchema(schema) });

  test.each([
    ['oneOf', union, ['kind']],
    ['anyOf', { anyOf: union.oneOf }, ['kind']],
    ['allOf', { allOf: union.oneOf }, ['kind', 'n']],
  ])("%s at a tool's root becomes one object", async (keyword, parameters, required) => {
    const { input_schema: schema } = (await sent('anthropic', { tools: [toolOf('go', parameters)] })).body
      .tools[0];
    expect(schema).not.toHaveProperty(keyword);
    expect(schema).toMatchObject({
      type: 'object',
      properties: { kind: { anyOf: [{ const: 'a' }, { const: 'b' }] }, n: { type: 'number' } },
      required,
    });
  });

  test('the limits that Anthropic refuses move into a description', async () => {
    const { body } = await sent('anthropic', outputOf(z.object({ minimum: z.int().min(1).describe('N') })));
    expect(body.output_config.format.schema.properties).toEqual({
      minimum: { type: 'integer', description: expect.stringMatching(/^N\n.*"minimum":1/s) },
    });
  });

  const tree = z.object({
    get children() {
      return z.array(tree);
    },
  });

  test.each([
    ['recursion', tree],
    ['a record', z.object({ a: z.record(z.string(), z.number()) })],
    ['anything', z.object({ a: z.any() })],
  ])("%s, which Anthropic's mode cannot express, is left to the prompt", async (_name, schema) => {
    const { body, text } = await sent('anthropic', outputOf(schema));
    expect([body.output_config, text]).toEqual([undefined, 'Done']);
  });

  test.each([
    ['limits', z.int().min(1), true],
    ['a nullable list', z.array(z.enum(['a'])).nullable(), true],
    ['a URL', z.url(), false],
    ['a lookahead', z.string().regex(/^(?!a)/), false],
    ['a tuple', z.tuple([z.string()]), false],
    ['anything', z.any(), false],
  ])("with %s, OpenAI's strict mode is %j", async (_name, a, strict) => {
    expect((await sent('openai-responses', outputOf(z.object({ a })))).body.text.format.strict).toBe(strict);
  });

  test.each([
    ['anthropic', { model: 'claude-sonnet-4-20250514' }, undefined, false],
    ['anthropic', { model: 'claude-sonnet-4-5' }, tools, true],
    ['gemini', { model: 'gemini-2.5-pro' }, tools, false],
    ['gemini', { model: 'gemini-2.5-pro' }, undefined, true],
    ['openai-chat', { model: 'gpt-4-turbo' }, undefined, false],
    ['openai-chat', { model: 'gpt-4.1' }, undefined, true],
    ['openai-chat', { body: { response_format: undefined } }, undefined, false],
  ])('%s with %j is sent one only if it has such a mode', async (provider, options, offered, isSent) => {
    const { body } = await sent(
      provider,
      { ...outputOf(z.object({ city: z.string() })), tools: offered },
      options,
    );
    expect(JSON.stringify(body).includes('city')).toBe(isSent);
  });
});

describe('a full context', () => {
  test.each([
    [400, { message: 'prompt is too long: 9 tokens > 8 maximum' }, 'context_full'],
    [400, { message: 'No', code: 'context_length_exceeded' }, 'context_full'],
    [
      400,
      { message: 'The input token count (9) exceeds the maximum number of tokens allowed (8).' },
      'context_full',
    ],
    [500, { message: 'request (9 tokens) exceeds the available context size (8 tokens)' }, 'context_full'],
    [400, { message: "'name' is too long" }, 'http_error'],
  ])('%i %j is %s, and is not retried', async (status, error, code) => {
    const reply = await sent('openai-chat', {}, {}, [failure(status, error)]);
    expect([reply.error.code, reply.error.status, reply.bodies.length]).toEqual([code, status, 1]);
  });

  test('is seen inside a stream', async () => {
    const failed = named({
      type: 'response.failed',
      response: { error: { code: 'context_length_exceeded' } },
    });
    expect((await sent('openai-responses', {}, {}, [failed])).error.code).toBe('context_full');
  });

  test.each([
    ['max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens', [32_000, 8192, 8192]],
    ['input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000', [32_000, 4096, 32_000]],
  ])('after "%s", Anthropic is asked for less', async (message, limits) => {
    const { model, bodies } = mockClient('anthropic', [failure(400, { message })]);
    for (const _ of [1, 2]) await collect(model({ messages: [user] }));
    expect(bodies.map((body) => body.max_tokens)).toEqual(limits);
  });
});

describe('an error inside a 200 stream', () => {
  const opening = named({ type: 'message_start', message: { usage: { input_tokens: 1 } } });
  const error = (type) => named({ type: 'error', error: { type, message: 'No' } });
  const text = named({ type: 'content_block_delta', delta: { text: 'a' } });

  test.each([
    ['anthropic', [opening, error('overloaded_error')], 2],
    ['anthropic', [opening, error('invalid_request_error')], 1],
    ['anthropic', [opening, text, error('overloaded_error')], 1],
    [
      'openai-responses',
      [named({ type: 'response.failed', response: { error: { code: 'server_error' } } })],
      2,
    ],
    ['openai-chat', [data({ error: { code: 502, message: 'No' } })], 2],
    ['gemini', [data({ error: { code: 503, status: 'UNAVAILABLE' } })], 2],
  ])('is retried if it passes and nothing went out: %s %#', async (provider, reply, attempts) => {
    const { bodies, finish } = await sent(provider, {}, {}, [reply]);
    expect([bodies.length, finish?.reason]).toEqual([attempts, attempts === 2 ? 'stop' : undefined]);
  });
});

describe('a cut that the server does not report', () => {
  const slot = (n_ctx, n_predict, n_decoded, more) => ({
    n_ctx,
    params: { n_predict },
    next_token: [{ n_decoded }],
    ...more,
  });

  test.each([
    ['its own limit', [slot(99, 7, 7)], 'length'],
    ['its own limit, in a slot that has moved on', [slot(99, 7, 1, { is_processing: true })], 'length'],
    ['a full context', [slot(18, -1, 7)], 'length'],
    ['no limit', [slot(99, -1, 7), slot(99, 7, 3)], 'stop'],
    ['no slots', { error: {} }, 'stop'],
  ])('llama.cpp with %s', async (_name, slots, reason) => {
    const urls = [];
    const reply = bodyOf('openai-responses', { text: ['ok'] });
    const fetch = async (url) =>
      urls.push(url) === 1 ? new Response(reply, { headers: { server: 'llama.cpp' } }) : Response.json(slots);
    const { finish } = await sent('openai-responses', {}, { fetch, baseUrl: 'http://127.0.0.1:1/v1' });
    expect([finish.reason, urls[1]]).toEqual([reason, 'http://127.0.0.1:1/slots?model=m']);
  });

  test.each([
    [7, 'length'],
    [8, 'stop'],
  ])('7 tokens and no finish reason, under a limit of %i', async (max_tokens, reason) => {
    const reply = [chatText('a'), data({ choices: [], usage: { completion_tokens: 7 } }), 'data: [DONE]\n\n'];
    expect((await sent('openai-chat', {}, { body: { max_tokens } }, [reply])).finish.reason).toBe(reason);
  });
});

describe("Anthropic's pause_turn", () => {
  const use = { type: 'server_tool_use', id: 's', name: 'fetch_page', input: { q: 1 } };
  const reply = (stop_reason, ...content) => [
    named({
      type: 'message_start',
      message: { content, stop_reason, usage: { input_tokens: 5, output_tokens: 2 } },
    }),
    named({ type: 'message_stop' }),
  ];
  const paused = reply('pause_turn', { type: 'text', text: 'One. ' }, use);

  test('goes on as one reply', async () => {
    const result = { type: 'web_fetch_tool_result', tool_use_id: 's', content: 'page' };
    const { model, bodies } = mockClient(
      'anthropic',
      [paused, reply('end_turn', result, { type: 'text', text: 'Two.' })],
      {
        body: { tools: [{ name: 'fetch_page' }], tool_choice: { type: 'any' } },
      },
    );
    const { events } = await collect(model({ messages: [user] }));
    expect(events.filter(({ type }) => type !== 'usage' && type !== 'opaque')).toMatchObject([
      { text: 'One. ' },
      { type: 'providerCall', name: 'fetch_page', input: '{"q":1}', result: 'page' },
      { text: 'Two.' },
      { reason: 'stop', usage: { inputTokens: 10, outputTokens: 4 } },
    ]);
    expect(bodies[1]).toMatchObject({
      messages: [user, { role: 'assistant', content: [{ type: 'text', text: 'One. ' }, use] }],
      tool_choice: { type: 'auto' },
    });
  });

  test('counts as a cut if it never ends', async () => {
    const { bodies, finish } = await sent('anthropic', {}, {}, Array(20).fill(paused));
    expect([bodies.length, finish.reason]).toEqual([11, 'length']);
  });
});

test("a custom tool's call and result go back to Responses as such", async () => {
  const item = { type: 'custom_tool_call', call_id: 'a', name: 'go', input: 'ls' };
  const reply = [named({ type: 'response.output_item.done', item }), named({ type: 'response.completed' })];
  const { model, bodies } = mockClient('openai-responses', [reply], {
    body: { tools: [{ type: 'custom', name: 'go' }] },
  });
  const agent = createAgent({
    model,
    tools: [defineTool({ name: 'go', description: '', execute: (input) => `ran ${input}` })],
  });
  expect(await agent.ask('Go')).toBe('Done');
  expect(bodies[1].tools).toEqual([{ type: 'custom', name: 'go' }]);
  expect(bodies[1].input.slice(-2)).toEqual([
    item,
    { type: 'custom_tool_call_output', call_id: 'a', output: 'ran ls' },
  ]);
});
