import { parseStep } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { anyDialect, minimax, toolTags } from 'stepstream/dialects';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test } from 'vitest';
import { eventsAtEveryCut } from '../../support/every-cut.js';
import { ran } from '../../support/steps.js';

const object = (properties) => ({ type: 'object', properties });
const listOf = (items) => ({ type: 'array', items });
const [string, integer] = [{ type: 'string' }, { type: 'integer' }];
const tools = Object.entries({
  open: object({ path: string, line: integer, content: string }),
  clock: object({}),
  think: object({ thought: string }),
  search: object({ query: string }),
  order: {
    ...object({
      ship: { anyOf: [{ $ref: '#/$defs/Address' }, { type: 'null' }] },
      rows: listOf(object({ sku: string, count: integer })),
      grid: listOf(listOf(integer)),
      pair: { type: 'array', prefixItems: [string, integer] },
      scores: { type: 'object', additionalProperties: integer },
    }),
    $defs: { Address: object({ zip: string, floor: integer }) },
  },
}).map(([name, parameters]) => ({ type: 'function', function: { name, description: '', parameters } }));

/** What a dialect makes of a text, which must be the same in `anyDialect` and at any cut. */
function read(create, text) {
  const [result, inAny] = [create, anyDialect].map((each) => {
    const { actions, step, problems } = eventsAtEveryCut(text, { dialect: each({ tools }) }).at(-1);
    return {
      calls: actions.map(({ action, input }) => [action, JSON.parse(input)]),
      prose: step.final_answer ?? step.thought,
      offsets: problems.map(({ offset }) => offset),
    };
  });
  expect(inAny).toEqual(result);
  return result;
}

const OPEN = '<open>\n<path>a.md</path>\n</open>';
const ONE_LINE = '<open><path>a.md</path></open>';
const A = ['open', { path: 'a.md' }];

// prettier-ignore
const NESTED = [
  ['<ship><zip>007</zip><floor>3</floor></ship>', { ship: { zip: '007', floor: 3 } }],
  ['<ship>\n  <zip>12</zip>\n</ship>', { ship: { zip: '12' } }],
  ['<ship>null</ship><rows></rows><scores>\n</scores>', { ship: null, rows: [], scores: {} }],
  ['<rows><item><sku>1</sku><count>2</count></item><item><sku></sku></item></rows>', { rows: [{ sku: '1', count: 2 }, { sku: '' }] }],
  ['<rows><row><sku>a</sku></row></rows>', { rows: [{ sku: 'a' }] }],
  ['<rows>[{"sku": "a"}]</rows>', { rows: [{ sku: 'a' }] }],
  ['<grid><item><item>1</item><item>2</item></item><item></item></grid>', { grid: [[1, 2], []] }],
  ['<pair><item>1</item><item>2</item></pair><scores><item>5</item></scores>', { pair: ['1', 2], scores: { item: 5 } }],
];
const BADLY_NESTED = [
  '<ship><zip>1</zip><zip>2</zip></ship>',
  '<ship><zip>1</zip></rows>',
  '<ship><zip>1</zip> and more</ship>',
  '<rows><sku>a</sku><count>1</count></rows>',
  '<rows></rows><rows></rows>',
];

