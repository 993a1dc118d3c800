import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stepstream } from '../../support/command.js';
import { scratchFolder } from '../../support/folders.js';
import { bodyOf } from '../../support/wire.js';

const saved = (text) => `\ufeff\r\n${text.replaceAll('\n', '\r\n')}\r\n`;
const scored = { type: 'object', properties: { score: { type: 'number' } } };

function parse(format, text, ...flags) {
  const file = join(scratchFolder(), 'format.json');
  writeFileSync(file, typeof format === 'string' ? format : saved(JSON.stringify(format, null, 2)));
  return stepstream(['parse', '--format-file', file, ...flags], text);
}

test.each([
  [
    { json: null, options: { lines: true }, id: 'passed over' },
    bodyOf('anthropic', { text: ['{"a":1}\n{"a":2}'] }),
    [{ a: 1 }, { a: 2 }],
  ],
  [{ labels: { score: 'Score:', end: 'End:' }, schema: scored }, saved('Score: 4\nEnd:'), { score: 4 }],
  [
    { tags: { a: {}, b: { json: scored } } },
    saved('<a>\nx\ny\n</a><b>{score:"4"}</b>'),
    [{ body: 'x\ny' }, { body: { score: 4 } }],
  ],
])('%j is read from a file as Windows saves it', async (format, text, value) => {
  const { stdout, code } = await parse(format, text, '--json');
  expect([JSON.parse(stdout), code]).toMatchObject([{ ok: true, value }, 0]);
  expect(Object.keys(JSON.parse(stdout).value)).toEqual(Object.keys(value));
});

test.each([
  { model: 'Golf', year: 2020 },
  { choices: ['a'] },
  { error: 'none' },
  { message: 'hi', done: true },
])('the reply %j is not taken for the body of a response', async (value) => {
  const { stdout } = await parse({ json: null }, JSON.stringify(value), '--json');
  expect(JSON.parse(stdout)).toEqual({ ok: true, value });
});

test("Ollama's lines are still a stream", async () => {
  const line = (content, done) =>
    JSON.stringify({ model: 'm', created_at: 'now', message: { content }, done });
  const { stdout } = await parse({ json: null }, `${line('[1,', false)}\n${line('2]', true)}\n`, '--json');
  expect(JSON.parse(stdout).value).toEqual([1, 2]);
});

test('fields are shown as text, and problems are named', async () => {
  const { stdout, stderr, code } = await parse({ tags: { a: {} } }, '<a b="c">\u001b[2J</a><a>');
  expect(stdout).toBe('0.tag  "a"\n0.attributes  {"b":"c"}\n0.body  "\\u001b[2J"\n1.tag  "a"\n');
  expect([stderr, code]).toEqual(['problem: unclosed_tag at 17: <a> is never closed.\n', 1]);
});

test.each([
  ['{"tags":', /format\.json: .*JSON/],
  [scored, /exactly one of "json", "tags" and "labels"/],
  [{ tags: { a: { children: ['b'] } } }, /'b', which is not declared/],
])('a bad format file is named with its fault: %#', async (format, message) => {
  expect(await parse(format, '')).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
});
