import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { start, stepstream } from '../../support/command.js';
import { scratchFolder } from '../../support/folders.js';
import { serve, serveScript } from '../../support/server.js';
import { act, answer } from '../../support/steps.js';
import { bodyOf, chatText } from '../../support/wire.js';

test.concurrent.each([
  ['react', /calculator started.*\nObservation .*11\.4.*\nSettled.*\nHead start +the tool started \d+ ms/],
  ['plan', /Plan step 1: [^]*Plan +3\. /],
  ['reflexion', /Rejected[^]*Lesson[^]*Accepted/],
])('with no model set, the scripted one plays %s and says so', async (mode, shown) => {
  const { code, stdout, stderr } = await stepstream(['run', 'Any question', '--mode', mode]);
  expect([code, stderr]).toEqual([0, expect.stringContaining('scripted model')]);
  expect(stdout).toMatch(shown);
  expect(stdout).toMatch(/Answer +About 11\.4 Eiffel Towers/);
});

test('--memory keeps lessons and --workspace takes files', async () => {
  const folder = scratchFolder();
  const { url } = await serveScript([
    answer('No'),
    'NO',
    'Write it down',
    act('write_file', 'a.txt|hi'),
    answer('Done'),
    'YES',
  ]);
  const flags = [
    '--mode',
    'reflexion',
    '--memory',
    join(folder, 'memory.jsonl'),
    '--workspace',
    folder,
    '--json',
  ];
  const { stdout } = await stepstream(['run', 'Write', '--model', 'm', '--base-url', url, ...flags]);
  expect(JSON.parse(stdout).answer).toBe('Done');
  expect(readFileSync(join(folder, 'a.txt'), 'utf8')).toBe('hi');
  expect(JSON.parse(readFileSync(join(folder, 'memory.jsonl'), 'utf8'))).toMatchObject({
    task: 'Write',
    reflection: 'Write it down',
  });
});

test.each([
  [{ STEPSTREAM_API_KEY: 'for-this-server' }, 'for-this-server'],
  [{ ANTHROPIC_API_KEY: 'for-anthropic-only' }, undefined],
])('with %j in the environment, another base URL gets the key %s', async (keys, sent) => {
  const server = await serve((response) => response.end(bodyOf('anthropic', { text: [answer('Hi')] })));
  const env = {
    STEPSTREAM_PROVIDER: 'anthropic',
    STEPSTREAM_MODEL: 'm',
    STEPSTREAM_BASE_URL: server.url,
    ...keys,
  };
  expect((await stepstream(['run', 'Hello'], '', env)).code).toBe(0);
  expect(server.requests[0].headers['x-api-key']).toBe(sent);
});

test('a run with no answer exits non-zero', async () => {
  const { url } = await serveScript(() => 'Just prose');
  const { code, stderr } = await stepstream([
    'run',
    'Hi',
    '--model',
    'm',
    '--base-url',
    url,
    '--max-steps',
    '1',
  ]);
  expect([code, stderr]).toEqual([1, 'error: The run ended without an answer: maxSteps\n']);
});

test('Ctrl-C ends the run', async () => {
  const { url } = await serve((response) => response.write(chatText('Thought: slow')));
  const { child, output, ended } = start(['run', 'Hi', '--model', 'm', '--base-url', url]);
  await expect.poll(() => output.stdout).toContain('slow');
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ code: 130, stdout: expect.stringContaining('Run ended: aborted') });
});

test.each([
  [['--provider', 'ollama'], '--model'],
  [['--memory', 'm.jsonl'], '--mode reflexion'],
])('%j says what is missing', async (args, cause) => {
  expect(await stepstream(['run', 'Hi', ...args])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(cause),
  });
});

test('--mode agent plays several tools that overlap the stream', async () => {
  const { code, stdout } = await stepstream(['run', '--mode', 'agent']);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /(\[call_1_\d] web_search started[^]*){3}Settled.*\nHead start +the tools started \d+, \d+, \d+ ms/,
  );
});

test.each([
  [
    ['--max-actions', '2'],
    `${act('calculator', '1 + 1')}\n${act('calculator', '2 + 2')}`,
    answer('Done'),
    false,
  ],
  [
    ['--mode', 'agent', '--dialect', 'pythonic'],
    '[calculator(input="1 + 1"), calculator(input="2 + 2")]',
    'Done',
    true,
  ],
  [
    ['--mode', 'agent', '--dialect', 'pythonic', '--no-native-tools'],
    '[calculator(input="1 + 1"), calculator(input="2 + 2")]',
    'Done',
    false,
  ],
])('%j runs both calls', async (flags, calls, last, isNative) => {
  const { url, requests } = await serveScript([calls, last]);
  const { stdout } = await stepstream(['run', 'Hi', '--model', 'm', '--base-url', url, '--json', ...flags]);
  expect(JSON.parse(stdout).state.toolHistory.map(({ observation }) => observation)).toEqual(['2', '4']);
  expect(requests[0].tools !== undefined).toBe(isNative);
});

test('a run whose output is closed does not pass for a success', async () => {
  const { child, ended } = start(['run']);
  child.stdout.destroy();
  expect((await ended).code).toBe(141);
});
