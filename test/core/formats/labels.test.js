import { createReader, labelFormat, read } from 'stepstream/formats';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { outcomeOf, refused } from '../../support/formats.js';

const format = labelFormat(
  {
    plan: 'Plan:',
    score: ['Score:', 'Rating:'],
    sources: 'Sources:',
    ids: 'Ids:',
    mood: 'Mood:',
    note: 'Side Note:',
    done: 'Done:',
  },
  z
    .object({
      plan: z.string(),
      score: z.number(),
      sources: z.array(z.string()),
      ids: z.array(z.number()),
      mood: z.enum(['no', 'not_sure']),
      note: z.string().nullable(),
      done: z.boolean(),
    })
    .partial(),
);
const rows = (table, own = format) =>
  test.each(table)('%j', (text, expected) => expect(outcomeOf(text, own)).toEqual(expected));

describe('a label', () => {
  rows([
    ['Sure.\nPlan:\n a,\n\n b \n\nScore: 1', { plan: 'a,\n\n b', score: 1 }],
    ['\ufeffPlan: a\r\nb\r\nScore: 1\r\n', { plan: 'a\nb', score: 1 }],
    ['1. **PLAN**： a\n  > ## rating 2: 3\n- side_note: b', { plan: 'a', score: 3, note: 'b' }],
    ['**Plan: a** \nb**\n**Score: 3**', { plan: 'a \nb**', score: 3 }],
    ['**Plan: Ship it.** The tests **pass**', { plan: 'Ship it. The tests **pass**' }],
    ['**Plan: take 2 ** 3, or **a** at once**', { plan: 'take 2 ** 3, or **a** at once' }],
    ['Plan: Score: 1 and\nPlanet: b', { plan: 'Score: 1 and\nPlanet: b' }],
    ['Plan:', { plan: '' }],
    ['**1. Plan:** go\n**2. Score**: 4', { plan: 'go', score: 4 }],
    ['### 1. Plan: go\n### **2) Score:** 4\n## 3. **Mood**', { plan: 'go', score: 4 }],
    ['__Plan:__ go\n_Score_: 4', { plan: 'go', score: 4 }],
    ['## Plan\ngo\n## score \r\n4\n# Side Note', { plan: 'go', score: 4, note: '' }],
    ['Plan: go\n## Score\n4', { plan: 'go', score: 4 }],
    ['Sources:\n- a\n**2. Score:** 4', { sources: ['a'], score: 4 }],
    ['Sources:\n- a\n\n## 2. Score\n4', { sources: ['a'], score: 4 }],
    ['Plan: a\n## Plan\nb', { plan: 'a\n## Plan\nb' }],
    ['## Plan\na\n## Plan\nb', refused('ambiguous_value')],
    ...['## Score 4', '## Score board', '# score', 'Score', '_score: 4', '**2 Score:** 4'].map((line) => [
      `Plan: a\n${line}\nb`,
      { plan: `a\n${line}\nb` },
    ]),
    ['Plan: a <|im_end|>\n', { plan: 'a' }],
    ['Plan: close it with </s>', { plan: 'close it with </s>' }],
    ['Score: 1\nRating: 1', refused('ambiguous_value')],
    ['I cannot.', refused('no_value')],
  ]);
});

describe('a label that is not a word and a colon', () => {
  const own = labelFormat({
    a: '[[ ## a ## ]]',
    b: '## Summary',
    c: 'Step 1:',
    d: 'Step 12:',
    e: '答案：',
    f: 'Verdict',
  });
  rows(
    [
      ['[[ ## a ## ]]\nx [[ ## a ## ]]', { a: 'x [[ ## a ## ]]' }],
      ['**[[## A ##]]** x', { a: 'x' }],
      ['## Summary\nx\n## Summary of it', { b: 'x\n## Summary of it' }],
      ['**Step 12:** x\nStep 1: y\nStep 13: z', { d: 'x', c: 'y\nStep 13: z' }],
      ['答案: 四', { e: '四' }],
      ['Verdict\nx\nVerdict is y', { f: 'x\nVerdict is y' }],
      ['**verdict:** x', { f: 'x' }],
    ],
    own,
  );
});

