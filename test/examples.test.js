import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createApp } from '../examples/recipes/express.js';
import { parse } from '../examples/recipes/from-langchain.js';

/** With no `paths` in its settings, tsx takes the built package, as a user's program would. */
const env = { ...process.env, TSX_TSCONFIG_PATH: 'tsconfig.build.json' };
const node = async (...args) => (await promisify(execFile)(process.execPath, args, { env })).stdout;

test("the README's examples run", async () => {
  const [list, parser, agent] = [...readFileSync('README.md', 'utf8').matchAll(/```js\n([^]*?)```/g)].map(
    ([, code]) => code,
  );
  expect(await node('--input-type=module', '-e', list)).toMatch(
    /^Book 2 days in Oslo[^]*'Ro'[^]*Book 3 days in Rome\ntrue/,
  );
  expect(await node('--input-type=module', '-e', parser)).toMatch(/toolResult[^]*sunny in Oslo[^]*settled/);
  expect(await node('--input-type=module', '-e', agent)).toBe('They are 42 and 1024.\n');
});

test.each([
  ['plan', /started +Price[^]*planned +Add[^]*answered The trip costs 327/],
  ['reflexion', /rejected 381\nlesson.*\naccepted 391/],
  ['research', /call_1_2 page 2 of 2[^]*of 4 messages[^]*of 4 messages\nFuji is/],
  ['prometheus', /stepstream_tool_calls_total\{tool="calculator".*\} 1/],
])('the %s example runs', async (name, output) => {
  expect(await node('--import', 'tsx', `examples/${name}.ts`)).toMatch(output);
});

test('the chat recipe, through Express, remembers and bills', async () => {
  const bill = vi.fn();
  const model = ({ messages }) => [`You said ${messages[1].content}`];
  const server = createApp({ model, userOf: async () => 'ann', bill }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const messages = ['user', 'assistant', 'user'].map((role, index) => ({
    role,
    parts: [{ type: 'text', text: `#${index}` }],
  }));
  const post = { method: 'POST', body: JSON.stringify({ id: 'c', messages }) };
  expect(await (await fetch(`http://127.0.0.1:${server.address().port}/api/chat`, post)).text()).toContain(
    'You said #0',
  );
  expect(bill.mock.calls).toMatchObject([['ann', { outputTokens: 0 }]]);
});

test('the LangChain recipe', () => {
  expect(parse('Look.\nAction: search\nAction Input: "otters"')).toMatchObject({
    tool: 'search',
    toolInput: 'otters',
  });
  expect(parse('Done.\nFinal Answer: 4').returnValues).toEqual({ output: '4' });
});
