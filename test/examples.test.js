import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { answerText, readSSE } from 'stepstream';
import { createReActAgent } from 'stepstream/agents';
import { expect, onTestFinished, test } from 'vitest';
import { createApp } from '../examples/recipes/express.js';
import { parse } from '../examples/recipes/from-langchain.js';
import { chatHandler } from '../examples/recipes/route-handler.js';
import { collect } from './support/replies.js';

const node = async (...args) => (await promisify(execFile)(process.execPath, args)).stdout;
const agent = createReActAgent({
  model: ({ messages }) => [`Final Answer: You said ${messages[1].content}`],
});
const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{"message": "hi"}' };
const answerOf = async (response) => (await collect(readSSE(response).pipe(answerText()))).events.join('');

test("the README's example runs", async () => {
  const [, code] = /```js\n([^]*?)```/.exec(readFileSync('README.md', 'utf8'));
  expect(await node('--input-type=module', '-e', code)).toMatch(/toolResult[^]*'42'[^]*settled/);
});

test.each([
  ['plan', /started +Price[^]*planned +Add[^]*answered The trip costs 327/],
  ['reflexion', /rejected 381\nlesson.*\naccepted 391/],
  ['prometheus', /stepstream_tool_calls_total\{tool="calculator".*\} 1/],
])('the %s example runs', async (name, output) => {
  expect(await node('--import', 'tsx', `examples/${name}.ts`)).toMatch(output);
});

test('the Express recipe', async () => {
  const server = createApp(agent).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  expect(await answerOf(fetch(`http://127.0.0.1:${server.address().port}/api/chat`, post))).toBe(
    'You said hi',
  );
});

test('the route handler recipe', async () => {
  expect(await answerOf(chatHandler(agent)(new Request('http://localhost/api/chat', post)))).toBe(
    'You said hi',
  );
});

test('the LangChain recipe', () => {
  expect(parse('Look.\nAction: search\nAction Input: "otters"')).toMatchObject({
    tool: 'search',
    toolInput: 'otters',
  });
  expect(parse('Done.\nFinal Answer: 4').returnValues).toEqual({ output: '4' });
});
