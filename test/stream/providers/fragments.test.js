import { fromResponse, parseReAct, runTools } from 'stepstream';
import { describe, expect, test } from 'vitest';
import { collect, responseOf, summarise } from '../../support/replies.js';
import { chatDelta, chatEnd, chatText, data, named } from '../../support/wire.js';

const read = (...frames) => summarise(fromResponse(responseOf(frames.flat())));

/** What the tools are run with, or the error's code. */
async function runs(...frames) {
  const ran = [];
  const tools = Object.fromEntries(
    ['ab', 'cd'].map((name) => [name, (input) => ran.push(`${name} ${input}`)]),
  );
  const chunks = fromResponse(responseOf(frames.flat()));
  const { error } = await collect(
    chunks.pipe(parseReAct({ maxActions: 4 }), runTools(tools, { sideEffects: false })),
  );
  return error ? [...ran, error.code] : ran;
}

const ONE = ['ab {"n":1}'];
const TWO = [...ONE, 'cd {"n":2}'];
const _ = undefined;

describe('OpenAI Chat', () => {
  const fragments = (rows) =>
    rows.map(([index, id, name, json]) =>
      chatDelta({ tool_calls: [{ index, id, function: { name, arguments: json } }] }),
    );

  // prettier-ignore
  test.each([
    ['arguments before the name', [[0, _, _, '{"n"'], [0, _, _, ':1}'], [0, 'x', 'ab', '']], ONE],
    ['a name in pieces', [[0, 'x', 'a', ''], [0, _, 'b', ''], [0, _, _, '{"n":1}']], ONE],
    ['the name so far each time', [[0, 'x', 'a'], [0, 'x', 'ab', '{"n":1}']], ONE],
    ['a name with spaces', [[0, 'x', ' ab\n', '{"n":1}']], ONE],
    ['the name in every fragment', [[0, 'x', 'ab', ''], [0, _, 'ab', '{"n":'], [0, '', 'ab', '1}']], ONE],
    ['no index', [[_, 'x', 'ab', '{"n"'], [_, _, _, ':1}'], [_, 'y', 'cd', ''], [_, _, _, '{"n":2}']], TWO],
    ['no index, interleaved by id', [[_, 'x', 'ab', '{"n"'], [_, 'y', 'cd', '{"n"'], [_, 'x', _, ':1}'], [_, 'y', _, ':2}']], TWO],
    ['a reused index', [[0, _, 'ab', '{"n":1}'], [0, _, 'cd', '{"n"'], [0, _, _, ':2}']], TWO],
    ['a reused index and name', [[0, _, 'ab', '{"n":1}'], [0, _, 'ab', '{"n":2}']], [...ONE, 'ab {"n":2}']],
    ['a reused id', [[0, 'x', 'ab', '{"n":1}'], [1, 'x', 'cd', '{"n":2}']], TWO],
    ['a shifting index', [[0, 'x', 'ab', ''], [1, _, _, '{"n"'], [2, _, _, ':1}'], [3, 'y', 'cd', ''], [4, _, _, '{"n":2}']], TWO],
    ['a changing id', [[0, 'x', 'ab', ''], [0, 'y', _, '{"n"'], [0, 'z', _, ':1}']], ONE],
    ['{} as an opener', [[0, 'x', 'ab', '{}'], [1, 'y', 'cd', '{}'], [0, _, _, '{"n":1}'], [1, _, _, '{"n":2}']], TWO],
    ['{} after the name', [[0, 'x', 'ab', ''], [0, _, _, '{}'], [0, _, _, '{"n":1}']], ONE],
    ['{} as a closer', [[0, 'x', 'ab', '{"n":1}'], [0, _, _, '{}']], ONE],
    ['{} that is meant', [[0, 'x', 'ab', '{}'], [1, 'y', 'ab', '{}']], ['ab {}', 'ab {}']],
    ['arguments as an object', [[0, 'x', 'ab', { n: 1 }]], ONE],
    ['the whole call again', [[0, 'x', 'ab', '{"n"'], [0, _, _, ':1}'], [0, 'x', 'ab', '{"n": 1}']], ONE],
    ['a brace pair within a string', [[0, 'x', 'ab', '{"n":"}'], [0, _, _, '{"}']], ['ab {"n":"}{"}']],
    ['arguments for either of two calls', [[0, 'x', 'ab', '{"n"'], [1, 'y', 'cd', '{"n"'], [_, _, _, ':1}']], ['malformed_stream']],
    ['a new name in mid-call', [[0, _, 'ab', '{"n"'], [0, _, 'cd', ':1}']], ['malformed_stream']],
    ['arguments and never a name', [[0, 'x', _, '{"n":1}']], ['malformed_stream']],
    ['a second set of arguments', [[0, 'x', 'ab', '{"n":1}'], [0, _, _, '{"n":2}']], [...ONE, 'malformed_stream']],
  ])('%s', async (_name, rows, expected) => {
    expect(await runs(fragments(rows), chatEnd('tool_calls'))).toEqual(expected);
  });

  test('the legacy function_call', async () => {
    const frames = [{ name: 'ab', arguments: '' }, { arguments: '{"n":1}' }].map((function_call) =>
      chatDelta({ function_call }),
    );
    expect(await runs(frames, chatEnd('function_call'))).toEqual(ONE);
  });

  test('an opener is not run if the reply is cut there', async () => {
    expect(await runs(fragments([[0, 'x', 'ab', '{}']]), chatEnd('length'))).toEqual(['token_limit']);
  });

  test("an object's numbers keep their digits", async () => {
    const frame = fragments([[0, 'x', 'ab', { id: 'BIG', v: 'TEN' }]])[0]
      .replace('"BIG"', '7310000000000000123')
      .replace('"TEN"', '1.10');
    expect(await runs(frame, chatEnd())).toEqual(['ab {"id":7310000000000000123,"v":1.10}']);
  });

  test.each([
    ['no [DONE] after a reason', [chatDelta({}, 'stop')], 'stop'],
    ['[DONE] with no reason', ['data: [DONE]\n\n'], 'stop'],
    ['length and then stop', [chatDelta({}, 'length'), chatEnd()], 'length'],
    ['max_tokens', [chatEnd('max_tokens')], 'length'],
    ['MAX_TOKENS', [chatEnd('MAX_TOKENS')], 'length'],
    ['text after the reason, and no [DONE]', [chatDelta({}, 'stop'), chatText('b')], undefined],
  ])('%s', async (_name, frames, reason) => {
    expect((await read(chatText('a'), frames)).finish?.reason).toBe(reason);
  });

  test('reasoning is read from reasoning_details, and once if it is in both', async () => {
    const details = (text) => [{ type: 'reasoning.text', text }];
    const frames = [
      chatDelta({ reasoning_details: details('a') }),
      chatDelta({ reasoning: 'b', reasoning_details: details('b') }),
    ];
    expect((await read(frames, chatEnd())).reasoning).toBe('ab');
  });

  test('lines may end in a bare carriage return', async () => {
    expect((await read((chatText('a') + chatEnd()).replaceAll('\n', '\r'))).text).toBe('a');
  });
});

