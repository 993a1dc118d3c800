import { fromResponse } from 'stepstream';
import { describe, expect, test } from 'vitest';
import { collect, summarise } from '../../support/replies.js';
import { data, named } from '../../support/wire.js';

const page = { url: 'https://a.test', title: 'A' };
const read = async (frames) => {
  const { events, error } = await collect(fromResponse(new Response(frames.flat().join(''))));
  expect(error).toBeUndefined();
  return events.filter(({ type }) => type !== 'opaque' && type !== 'usage');
};
const block = (index, content_block, ...deltas) => [
  named({ type: 'content_block_start', index, content_block }),
  ...deltas.map((delta) => named({ type: 'content_block_delta', index, delta })),
  named({ type: 'content_block_stop', index }),
];
const completed = named({ type: 'response.completed', response: { status: 'completed' } });
const searched = (id, name, input, result) => [
  { type: 'providerCall', id, name, input: JSON.stringify(input), result },
  { type: 'source', ...page },
  expect.objectContaining({ type: 'finish', reason: 'stop' }),
];

describe('a search is a finished call, and a page is cited once', () => {
  test('Anthropic', async () => {
    const frames = [
      block(
        0,
        { type: 'server_tool_use', id: 's', name: 'web_search', input: {} },
        { partial_json: '{"q":1}' },
      ),
      block(1, { type: 'web_search_tool_result', tool_use_id: 's', content: [page] }),
      block(2, { type: 'text', text: '' }, { citation: page }, { citation: page }),
      named({ type: 'message_stop' }),
    ];
    expect(await read(frames)).toEqual(searched('s', 'web_search', { q: 1 }, [page]));
  });

  test('Responses', async () => {
    const item = { type: 'web_search_call', id: 's', action: { query: 'q', sources: [page] } };
    const cited = named({ type: 'response.output_text.annotation.added', annotation: page });
    expect(await read([named({ type: 'response.output_item.done', item }), cited, cited, completed])).toEqual(
      searched('s', 'web_search', { query: 'q' }, [page]),
    );
  });

  test('Gemini', async () => {
    const groundingMetadata = {
      webSearchQueries: ['q'],
      groundingChunks: [{ web: { uri: page.url, title: 'A' } }],
    };
    const frame = data({ candidates: [{ groundingMetadata, finishReason: 'STOP' }] });
    expect(await read([frame, frame])).toEqual(
      searched('provider_1', 'google_search', { queries: ['q'] }, [page]),
    );
  });
});

test("Gemini's code and its result are one call", async () => {
  const parts = [
    { executableCode: { language: 'PYTHON', code: '1' } },
    { codeExecutionResult: { outcome: 'OUTCOME_OK', output: '1' } },
  ];
  expect(
    (await read([data({ candidates: [{ content: { parts }, finishReason: 'STOP' }] })]))[0],
  ).toMatchObject({
    name: 'code_execution',
    input: '{"language":"PYTHON","code":"1"}',
    result: { output: '1' },
  });
});

test.each([
  ['completed', '{"input":"say \\"hi\\"\\n"}'],
  ['incomplete', '{"input":"say \\"hi\\"\\n'],
])("a custom tool's text that is %s is the argument input", async (status, json) => {
  const item = { type: 'custom_tool_call', id: 'i', call_id: 'c', name: 'shell' };
  const frames = [
    named({ type: 'response.output_item.added', item }),
    ...['say "', 'hi"\n'].map((delta) =>
      named({ type: 'response.custom_tool_call_input.delta', item_id: 'i', delta }),
    ),
    named({ type: 'response.output_item.done', item: { ...item, status, input: 'say "hi"\n' } }),
    named({ type: `response.${status}`, response: { status } }),
  ];
  expect((await summarise(fromResponse(new Response(frames.join(''))))).toolCalls).toEqual([
    { name: 'shell', arguments: json },
  ]);
});
