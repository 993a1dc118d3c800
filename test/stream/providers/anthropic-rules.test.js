import { createHash } from 'node:crypto';
import { defineTool, ToolRegistry } from 'stepstream';
import { compact, createAgent } from 'stepstream/agents';
import { describe, expect, test } from 'vitest';
import { user } from '../../support/providers.js';
import { collect } from '../../support/replies.js';
import { callOf, holds, refusal, standIn } from '../../support/stand-in.js';
import { ofType } from '../../support/steps.js';
import { named } from '../../support/wire.js';

const BETA = 'thinking-binding-controls-2026-08-01';
const tool = (name, execute = () => 'ok') => defineTool({ name, description: '', execute });
const blocksOf = ({ content }) => (Array.isArray(content) ? content : []);
const use = (id, fields) => ({ type: 'tool_use', id, name: 'go', input: { input: id }, ...fields });
const reply = (content, fields) => [
  named({ type: 'message_start', message: { usage: { input_tokens: 1 } } }),
  content.map((content_block, index) => [
    named({ type: 'content_block_start', index, content_block }),
    named({ type: 'content_block_stop', index }),
  ]),
  named({
    type: 'message_delta',
    delta: { stop_reason: content.at(-1).type === 'tool_use' ? 'tool_use' : 'end_turn', ...fields },
  }),
  named({ type: 'message_stop' }),
];
const answerOf = async (run) => {
  const { events, error } = await collect(run);
  return [error?.message ?? events.at(-1).answer, ofType(events, 'warning').length];
};

describe('thinking that is bound to its prefix', () => {
  const signatureOf = ({ system, tools, messages }, count) =>
    createHash('sha1')
      .update(JSON.stringify([system, tools, messages.slice(0, count)]))
      .digest('hex');
  const isStale = (body) =>
    body.messages.some((message, index) =>
      blocksOf(message).some(({ signature }) => signature && signature !== signatureOf(body, index)),
    );

  /** It thinks and calls `go` four times, and then answers. */
  function claude(model, knowsBeta, options) {
    let calls = 0;
    const rule = (body, { headers }) => {
      const binding = body.thinking?.block_binding;
      if (binding && !(knowsBeta && headers['anthropic-beta']?.split(',').includes(BETA)))
        return refusal('thinking.adaptive.block_binding: Extra inputs are not permitted');
      if (isStale(body) && binding?.prefix_mismatch_behavior !== 'drop_block')
        return refusal(
          'messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.',
        );
      if (!body.tools || ++calls > 4) return undefined;
      return reply([
        { type: 'thinking', thinking: '', signature: signatureOf(body, Infinity) },
        use(`t${calls}`),
      ]);
    };
    return standIn('anthropic', rule, { model, ...options });
  }

  const CHANGES = {
    compact: () => ({
      tools: [tool('go', () => 'word '.repeat(200))],
      beforeStep: compact({ maxTokens: 400 }),
    }),
    maxRounds: () => ({ tools: [tool('go')], maxRounds: 1 }),
    beforeStep: () => ({
      tools: [tool('go')],
      beforeStep: ({ iteration }) => ({ instructions: `Step ${iteration}` }),
    }),
    'a changed list of tools'() {
      const tools = new ToolRegistry();
      tools.register(tool('go', (input) => void tools.register(tool(input))));
      return { tools };
    },
  };

  describe.each(Object.keys(CHANGES))('outlasts %s', (change) => {
    test.each(['claude-opus-5-5', 'us.anthropic.claude-fable-5-1-v1:0'])(
      'with no refusal, for %s',
      async (name) => {
        const { model, bodies, statuses } = await claude(name, true);
        expect(await answerOf(createAgent({ model, ...CHANGES[change]() }).run('Go'))).toEqual(['Done', 0]);
        expect([bodies.some(isStale), statuses.includes(400)]).toEqual([true, false]);
      },
    );

    test.each([
      ['under a name that says nothing', 'production', true],
      ['on a server that lacks the beta', 'claude-sonnet-5-5', false],
    ])('by a retry, %s', async (_case, name, knowsBeta) => {
      const { model } = await claude(name, knowsBeta);
      const [answer, warnings] = await answerOf(createAgent({ model, ...CHANGES[change]() }).run('Go'));
      expect([answer, warnings > 0]).toEqual(['Done', true]);
    });
  });

  test("keeps the user's own thinking settings and betas", async () => {
    const options = {
      model: 'claude-opus-5-5',
      body: { thinking: { type: 'adaptive', display: 'omitted' } },
      headers: { 'Anthropic-Beta': 'other' },
    };
    let beta;
    const { model, bodies } = await standIn(
      'anthropic',
      (_body, { headers }) => void (beta = headers['anthropic-beta']),
      options,
    );
    await createAgent({ model }).ask('Hi');
    expect([beta, bodies[0].thinking]).toEqual([
      `other,${BETA}`,
      { ...options.body.thinking, block_binding: { prefix_mismatch_behavior: 'drop_block' } },
    ]);
  });

  test.each([
    ['claude-opus-5-20260901', undefined],
    ['claude-sonnet-4-5', undefined],
    ['claude-3-7-sonnet-20250219', undefined],
    ['claude-haiku-5-5', { type: 'disabled' }],
  ])('does not turn thinking on for %s', async (name, thinking) => {
    const { model, bodies } = await standIn('anthropic', () => {}, {
      model: name,
      body: thinking && { thinking },
    });
    await createAgent({ model }).ask('Hi');
    expect(bodies[0].thinking).toEqual(thinking);
  });
});