describe('a fence', () => {
  rows([
    ['Plan:\n```yaml\nScore: 1\n```\nScore: 2', { plan: '```yaml\nScore: 1\n```', score: 2 }],
    ['Plan: ~~~\nScore: 1\n~~~', { plan: '~~~\nScore: 1\n~~~' }],
    ['Here:\n```text\nPlan: a\nScore: 2\n```\nEnjoy.', { plan: 'a', score: 2 }],
    ['```\nPlan: a\n```js\nb\n```\n```', { plan: 'a\n```js\nb\n```' }],
    ['```\nPlan: a\n```\nb\n```\n```', refused('ambiguous_value')],
    ...[
      'run ```sh\nls\n```',
      'do\n1. ```sh\n   ls\n   ```\n2. ~~~\n   ls\n   ~~~',
      'run: ```\nScore: 1\n```',
      'run ```yaml\nScore: 1\n```\n```\nScore: 2\n```',
      'run ```sh\nls```',
      'run ```ls```',
      'begin with ```json',
      'end with ```',
      'use ``` to open it',
      `run \`\`\`sh\n${'ls\n'.repeat(400)}\`\`\``,
    ].flatMap((plan) => [
      [`Plan: ${plan}\nScore: 4`, { plan, score: 4 }],
      [`Plan: ${plan}\nIds:\n\`\`\`json\n[4]\n\`\`\``, { plan, ids: [4] }],
    ]),
    ['Plan: a ```b```\nIds:\n```\n[4]\n```', { plan: 'a ```b```', ids: [4] }],
    ['```\nPlan: run ```sh\nls\n```\nScore: 4\n```', { plan: 'run ```sh\nls\n```', score: 4 }],
    ['Plan:\n```js\nlet a;\nScore: 1', refused('unclosed_value')],
  ]);
});

describe('a field that is no string', () => {
  rows([
    ['Score: "0.5"\nDone: True\nMood: not_sure', { score: 0.5, done: true, mood: 'not_sure' }],
    ['Score: 3\n\nHope that helps.', { score: 3 }],
    ['Mood: "no"\nSide Note: null', { mood: 'no', note: null }],
    ['Side Note: null and void', { note: 'null and void' }],
    ['Score:\nIds:\n```json\n[1, 2,]\n```', { ids: [1, 2] }],
    ['Score: **4**\nDone: true.\nMood: `no`\n\nThanks.', { score: 4, done: true, mood: 'no' }],
    ['Score: ```\n4\n```\nIds: `[1]`. // one', { score: 4, ids: [1] }],
    [
      'Score: My score is:\n4\nIds: Here they are:\n\n```json\n// all\n[1]\n```\nSee [note].',
      { score: 4, ids: [1] },
    ],
    ['Score: null\nIds: None\nMood: **null**\n\nThanks.', {}],
    ...[
      'Ids: 4, 7 (see [3])',
      'Ids: none found [1]',
      'Ids: see [1]\n- 4\n- 5',
      'Ids: none\n[1]',
      'Ids: [3] and 4',
      'Ids: [see note]\n[1]',
      'Ids: ["x"]\n[1]',
      'Ids: ```\nsee [1]\n```',
      'Ids: 4 and 7 and also:\n[1]',
      'Ids: null\n- 4',
      'Score: N/A\n\n1',
      'Score: unknown\n```\n1\n```',
      'Score: null\n4',
      'Done: null\ntrue',
      'Done: it depends\ntrue',
    ].map((text) => [text, refused('schema_mismatch')]),
    ['Score: 8/10', refused('schema_mismatch')],
    ['Score: 3\n4', refused('ambiguous_value')],
    ['Mood: maybe', refused('schema_mismatch')],
    ['Ids: [1, 2\nPlan: a', refused('unclosed_value')],
  ]);
});

