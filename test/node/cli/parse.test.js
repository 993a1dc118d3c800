import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseStep } from 'stepstream';
import { expect, test } from 'vitest';
import { start, stepstream } from '../../support/command.js';
import { scratchFolder } from '../../support/folders.js';
import { act, answer } from '../../support/steps.js';
import { bodyOf, chatText, PROVIDERS } from '../../support/wire.js';

const TEXT = act('go', '水獭\nswim');
const saved = (text) => `\ufeff\r\n${text.replace(/\r?\n/g, '\r\n')}\r\n`;

test.each([
  ['a transcript', TEXT],
  ...PROVIDERS.map((provider) => [provider, bodyOf(provider, { text: [TEXT] })]),
])('%s is read from a pipe, and from a file as Windows saves it', async (_name, content) => {
  const file = join(scratchFolder(), 'reply');
  writeFileSync(file, saved(content));
  for (const { stdout, code } of await Promise.all([
    stepstream(['parse', '--json'], content),
    stepstream(['parse', file, '--json']),
  ])) {
    expect([JSON.parse(stdout), code]).toEqual([parseStep(TEXT), 0]);
  }
});

test('a transcript that starts like a stream is still text', async () => {
  expect(JSON.parse((await stepstream(['parse', '--json'], `data: none yet\n${TEXT}`)).stdout).action).toBe(
    'go',
  );
});

test('--events prints JSON lines, and the flags reach the parser', async () => {
  const flags = ['--start', 'thought', '--label', 'action=Do', '--label', 'action=Use', '--until', 'action'];
  const { stdout } = await stepstream(['parse', '--events', ...flags], 'hm\nDo: go(x)\nFinal Answer: no');
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.at(-1).step).toMatchObject({ thought: 'hm', action: 'go', is_final: false });
});

test.each([
  ['a transcript', (text) => text],
  ['a stream', chatText],
])('%s shows live, and the command ends with the step while the pipe is open', async (_name, encode) => {
  const { child, output, ended } = start(['parse', '--until', 'action']);
  child.stdin.write(encode('Thought: early'));
  await expect.poll(() => output.stdout).toBe('Thought      early');
  child.stdin.write(encode('\nAction: go(x)'));
  expect((await ended).code).toBe(0);
});

test.each([[[]], [['--json']], [['--events']]])(
  'control characters are not passed to the terminal with %j',
  async (flags) => {
    const { stdout } = await stepstream(['parse', ...flags], answer('a\x1b[2J\x9b\rb'));
    expect(stdout).toContain('a\\u001b[2J\\u009b');
    expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  },
);

test('labels have colour where it is wanted', async () => {
  expect((await stepstream(['parse'], answer('4'), { FORCE_COLOR: '1' })).stdout).toContain('\x1b[32mAnswer');
});

test.each([
  [['missing.txt'], '', 'Cannot read missing.txt: ENOENT'],
  [['.'], '', 'EISDIR'],
  [[], Buffer.from(`\ufeff${TEXT}`, 'utf16le'), 'not UTF-8'],
  [[], chatText(TEXT), 'end mark'],
  [[], '{\n  "error": {"message": "Bad key"}\n}', 'Bad key'],
  [[], '<!DOCTYPE html>', 'HTML page'],
  [['--max-length', '5'], TEXT, 'maxLength (5)'],
  [['--until', 'never'], '', 'Allowed choices'],
  [['--label', 'verb=Do'], '', 'FIELD=WORD'],
  [['--json', '--events'], '', 'cannot be used with'],
])('an error names its cause: %j %#', async (args, input, cause) => {
  const { code, stderr } = await stepstream(['parse', ...args], input);
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
  expect(stderr).not.toContain('    at ');
});

test.each([':) Sure.\n', ': a note\n\n:(\n'])('a transcript that starts with %j is text', async (opening) => {
  expect(JSON.parse((await stepstream(['parse', '--json'], opening + TEXT)).stdout).action).toBe('go');
});

test('a stream that opens with many comments is a stream', async () => {
  const body = ': PROCESSING\n\n'.repeat(20) + bodyOf('openai-chat', { text: [answer('4')] });
  expect(JSON.parse((await stepstream(['parse', '--json'], body)).stdout).final_answer).toBe('4');
});

test('colour codes are dropped, even when a piece ends inside one', async () => {
  const { child, output, ended } = start(['parse']);
  child.stdin.write('\x1b[32;1m\x1b[1;3mThought: hm\x1b[');
  await expect.poll(() => output.stdout).toContain('hm');
  child.stdin.end('0m\n\x1b[1mAction:\x1b[0m go(x)');
  expect((await ended).stdout).toContain('{"thought":"hm","action":"go"');
});

test.each([
  ['<tool_call>{"name": "go", "arguments": {}}</tool_call>', 'hermes'],
  ['Sure.\n<tool_call>\n<function=go>\n</function>\n</tool_call>', 'qwenXml'],
  ['[TOOL_CALLS]go[ARGS]{}', 'mistral'],
])('%j gets a hint, and the flag that it names reads the call', async (text, name) => {
  expect((await stepstream(['parse'], text)).stderr).toContain(`--dialect ${name}`);
  expect(JSON.parse((await stepstream(['parse', '--json', '--dialect', name], text)).stdout).action).toBe(
    'go',
  );
});

test('prose gets no hint, and a call that is cut off does', async () => {
  expect((await stepstream(['parse'], 'Just [prose] and <b>tags</b>.')).stderr).toBe('');
  expect((await stepstream(['parse'], '<tool_call>{"name": "go", "arg')).stderr).toContain(
    '--dialect hermes',
  );
});

test('--max-actions lists the actions', async () => {
  const { stdout } = await stepstream(
    ['parse', '--json', '--max-actions', '2'],
    'Action: a(1)\nAction: b(2)',
  );
  expect(JSON.parse(stdout).actions).toMatchObject([{ action: 'a' }, { action: 'b' }]);
});

test.runIf(existsSync('/dev/full'))('output to a full disk gets a message, not a stack', () => {
  const stdio = ['pipe', openSync('/dev/full', 'w'), 'pipe'];
  const { status, stderr } = spawnSync(process.execPath, ['dist/node/cli/main.js', 'parse'], {
    input: TEXT,
    stdio,
    env: {},
  });
  closeSync(stdio[1]);
  expect([status, String(stderr)]).toEqual([
    1,
    'error: Cannot write the output: ENOSPC: no space left on device\n',
  ]);
});

test('a transcript in a dialect reads the same with CRLF', async () => {
  const text = '<function=go>\n<parameter=a>\none\ntwo\n</parameter>\n</function>'.replaceAll('\n', '\r\n');
  const { stdout } = await stepstream(['parse', '--json', '--dialect', 'qwenXml'], text);
  expect(JSON.parse(stdout).action_input).toBe('{"a":"one\\ntwo"}');
});
