import { ToolRegistry } from 'stepstream';
import { createAgent, createReActAgent } from 'stepstream/agents';
import { describe, expect, test } from 'vitest';
import { textOf } from '../../support/events.js';
import { mockClient } from '../../support/providers.js';
import { ran } from '../../support/steps.js';
import { bodyOf, chatDelta, chatEnd, data, named, PROVIDERS } from '../../support/wire.js';

const TOOLS = { a: () => 'found', b: () => Promise.reject(new Error('Down')) };
const parameters = { type: 'object', properties: { input: { type: 'string' } }, required: ['input'] };
const declared = ['a', 'b'].map((name) => ({ name, description: '', parameters }));
const [system, user] = [
  { role: 'system', content: 'S' },
  { role: 'user', content: 'A task' },
];

const block = (index, content_block, ...deltas) => [
  named({ type: 'content_block_start', index, content_block }),
  ...deltas.map((delta) => named({ type: 'content_block_delta', index, delta })),
  named({ type: 'content_block_stop', index }),
];
const item = (stage, fields) => named({ type: `response.output_item.${stage}`, item: fields });
const parts = (...list) => data({ candidates: [{ content: { parts: list } }] });
const chatCalls = [
  { id: 'x', type: 'function', function: { name: 'a', arguments: '{"n":1}' } },
  { id: 'y', type: 'function', function: { name: 'b', arguments: '{}' } },
];
const responseCalls = chatCalls.map(({ id, function: call }) => ({
  type: 'function_call',
  call_id: id,
  ...call,
}));
const ollamaCalls = [
  { id: 'x', function: { name: 'a', arguments: { n: 1 } } },
  { function: { name: 'b', arguments: {} } },
];
const geminiCalls = [
  { functionCall: { id: 'call_7', name: 'a', args: { n: 1 } }, thoughtSignature: 'SIGNED' },
  { functionCall: { name: 'b', args: {} } },
];
const detail = { type: 'reasoning.text', index: 0, format: 'f' };

