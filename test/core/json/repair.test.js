import { expect, test } from 'vitest';
import { repairJson } from '../../../src/core/json/repair.ts';

const { raw } = String;

test.each([
  ['{path: /var//log\n}', { path: '/var//log' }],
  ['{glob: src/**/x}', { glob: 'src/**/x' }],
  ['{url: https://example.org/a}', { url: 'https://example.org/a' }],
  ['{"a": 1, //one\n"b": /* two */ 2// three\n}', { a: 1, b: 2 }],
  ["{'n': (1), 'list': (1,)}", { n: 1, list: [1] }],
  [raw`{'text': '\x41\U0001F9A6\101\n'}`, { text: 'A🦦A\n' }],
  [raw`{'path': 'C:\x64\101'}`, { path: raw`C:\x64\101` }],
])('%s is respelt', (text, value) => {
  expect(JSON.parse(repairJson(text))).toEqual(value);
});

test.each([
  '{path: /var //log\n}',
  '{path: //server/share\n}',
  '{globs: [/*.js, a/*/b]}',
  '{cmd: ls /*/x/*/ y}',
  raw`{path: dir1\new}`,
  '{"n": 1 # one\n}',
])('%s could lose content, and is refused', (text) => {
  expect(repairJson(text)).toBeUndefined();
});

test('a key that is given twice is refused, with the reason', () => {
  expect(() => repairJson('{a: 1, a: 2}')).toThrow('given twice');
});