describe('toolTags', () => {
  test.each([
    [`Let me look.\n${OPEN}`, 'Let me look.'],
    [`Let me read "a.md":\n\n  ${OPEN}`, 'Let me read "a.md":'],
    [`Here goes: ${OPEN}`, 'Here goes:'],
    [`Let me look. ${ONE_LINE}`, 'Let me look.'],
    [`我看看。${ONE_LINE}<|im_end|>`, '我看看。'],
    [`\`\`\`\ncode\n\`\`\`\n${ONE_LINE}\n`, '```\ncode\n```'],
    [OPEN.replaceAll('\n', '\r\n'), ''],
    ['<open>\n{"path": "a.md"}\n</open>', ''],
    ['<open>{path: "a.md",}</open>', ''],
    [`<think>Maybe\n<clock></clock>\nNo.</think>${OPEN}`, ''],
    [`<think></think>${OPEN}`, ''],
    ['Let me look.\n<open path="a.md"></open>', 'Let me look.'],
    ["Let me look. <open path='a.md' />", 'Let me look.'],
    ['<open path="a.md">\n</open>', ''],
    ['<open>\n```json\n{"path": "a.md"}\n```\n</open>', ''],
    ['Let me look. <open>\n```\n{"path": "a.md"}\n```\n</open>', 'Let me look.'],
    [`\`\`\`xml\n${OPEN}\n\`\`\``, '```xml\n```'],
    ['<think>Hm.</think>\n```\n<open path="a.md"/>\n```', '```\n```'],
  ])('reads %j', (text, prose) => expect(read(toolTags, text)).toEqual({ calls: [A], prose, offsets: [] }));

  test('reads several calls, and types their values', () => {
    const text = `${OPEN}\n<clock></clock><open><line>7</line><path>007</path><mode>r</mode></open>`;
    expect(read(toolTags, text).calls).toEqual([
      A,
      ['clock', {}],
      ['open', { line: 7, path: '007', mode: 'r' }],
    ]);
  });

  test('reads tags with no body, and types their attributes', () => {
    expect(read(toolTags, '<clock/>\n<clock /><open line="7" path="0/7"/>').calls).toEqual([
      ['clock', {}],
      ['clock', {}],
      ['open', { line: 7, path: '0/7' }],
    ]);
  });

  test.each(['<clock/>\nis the call.', `\`\`\`xml\n${OPEN}\n\`\`\`\nis the call.`])(
    '%j is doubtful',
    (text) => {
      const { actions } = eventsAtEveryCut(text, { dialect: toolTags({ tools }) }).at(-1);
      expect(actions).toMatchObject([{ doubtful: true }]);
    },
  );

  test.each([
    'const a: Array<string> = b < c && "&lt;";\n',
    '<html>\n  <content>x</content>\n  <p>y</p>\n</html>',
    'Put it in <content> tags, and end with </open>.',
    'It ends at </content>, as a rule.',
    `Like this:\n<open>\n<path>b</path>\n<content>c</content>\n</open>\nand so on`,
  ])('keeps the value %j', (content) => {
    const text = `<open>\n<path>a.md</path>\n<content>\n${content}\n</content>\n</open>`;
    expect(read(toolTags, text).calls).toEqual([['open', { path: 'a.md', content }]]);
  });

  test.each(NESTED)('reads %j', (body, args) => {
    expect(read(toolTags, '<order>\n'.concat(body, '\n</order>')).calls).toEqual([['order', args]]);
  });

  test.each([
    `Write ${ONE_LINE} to read a file.`,
    `Write ${ONE_LINE}`,
    `For example: ${ONE_LINE}`,
    `${ONE_LINE} reads a file.`,
    `Tools:\n1. ${ONE_LINE} reads a file\n- ${ONE_LINE}\n> ${ONE_LINE}`,
    `Like \`${ONE_LINE}\` or "${ONE_LINE}".`,
    `So:\n\`\`\`xml\n${OPEN}\n\`\`\``,
    `So:\n~~~\n${OPEN}\n~~~`,
    `So:\n\n    <open>\n    <path>a.md</path>\n    </open>`,
    '<open> is the tag that reads a file.',
    'Which tag? <open>',
    '<clock/> tells the time.',
    'Use <clock/>',
    '<open path="a.md"> is how it begins.',
    '<open>a.md</open> would be wrong.',
    'So:\n```xml\n<clock/>\n```',
    '```html\n<search>\n<query>a</query>\n</search>\n```\nis the page.',
    'So:\n<open>{path}</open>',
    'A page:\n<search>\n<form action="/">\n</form>\n</search>',
    '<other>\n<path>a.md</path>\n</other>',
  ])('takes %j for prose', (text) =>
    expect(read(toolTags, text)).toEqual({ calls: [], prose: text, offsets: [] }),
  );

  test.each([
    '<open>\n<path>a</path>\n<path>b</path>\n</open>',
    '<open>\n<path>a</path> or <path>b</path>\n</open>',
    '<open>\n<path>a</path></path>\n</open>',
    '<open>\n<file>a</file>\n</open>',
    '<open>a.md</open>',
    '<open>\na.md\n</open>',
    '<open>a\nb</open>',
    '<open file="a"/>',
    '<open path=a/>',
    '<open path="a&amp;b"></open>',
    '<open path="a" path="b"/>',
    '<open path="a">\ntext\n</open>',
    '<open path="a"><line>1</line></open>',
    '<open>\n{"path": "a"}\n<line>1</line>\n</open>',
    '<order>\n<ship><zip>1</zip><zip>2</zip></ship>\n</order>',
  ])('refuses %j alone', (broken) => {
    const text = `${OPEN}\n${broken}\n${OPEN}`;
    expect(read(toolTags, text)).toEqual({ calls: [A, A], prose: '', offsets: [OPEN.length + 1] });
  });

  test.each([
    '<open>\n<path>a.md\n</open>',
    '<open>\n<path>a.md\n<line>1</line>\n</open>',
    '<open>\n<path>a.md</path>',
    '<open path="a.',
    '<open path="a.md">',
    ...BADLY_NESTED.map((body) => `<order>\n${body}\n</order>`),
  ])('refuses %j', (text) => expect(read(toolTags, text)).toEqual({ calls: [], prose: '', offsets: [0] }));

  test('reads no tag with no list of tools', () => {
    expect(parseStep(OPEN, { dialect: toolTags() }).final_answer).toBe(OPEN);
  });

  test.each([{ input: '\n two\nlines\n' }, { input: 'a</input>\n<b>' }, { 'odd key': 1 }])(
    'an agent shows the past call %j in a form that reads back',
    async (args) => {
      const model = scriptedModel([`<f>${JSON.stringify(args)}</f>`, 'Done']);
      await ran(createAgent({ model, tools: { f: () => 'ok' }, dialect: toolTags(), nativeTools: false }));
      const [system, , call] = model.requests[1].messages;
      const dialect = toolTags({ tools: [{ function: { name: 'f' } }] });
      expect(JSON.parse(parseStep(call.content, { dialect }).action_input)).toEqual(args);
      expect(system.content).toContain('Name the outer tag after the tool');
    },
  );
});

