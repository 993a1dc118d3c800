import { createStepParser } from 'stepstream/core';
import { toolTags } from 'stepstream/dialects';
import { expect, test } from 'vitest';
import { TOOLS } from '../../support/dialects.js';

const CALL = '<tool_call>{"name": "f", "arguments": {"n": 1}}</tool_call>\n';

function settle(text, pushSize, options) {
  let last;
  const dialect = toolTags({ tools: TOOLS });
  const parser = createStepParser((event) => (last = event), { dialect, ...options });
  for (let at = 0; at < text.length; at += pushSize) parser.push(text.slice(at, at + pushSize));
  parser.end();
  return last;
}

test.each([
  ['broken calls', '<tool_call>'.repeat(300)],
  ['tags in a value', `<f>\n<text>${'<b>'.repeat(810_000)}</text>\n</f>\n`],
  ['tags in prose', `Say ${'<s>'.repeat(210_000)}\n`],
  ['openers in a fence', `\`\`\`\n${'<tool_call>'.repeat(210_000)}\n\`\`\`\n`],
])('after too many %s, the rest of a reply is ignored, and that is a problem', (_name, flood) => {
  const settled = settle(CALL + flood + CALL, Infinity);
  expect(settled.actions).toHaveLength(1);
  expect(settled.problems[0].code).toBe('malformed_call');
});

test('the place where reading stops does not depend on the cut', () => {
  const text = `${CALL}Say ${'<s>'.repeat(210_000)}`;
  expect(JSON.stringify(settle(text, 1001)) === JSON.stringify(settle(text, Infinity))).toBe(true);
});

test('a value with fewer tags is read whole', () => {
  const text = '<b>'.repeat(300_000);
  const { actions, problems } = settle(`<f>\n<text>${text}</text>\n</f>`, Infinity);
  expect([actions[0].input === JSON.stringify({ text }), problems]).toEqual([true, []]);
});

test('whole calls do not count toward the limit', () => {
  const { actions, problems } = settle(CALL.repeat(40_000), Infinity, { maxActions: 40_000 });
  expect([actions.length, problems]).toEqual([40_000, []]);
});