/** For each provider: a reply with reasoning, text and two calls, and the whole of the request that must follow. */
const TRIPS = {
  'openai-chat': [
    [
      ...['h', 'm', '.', '.'].map((text) =>
        chatDelta({ reasoning: text, reasoning_details: [{ ...detail, text }] }),
      ),
      chatDelta({ content: 'Looking.' }),
      chatDelta({
        tool_calls: chatCalls.map((call, index) => ({
          ...call,
          index,
          extra_content: index ? undefined : { google: 'G' },
        })),
      }),
      chatDelta({
        reasoning_details: [
          { ...detail, signature: 'SIGNED' },
          { type: 'reasoning.encrypted', index: 0, data: 'E' },
        ],
      }),
      chatEnd('tool_calls'),
    ],
    {
      model: 'm',
      messages: [
        system,
        user,
        {
          role: 'assistant',
          content: 'Looking.',
          tool_calls: [{ ...chatCalls[0], extra_content: { google: 'G' } }, chatCalls[1]],
          reasoning_details: [
            { ...detail, text: 'hm..', signature: 'SIGNED' },
            { type: 'reasoning.encrypted', index: 0, data: 'E' },
          ],
        },
        { role: 'tool', content: 'found', tool_call_id: 'x' },
        { role: 'tool', content: 'Error: Down', tool_call_id: 'y' },
      ],
      tools: declared.map((tool) => ({ type: 'function', function: tool })),
      stream: true,
      stream_options: { include_usage: true },
    },
  ],
  'openai-responses': [
    [
      item('added', { type: 'reasoning', id: 'rs_1', encrypted_content: 'early' }),
      item('done', { type: 'reasoning', id: 'rs_1', encrypted_content: 'SIGNED' }),
      item('added', { type: 'message', phase: 'commentary' }),
      named({ type: 'response.output_text.delta', delta: 'Looking.' }),
      ...responseCalls.map((call) => item('done', call)),
      named({ type: 'response.completed' }),
    ],
    {
      model: 'm',
      input: [
        { type: 'message', ...system },
        { type: 'message', ...user },
        { type: 'reasoning', summary: [], encrypted_content: 'SIGNED' },
        { type: 'message', role: 'assistant', content: 'Looking.', phase: 'commentary' },
        ...responseCalls,
        { type: 'function_call_output', call_id: 'x', output: 'found' },
        { type: 'function_call_output', call_id: 'y', output: 'Error: Down' },
      ],
      tools: declared.map((tool) => ({ type: 'function', ...tool, strict: false })),
      store: false,
      include: ['reasoning.encrypted_content'],
      stream: true,
    },
  ],
  anthropic: [
    [
      ...block(
        0,
        { type: 'thinking', thinking: '' },
        { thinking: 'h' },
        { thinking: 'm' },
        { signature: 'SIGNED' },
      ),
      ...block(1, { type: 'text', text: '' }, { text: 'Looking.' }),
      ...block(
        2,
        { type: 'server_tool_use', id: 's', name: 'web_search', input: {} },
        { partial_json: '{"q":1}' },
      ),
      ...block(3, { type: 'tool_use', id: 'x', name: 'a', input: {} }, { partial_json: '{"n":1}' }),
      ...block(4, { type: 'redacted_thinking', data: 'R' }),
      ...block(5, { type: 'tool_use', id: 'y', name: 'b', input: {} }),
      named({ type: 'message_stop' }),
    ],
    {
      model: 'm',
      max_tokens: 32_000,
      system: [{ type: 'text', text: 'S' }],
      messages: [
        user,
        {
          role: 'assistant',
          content: [
            { type: 'thinking', thinking: 'hm', signature: 'SIGNED' },
            { type: 'text', text: 'Looking.' },
            { type: 'server_tool_use', id: 's', name: 'web_search', input: { q: 1 } },
            { type: 'tool_use', id: 'x', name: 'a', input: { n: 1 } },
            { type: 'redacted_thinking', data: 'R' },
            { type: 'tool_use', id: 'y', name: 'b', input: {} },
          ],
        },
        {
          role: 'user',
          content: [
            { type: 'tool_result', tool_use_id: 'x', content: 'found' },
            { type: 'tool_result', tool_use_id: 'y', content: 'Error: Down', is_error: true },
          ],
        },
      ],
      tools: declared.map(({ name }) => ({
        name,
        description: '',
        eager_input_streaming: true,
        input_schema: parameters,
      })),
      stream: true,
    },
  ],
  gemini: [
    [
      parts({ text: 'hm', thought: true }, { text: 'Looking.', thoughtSignature: 'T' }),
      parts(...geminiCalls),
      data({ candidates: [{ finishReason: 'STOP' }] }),
    ],
    {
      systemInstruction: { parts: [{ text: 'S' }] },
      contents: [
        { role: 'user', parts: [{ text: 'A task' }] },
        { role: 'model', parts: [{ text: 'Looking.', thoughtSignature: 'T' }, ...geminiCalls] },
        {
          role: 'user',
          parts: [
            { functionResponse: { id: 'call_7', name: 'a', response: { output: 'found' } } },
            { functionResponse: { name: 'b', response: { error: 'Error: Down' } } },
          ],
        },
      ],
      tools: [
        {
          functionDeclarations: declared.map(({ name }) => ({
            name,
            description: '',
            parametersJsonSchema: parameters,
          })),
        },
      ],
    },
  ],
  ollama: [
    [{ thinking: 'SIGNED' }, { content: 'Looking.' }, { tool_calls: ollamaCalls }].map(
      (message, index) => `${JSON.stringify({ message, done: index === 2 })}\n`,
    ),
    {
      model: 'm',
      messages: [
        system,
        user,
        { role: 'assistant', content: 'Looking.', thinking: 'SIGNED', tool_calls: ollamaCalls },
        { role: 'tool', content: 'found', tool_name: 'a', tool_call_id: 'x' },
        { role: 'tool', content: 'Error: Down', tool_name: 'b' },
      ],
      tools: declared.map((tool) => ({ type: 'function', function: tool })),
      stream: true,
    },
  ],
};

async function trip(provider, replies, options, create = createAgent) {
  const { model, bodies } = mockClient(provider, replies);
  return { bodies, ...(await ran(create({ model, tools: TOOLS, prompt: 'S', ...options }))) };
}

async function continued(messages, provider, options) {
  const { model, bodies } = mockClient(provider, [], options);
  await createAgent({ model, tools: TOOLS, prompt: 'S' }).ask([
    user,
    ...JSON.parse(JSON.stringify(messages)),
    user,
  ]);
  return JSON.stringify(bodies[0]);
}

const withoutCacheMarks = (body) =>
  JSON.parse(
    JSON.stringify(body, (key, value) =>
      /^(cache_control|prompt_cache_key)$/.test(key) ? undefined : value,
    ),
  );

describe.each(Object.entries(TRIPS))('%s', (provider, [reply, second]) => {
  test.each([createAgent, createReActAgent])('gets the whole reply back from %o', async (create) => {
    const { bodies } = await trip(provider, [reply], { nativeTools: true, maxActions: 4 }, create);
    expect(withoutCacheMarks(bodies[1])).toStrictEqual(second);
  });

  test('gets its opaque pieces back from a stored transcript, and no other provider does', async () => {
    const { messages } = (await trip(provider, [reply])).end;
    for (const other of PROVIDERS) {
      const body = await continued(messages, other);
      expect([other, body.includes('SIGNED'), body.includes('Error: Down')]).toEqual([
        other,
        other === provider,
        true,
      ]);
    }
  });
});