describe("Markdown's list", () => {
  rows([
    [
      'Sources:\n  * a\n    more\n    - inner\n\n  * b - c\n\nThat is all.',
      { sources: ['a\n    more\n    - inner', 'b - c'] },
    ],
    ['Sources: 1. a\n2) b\nIds:\n- 1\n- -2', { sources: ['a', 'b'], ids: [1, -2] }],
    ['Sources:\n- a\n- score: 1\n  Score: 2\nScore: 3', { sources: ['a', 'score: 1\n  Score: 2'], score: 3 }],
    ['- Sources:\n  - a\n- Score: 3', { sources: ['a'], score: 3 }],
    ['Sources: ["a"]\n  - Score: 3', { sources: ['a'], score: 3 }],
    ...['---', '\n* * *', '- - -', '___ \nThanks.'].map((rule) => [
      `Sources:\n- a\n- --b\n${rule}\nScore: 1`,
      { sources: ['a', '--b'], score: 1 },
    ]),
    ['Sources:\n- a\n* * *', { sources: ['a'] }],
    ['Sources:\n- a\n- - -\n- b', refused('ambiguous_value')],
    ['Sources:\n* * *\na', refused('ambiguous_value')],
    ['Sources:\n- a\n\nOr else:\n- b', refused('ambiguous_value')],
    ['Sources:\n- a\n \n`a` is best:\n```\nx\n```', { sources: ['a'] }],
    ['Sources:\n- first line that\nwraps', refused('ambiguous_value')],
    ['Sources:\n1. Install:\n```sh\nnpm i\n```', refused('ambiguous_value')],
    ['Sources:\n1. Install\n\n~~~sh\nnpm i\n~~~', refused('ambiguous_value')],
    ['Sources:\n1. Install:\n\nnpm i', refused('ambiguous_value')],
    ['Sources:\nHere they are:\n- a\n- b', { sources: ['a', 'b'] }],
    ['Sources: I found these ones:\n\n  1. a\n  2. b', { sources: ['a', 'b'] }],
    ['Sources:\n- one of these:\n  - a', { sources: ['one of these:\n  - a'] }],
    ['Sources: a, b, and also:\n- c', refused('schema_mismatch')],
    ['Sources:\nOther notes:\n- c', refused('schema_mismatch')],
    ['Ids:\n- 1\n- two', refused('schema_mismatch')],
    ['Ids:\n- 9007199254740993', refused('schema_mismatch')],
  ]);
});

describe('reasoning', () => {
  rows([
    ['<think>\nPlan: a\n</think>Plan: b', { plan: 'b' }],
    ['Plan: a\nScore: 1\n</think>\n\nPlan: b', { plan: 'b' }],
    ['Plan: use <think> and </think>', { plan: 'use <think> and </think>' }],
    ['Plan: strip </think> tags', { plan: 'strip </think> tags' }],
    ['<think>\nPlan: a', refused('no_value')],
  ]);
});

test('each handler fires in the push that decides it', () => {
  const log = [];
  const reader = createReader(format)
    .onText('plan', (text) => log.push(text))
    .on('plan', (plan) => log.push({ plan }))
    .on('sources.*', (source) => log.push({ source }))
    .on('sources', (sources) => log.push({ sources }));
  const chunks = ['Plan: go', ' on\nSou', 'rces:', '\n- a\n', '- b', '\nMood: no'];
  expect(chunks.map((chunk) => (reader.push(chunk), log.splice(0)))).toEqual([
    ['go'],
    [' on'],
    [{ plan: 'go on' }],
    [],
    [{ source: 'a' }],
    [{ source: 'b' }, { sources: ['a', 'b'] }],
  ]);
  expect(reader.value).toEqual({ plan: 'go on', sources: ['a', 'b'] });
  expect([reader.isReady('plan'), reader.isReady('mood')]).toEqual([true, false]);
});

test('an item that may go on is never ready', () => {
  const items = [];
  const reader = createReader(format).on('sources.*', (item) => items.push(item));
  reader.push('Sources:\n- a\n- b that\nwraps\nScore: 4');
  expect([reader.end().partial.score, items]).toEqual([4, ['a']]);
});

test('a value that is not of its type is told which type to be', () => {
  expect(read('Done: Yes', format).problems[0].message).toMatch(/as true or false\.$/);
});

test('a problem names its field, and is at its label', () => {
  expect(read('Plan: a\nScore: 1\nRating: 2', format).problems).toEqual([
    { code: 'ambiguous_value', message: 'The field "Score:": It comes twice.', offset: 17 },
  ]);
});

test.each([
  [{}, undefined, /at least one label/],
  [{ a: '' }, undefined, /The label of 'a'/],
  [{ a: [] }, undefined, /The label of 'a'/],
  [{ a: 'A:\nB:' }, undefined, /one line/],
  [{ a: 'My Plan:', b: '**my_plan**:' }, undefined, /'a' and 'b' have the same label/],
  [{ a: 'A:' }, z.array(z.string()), /that of an object/],
  [{ a: 'A:' }, z.object({ b: z.string() }), /requires 'b', which has no label/],
])('a bad declaration is refused at once: %#', (labels, schema, message) => {
  expect(() => labelFormat(labels, schema)).toThrow(message);
});
