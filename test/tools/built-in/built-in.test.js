import { calculator, documentSearch, tavily, webSearch } from 'stepstream';
import { expect, test } from 'vitest';
import { serve } from '../../support/server.js';
import { called } from '../../support/tools.js';

test.each([
  ['(25 * 3 + 100) / 7', '25'],
  ['0.1 + 0.2', '0.3'],
  ['-2 ** 2', '-4'],
  ['2 ^ 3 ^ 2', '512'],
  ['"sqrt(16) + max(1, 2)"', '6'],
  ['（３＋４）×２', '14'],
  ['{"expression": "6 * 7"}', '42'],
])('calculator: %s is %s', async (input, result) => {
  expect((await called(calculator(), input)).observation).toBe(result);
});

test.each([
  '1 / 0',
  'process.exit()',
  'x = 1',
  'f(x) = x',
  'constructor',
  '1,000 + 1',
  '1+'.repeat(600) + '1',
])('calculator refuses input %#', async (input) => {
  expect((await called(calculator(), input)).error.code).toBe('invalid_input');
});

test.each([
  ['otters', '1. Otters (u)\nThey hold hands.'],
  ['{"query": "OTTERS"}', '1. Otters (u)\nThey hold hands.'],
  ['北京的天气', '1. 天气\n北京今天晴。'],
  ['zebra', 'No results.'],
])('web_search finds %s in documents', async (input, observation) => {
  const backend = documentSearch([
    { title: 'Otters', content: 'They hold hands.', url: 'u' },
    { title: '天气', content: '北京今天晴。' },
  ]);
  expect((await called(webSearch(backend), input)).observation).toBe(observation);
});

test('web_search asks Tavily', async () => {
  const server = await serve((response) =>
    response.end('{"results":[{"title":"T","url":"u","content":"C"}]}'),
  );
  const tool = webSearch(tavily({ apiKey: 'secret', baseUrl: server.url }), { limit: 2 });
  expect((await called(tool, 'otters')).observation).toBe('1. T (u)\nC');
  expect(server.requests).toMatchObject([
    {
      url: '/search',
      headers: { authorization: 'Bearer secret' },
      body: { query: 'otters', max_results: 2 },
    },
  ]);
});

test("Tavily's error has no key", async () => {
  const server = await serve((response) => response.writeHead(401).end('secret is wrong'));
  await expect(tavily({ apiKey: 'secret', baseUrl: server.url })('q', { limit: 1 })).rejects.toThrow(
    '401: [redacted] is wrong',
  );
});