describe('a forced choice of tool', () => {
  const rule = (body) => {
    if (['any', 'tool'].includes(body.tool_choice?.type))
      return refusal('tool_choice: type "tool" and "any" are not supported for this model.');
    return (
      /Call (the tool go|one of the tools) now/.test(JSON.stringify(body.messages.at(-1))) && callOf('go')
    );
  };

  test.each(['claude-haiku-5-5', 'claude-opus-5'])('is sent to %s', async (name) => {
    const { model, bodies } = await standIn('anthropic', () => {}, { model: name });
    await createAgent({ model, tools: [tool('go')], beforeStep: () => ({ toolChoice: 'required' }) }).ask(
      'Hi',
    );
    expect(bodies[0].tool_choice).toEqual({ type: 'any' });
  });

  test.each([
    [{ model: 'claude-sonnet-5-5' }, { name: 'go' }, 0],
    [
      { model: 'claude-sonnet-4-5', body: { thinking: { type: 'enabled', budget_tokens: 1024 } } },
      'required',
      0,
    ],
    [{ model: 'claude-fable-5-2', body: { tool_choice: { type: 'tool', name: 'go' } } }, undefined, 0],
    [{ model: 'production' }, { name: 'go' }, 1],
  ])('is asked for in words, with %j', async (options, toolChoice, refusals) => {
    const { model, statuses } = await standIn('anthropic', rule, options);
    let calls = 0;
    const beforeStep = ({ iteration }) => (iteration === 1 ? { toolChoice } : {});
    const agent = createAgent({ model, tools: [tool('go', () => ++calls)], beforeStep });
    expect([...(await answerOf(agent.run('Hi'))), calls, statuses.length]).toEqual([
      'Done',
      refusals,
      1,
      2 + refusals,
    ]);
  });
});

test('a call from the sandbox goes back with its caller and its container, until the model has answered', async () => {
  const caller = { type: 'code_execution_20250825', tool_id: 's' };
  const code = { type: 'server_tool_use', id: 's', name: 'code_execution', input: {} };
  const { model, bodies } = await standIn('anthropic', ({ messages, container }) => {
    if (messages.length === 1)
      return reply([code, use('t', { caller })], { container: { id: 'box', expires_at: '' } });
    if (messages.length === 3 && container !== 'box')
      return refusal('container_id is required when there are pending tool uses');
    return messages.length > 3 && container && refusal('Container has expired');
  });
  const agent = createAgent({ model, tools: [tool('go')] });
  const { answer, messages } = (await collect(agent.run([user]))).events.at(-1);
  expect([answer, bodies[1].messages[1].content]).toEqual(['Done', [code, use('t', { caller })]]);
  expect(await agent.ask([user, ...messages, user])).toBe('Done');
});