describe('Anthropic', () => {
  const use = (input) => ({ type: 'tool_use', id: 'x', name: 'ab', input });
  const start = (input) => named({ type: 'content_block_start', index: 0, content_block: use(input) });
  const stop = named({ type: 'content_block_stop', index: 0 });
  const end = (stop_reason) => [
    named({ type: 'message_delta', delta: { stop_reason } }),
    named({ type: 'message_stop' }),
  ];

  test.each([
    ["the block's start", [start({ n: 1 }), stop]],
    ["the message's start", [named({ type: 'message_start', message: { content: [use({ n: 1 })] } })]],
    [
      'deltas, which outrank the start',
      [
        start({ n: 0 }),
        named({ type: 'content_block_delta', index: 0, delta: { partial_json: '{"n":1}' } }),
        stop,
      ],
    ],
  ])('input in %s', async (_name, frames) => {
    expect(await runs(frames, end('tool_use'))).toEqual(ONE);
  });

  test('a block that is cut before its input does not run on {}', async () => {
    expect(await runs(start({}), stop, end('max_tokens'))).toEqual(['token_limit']);
  });
});

describe('OpenAI Responses', () => {
  const event = (type, fields) => named({ type: `response.${type}`, ...fields });
  const item = (fields) => ({ type: 'function_call', id: 'f', call_id: 'x', name: 'ab', ...fields });
  const added = event('output_item.added', { output_index: 0, item: item({ arguments: '' }) });
  const delta = (text, fields) =>
    event('function_call_arguments.delta', { item_id: 'f', delta: text, ...fields });
  const whole = item({ arguments: '{"n":1}' });

  test.each([
    [
      'arguments only in their done event',
      [added, event('function_call_arguments.done', { item_id: 'f', arguments: '{"n":1}' })],
    ],
    ["arguments only in the item's done event", [added, event('output_item.done', { item: whole })]],
    ['a call only in the last event', [event('completed', { response: { output: [whole] } })]],
    [
      'the end of the arguments only in a closing event',
      [added, delta('{"n"'), event('output_item.done', { item: whole })],
    ],
    [
      'changing item ids',
      [
        added,
        delta('{"n"', { item_id: 'g' }),
        delta(':1}', { item_id: 'h' }),
        event('output_item.done', { item: { ...whole, id: 'i' } }),
      ],
    ],
    ['arguments before the item', [delta('{"n":1}'), added]],
    [
      'a repeated sequence_number',
      [
        added,
        ...[
          ['{"n"', 1],
          ['{"n"', 1],
          [':1}', 2],
        ].map(([text, sequence_number]) => delta(text, { sequence_number })),
      ],
    ],
  ])('%s', async (_name, frames) => {
    expect(await runs(frames, event('completed'))).toEqual(ONE);
  });

  test('summaries have a break between them', async () => {
    const frames = [0, 0, 1].map((summary_index) =>
      event('reasoning_summary_text.delta', { summary_index, delta: 'a' }),
    );
    expect((await read(frames, event('completed'))).reasoning).toBe('aa\n\na');
  });
});