describe.each(['openai-chat', 'openai-responses', 'anthropic', 'gemini'])(
  'signed pieces of %s',
  (provider) => {
    const [reply] = TRIPS[provider];
    const signatures = ({ bodies }) => bodies.map((body) => JSON.stringify(body).split('SIGNED').length - 1);

    test("are dropped once maxRounds has cut what came before them, but for the latest round's", async () => {
      expect(signatures(await trip(provider, [reply, reply]))).toEqual([0, 1, 2]);
      expect(signatures(await trip(provider, [reply, reply], { maxRounds: 1 }))).toEqual([0, 1, 1]);
      const four = [reply, reply, reply, reply];
      expect(
        signatures(
          await trip(provider, four, { maxRounds: 3, maxRepeats: 9, maxToolFailures: 9, maxRecoveries: 9 }),
        ),
      ).toEqual([0, 1, 2, 3, 1]);
    });

    test('are dropped once the tools have changed', async () => {
      const tools = new ToolRegistry({ a: () => tools.deregister('c'), b: () => '', c: () => '' });
      expect(signatures(await trip(provider, [reply, reply], { tools }))).toEqual([0, 1, 1]);
    });
  },
);

describe('reasoning_content', () => {
  const reply = bodyOf('openai-chat', { reasoning: 'hm', call: { name: 'a', arguments: ['{}'] } });

  test('goes back even after a cut history, since it is not signed', async () => {
    const { bodies } = await trip('openai-chat', [reply, reply], { maxRounds: 1 });
    expect(bodies[2].messages[2].reasoning_content).toBe('hm');
  });

  test('does not go to another server of the same API', async () => {
    const { messages } = (await trip('openai-chat', [reply])).end;
    expect(await continued(messages, 'openai-chat', { baseUrl: 'http://127.0.0.2:1' })).not.toContain(
      'reasoning_content',
    );
  });
});

test("Gemini 3 is told of a call that it did not sign, and Anthropic gets each call's id only once", async () => {
  const reply = bodyOf('openai-chat', { call: { name: 'a', arguments: ['{}'] } }).replace(
    '"c1"',
    '"functions.a:0"',
  );
  const { messages } = (await trip('openai-chat', [reply, reply])).end;
  expect(await continued(messages, 'gemini')).toContain('skip_thought_signature_validator');
  expect(await continued(messages, 'gemini', { model: 'gemini-2.5-flash' })).not.toContain('skip_thought');
  const ids = (await continued(messages, 'anthropic')).match(/(?<="(tool_use_)?id":")[^"]+/g);
  expect(ids).toEqual([ids[0], ids[0], ids[2], ids[2]]);
  expect([new Set(ids).size, ids.join('')]).toEqual([2, expect.stringMatching(/^[\w-]+$/)]);
});

test.each(['openai-chat', 'openai-responses'])(
  'arguments that do not parse are not echoed to %s',
  async (provider) => {
    const { bodies } = await trip(provider, [
      bodyOf(provider, { call: { name: 'a', arguments: ["{'n': 1}"] } }),
    ]);
    const echoed = (bodies[1].messages?.[2].tool_calls[0].function ?? bodies[1].input[2]).arguments;
    expect(JSON.parse(echoed)).toEqual({ input: "{'n': 1}" });
  },
);

test('commentary is no part of the answer', async () => {
  const say = (phase, delta) => [
    item('added', { type: 'message', phase }),
    named({ type: 'response.output_text.delta', delta }),
  ];
  const { end, events } = await trip('openai-responses', [
    [
      ...say('commentary', 'Let me see.'),
      ...say('final_answer', 'Four.'),
      named({ type: 'response.completed' }),
    ],
  ]);
  expect([end.answer, textOf(events, 'answerDelta')]).toEqual(['Four.', 'Four.']);
});

test("a wrapper's change to content wins over the parts", async () => {
  const { messages } = (await trip('anthropic', [TRIPS.anthropic[0]])).end;
  const body = await continued(messages.with(0, { ...messages[0], content: 'Censored' }), 'anthropic');
  expect(body).toMatch(/SIGNED.*Censored.*tool_use/);
  expect(body).not.toContain('Looking');
});

test("Gemini's malformed call leads to a recovery", async () => {
  const { end, bodies } = await trip('gemini', [
    [parts({ text: 'Calling.' }), data({ candidates: [{ finishReason: 'MALFORMED_FUNCTION_CALL' }] })],
  ]);
  expect([end.answer, end.state.errors]).toEqual(['Done', { format: 1 }]);
  expect(bodies[1].contents.at(-1).parts[0].text).toContain('malformed');
});