describe('cache marks', () => {
  const agentOf = (model) => createAgent({ model, instructions: 'Be brief', tools: [tool('go')] });

  test.each([[undefined], [{ type: 'ephemeral', ttl: '1h' }]])(
    'are on the system prompt too, which new chats share (%j)',
    async (own) => {
      const { model, bodies } = await standIn('anthropic', () => {}, { body: own && { cache_control: own } });
      await agentOf(model).ask('Hi');
      const cache_control = own ?? { type: 'ephemeral' };
      expect(bodies[0]).toMatchObject({ cache_control, system: [{ text: 'Be brief', cache_control }] });
    },
  );

  test.each([2, 3, 4])("are at most four, with %i of the user's own", async (length) => {
    const block = { type: 'text', text: 'Rules', cache_control: { type: 'ephemeral' } };
    const body = { system: Array.from({ length }, () => block) };
    const { model, bodies } = await standIn('anthropic', () => {}, { body });
    await agentOf(model).ask('Hi');
    expect(JSON.stringify(bodies[0]).match(/cache_control/g)).toHaveLength(4);
  });

  test('move to the last block where the top level refuses one', async () => {
    const { model, bodies, statuses } = await standIn('anthropic', (body) =>
      body.cache_control
        ? refusal('cache_control: Extra inputs are not permitted')
        : body.messages.length === 1 && callOf('go'),
    );
    expect([...(await answerOf(agentOf(model).run('Hi'))), statuses]).toEqual(['Done', 1, [400, 200, 200]]);
    const { system, messages } = bodies[2];
    expect([system, ...messages].map((each) => holds(each, 'cache_control'))).toEqual([
      true,
      false,
      false,
      true,
    ]);
  });

  test('are left out where no mark is taken', async () => {
    const { model, statuses } = await standIn(
      'anthropic',
      (body) => holds(body, 'cache_control') && refusal('Unknown field cache_control'),
    );
    expect(await answerOf(agentOf(model).run('Hi'))).toEqual(['Done', 1]);
    expect([await agentOf(model).ask('Hi'), statuses]).toEqual(['Done', [400, 400, 200, 200]]);
  });
});

test.each([
  [
    8192,
    'max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens for claude-3-5-haiku-20241022',
  ],
  [8192, 'Invalid max_tokens value, the valid range of max_tokens is [1, 8192]'],
  [8192, 'Range of max_tokens should be [1, 8192]'],
  [
    8192,
    '`max_tokens` must be less than or equal to `8192`, the maximum value for `max_tokens` is less than the `context_window`',
  ],
  [
    16_384,
    'max_tokens is too large: 32000. This model supports at most 16384 completion tokens, whereas you provided 32000.',
  ],
  [16_384, 'max_tokens (32,000) exceeds the limit of 16,384'],
  [16_384, 'max_tokens 32000 is above 16384 for model-2024'],
  [8192, 'The maximum tokens you requested exceeds the model limit of 8192'],
  [8192, 'maxTokens must be in the range 1-8192'],
  [8192, 'max_tokens must be in 1..8192'],
  [8000, 'max_tokens: 32000 > 8000'],
  [16_384, 'max_tokens (32000) exceeds the output limit of 16384 for this model (context length 131072)'],
  [4096, 'max_tokens is too large'],
])('max_tokens becomes %i after "%s"', async (limit, message) => {
  const { model, bodies } = await standIn(
    'anthropic',
    ({ max_tokens }) => max_tokens > limit && refusal(message),
  );
  for (const warnings of [1, 0])
    expect(await answerOf(createAgent({ model }).run('Hi'))).toEqual(['Done', warnings]);
  expect(bodies.map(({ max_tokens }) => max_tokens)).toEqual([32_000, limit, limit]);
});

test("one long prompt does not lower every conversation's max_tokens", async () => {
  const message =
    '`inputs` tokens + `max_new_tokens` must be <= 40000. Given: 30000 `inputs` tokens and 32000 `max_new_tokens`';
  const { model, bodies } = await standIn(
    'anthropic',
    (body) => holds(body, 'Long') && body.max_tokens > 10_000 && refusal(message, 422),
  );
  for (const task of ['Long', 'Short']) await createAgent({ model }).ask(task);
  expect(bodies.map(({ max_tokens }) => max_tokens)).toEqual([32_000, 4096, 32_000]);
});

test('a proxy that does not say which field it refuses gets none of the optional ones', async () => {
  const { model } = await standIn(
    'anthropic',
    ({ thinking }) => thinking && refusal('Invalid request parameters'),
    { model: 'claude-opus-5-5' },
  );
  expect(await answerOf(createAgent({ model, tools: [tool('go')] }).run('Hi'))).toEqual(['Done', 1]);
});