describe('Gemini', () => {
  const part = (functionCall) => data({ candidates: [{ content: { parts: [{ functionCall }] } }] });
  const args = (...partialArgs) => part({ partialArgs, willContinue: true });
  const open = part({ name: 'ab', willContinue: true });
  const end = (finishReason) => data({ candidates: [{ finishReason }] });
  const text = (jsonPath, stringValue) => ({ jsonPath, stringValue });

  test('partialArgs become JSON, and the tool starts before the reply ends', async () => {
    const frames = [
      open,
      args(text('$.a.b[0]', 'x"')),
      args(text('$.a.b[0]', 'y'), { jsonPath: '$.a.b[1].c', numberValue: 2 }),
      args({ jsonPath: "$['d.e']", boolValue: false }, { jsonPath: '$.f', nullValue: null }),
      part({}),
    ];
    expect(await runs(frames)).toEqual([
      'ab {"a":{"b":["x\\"y",{"c":2}]},"d.e":false,"f":null}',
      'incomplete_stream',
    ]);
  });

  test.each([
    [
      'out of order',
      [args(text('$.a.b', ''), text('$.c', ''), text('$.a.d', '')), part({})],
      ['malformed_stream'],
    ],
    ['never closed', [args(text('$.a', 'x'))], []],
  ])('partialArgs that are %s run nothing', async (_name, frames, expected) => {
    expect(await runs(open, frames, end('STOP'))).toEqual(expected);
  });

  test('a safety reason is a refusal', async () => {
    expect((await read(end('IMAGE_SAFETY'))).finish.reason).toBe('filtered');
  });
});

test.each([
  [
    'xAI, which leaves reasoning out of the completion',
    [
      data({
        choices: [],
        usage: {
          prompt_tokens: 10,
          completion_tokens: 2,
          total_tokens: 17,
          prompt_tokens_details: { cached_tokens: 0 },
          completion_tokens_details: { reasoning_tokens: 5 },
        },
      }),
      chatEnd(),
    ],
    { inputTokens: 10, outputTokens: 7, reasoningTokens: 5 },
  ],
  [
    'Anthropic, which leaves the cache out of the input',
    [
      named({
        type: 'message_start',
        message: { usage: { input_tokens: 3, cache_read_input_tokens: 50, cache_creation_input_tokens: 7 } },
      }),
      named({ type: 'message_delta', usage: { input_tokens: null, output_tokens: 4 } }),
      named({ type: 'message_stop' }),
    ],
    { inputTokens: 60, outputTokens: 4, cachedTokens: 50, cacheWriteTokens: 7 },
  ],
  [
    'Gemini, which counts tool prompts and thoughts apart',
    [
      data({
        candidates: [{ finishReason: 'STOP' }],
        usageMetadata: {
          promptTokenCount: 9,
          toolUsePromptTokenCount: 20,
          cachedContentTokenCount: 4,
          candidatesTokenCount: 1,
          thoughtsTokenCount: 2,
        },
      }),
    ],
    { inputTokens: 29, outputTokens: 3, cachedTokens: 4, reasoningTokens: 2 },
  ],
])('the totals include their parts for %s', async (_name, frames, usage) => {
  expect((await read(frames)).finish.usage).toStrictEqual(usage);
});