describe('minimax', () => {
  const MM = ']<]minimax[>[';
  const marked = (text) => text.replaceAll('<', `${MM}<`);
  const call = (name, body) =>
    `${marked(`<tool_call>\n<invoke name="${name}">`)}${body}${marked('</invoke>\n</tool_call>')}`;
  const CALL = call('open', marked('<path>a.md</path>'));

  test.each([
    [`Let me look.${CALL}[e~[`, 'Let me look.'],
    [`</mm:think>${CALL}`, ''],
    [`<mm:think>Maybe ${call('clock', '')} No.</mm:think>${CALL}`, ''],
    [CALL.replaceAll('[<', '[ <'), ''],
    [CALL.replaceAll('\n', ''), ''],
    [call('open', `\n${MM}<path>a.md</path>\n`), ''],
    [`${MM}<tool_call>{"name": "open", "arguments": {"path": "a.md"}}${MM}</tool_call>`, ''],
  ])('reads %j', (text, prose) => expect(read(minimax, text)).toEqual({ calls: [A], prose, offsets: [] }));

  test.each(NESTED)('reads %j', (body, args) => {
    expect(read(minimax, call('order', marked(body))).calls).toEqual([['order', args]]);
  });

  test('with no schema, items are a list, and values are strings', () => {
    const body = marked('<a><item>1</item></a><b><c>2</c></b>');
    expect(read(minimax, call('other', body)).calls).toEqual([['other', { a: ['1'], b: { c: '2' } }]]);
  });

  test.each(['\na[0]<b>]<]\n', '<content>x</content>', 'cat <path> </content> x'])(
    'keeps the value %j',
    (content) => {
      const text = call('open', `${MM}<content>${content}${MM}</content>`);
      expect(read(minimax, text).calls).toEqual([['open', { content }]]);
    },
  );

  test.each([...BADLY_NESTED, '<ship>text<zip>1</zip></ship>', '<ship><zip>1</ship>'])(
    'refuses %j alone',
    (body) => {
      const text = CALL + call('order', marked(body)) + CALL;
      expect(read(minimax, text)).toEqual({ calls: [A, A], prose: '', offsets: [CALL.length] });
    },
  );

  test.each(['See [1]', 'a[i]<b', 'The token is `]<]minimax[>[<invoke name="open">`.'])(
    'takes %j for prose',
    (text) => {
      expect(read(minimax, text)).toEqual({ calls: [], prose: text, offsets: [] });
    },
  );
});
