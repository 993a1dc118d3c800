import { createReader, jsonFormat, labelFormat, read, tagFormat } from 'stepstream/formats';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { outcomeOf, readAtCuts, refused } from '../../support/formats.js';

const plan = z.object({ steps: z.array(z.string()), tries: z.number().default(1) });
const format = tagFormat({
  artifact: { children: ['file', 'shell', 'plan'] },
  file: {},
  shell: {},
  code: { unfence: true },
  plan: { body: jsonFormat(plan) },
});
const node = (tag, body, attributes = {}, closed = true) => ({ tag, attributes, closed, body });
const file = (...rest) => node('file', ...rest);
const rows = (table) =>
  test.each(table)('%j', (text, expected) => expect(outcomeOf(text, format)).toEqual(expected));

describe('prose', () => {
  rows([
    ['', []],
    [' \n', []],
    ['Hi.\n<file>a</file>\n\n<file>b</file> Bye. ', ['Hi.\n', file('a'), file('b'), ' Bye. ']],
    ['\ufeffHi', ['Hi']],
    ['<files> <fil <b>a</b> 1 < 2 <fi', ['<files> <fil <b>a</b> 1 < 2 <fi']],
    ['If a <file is big. Then <file>a</file>', ['If a <file is big. Then ', file('a')]],
    ['<artifact>Go <code>a</code></artifact>', [node('artifact', ['Go <code>a</code>'])]],
    ['<artifact/>', [node('artifact', [])]],
    ['a\n</file>', refused('stray_closer')],
    ['<artifact></shell></artifact>', refused('stray_closer')],
  ]);
});

describe('attributes', () => {
  rows([
    [
      `<file a="1 > 0" b='"' c=x/y d e = "" f=“g h”>x</file >`,
      [file('x', { a: '1 > 0', b: '"', c: 'x/y', d: '', e: '', f: 'g h' })],
    ],
    ['<file a="&lt;", b="2"\n/>', [file('', { a: '&lt;', b: '2' })]],
    ['<file id=3/>', [file('', { id: '3' })]],
    ['<file a="1" a="1"/>', [file('', { a: '1' })]],
    ['<file a="1" a="2"/>', refused('ambiguous_value')],
    ['<file a="say "hi" now"/>', refused('unclosed_tag')],
    ['<file a=\\"b\\"/>', refused('unclosed_tag')],
    ['<file', refused('unclosed_tag')],
    ['<file a="b', refused('unclosed_tag')],
  ]);

  test('__proto__ is a name like any other', () => {
    const [{ attributes }] = read('<file __proto__="x"/>', format).value;
    expect(Object.entries(attributes)).toEqual([['__proto__', 'x']]);
  });

  test('an opener that runs on is let go at its limit, and later tags are read', () => {
    const reader = createReader(format);
    reader.push(`<file a="${'x'.repeat(16_000)}`);
    expect(reader.value).toBeUndefined();
    reader.push(`${'x'.repeat(400)} <shell>ls</shell>`);
    expect(reader.value).toEqual([`<file a="${'x'.repeat(16_400)} `, node('shell', 'ls')]);
    expect(reader.end().problems).toMatchObject([{ code: 'long_opener', offset: 0 }]);
  });
});

describe('a raw body', () => {
  rows([
    ['<file>\n\n  a &lt; Array<b>\n\n  </file>', [file('\n  a &lt; Array<b>\n')]],
    ['<file>\r\na\r\nb\r\n</file>\r\n', [file('a\r\nb')]],
    ['<file> a </file>', [file(' a ')]],
    ['<file>\n  </file>', [file('')]],
    ['<file><shell>ls</shell></artifact></file>', [file('<shell>ls</shell></artifact>')]],
    ['<file>\n<file a="1">\nx\n</file>\n<file/>\n</file>', [file('<file a="1">\nx\n</file>\n<file/>')]],
    ['<file>\n  <file>x</file>\n</file>', [file('  <file>x</file>')]],
    ['<file>\nopen("<file>");\n</file>\n<file>\nb\n</file>', [file('open("<file>");'), file('b')]],
    ['<file>\n// cat <file>\n</file>', [file('// cat <file>')]],
    ['<file>\nf(<file>x\n</file>);\n</file>', [file('f(<file>x\n</file>);')]],
    ['<file>\na("</file>");\n</file>', [file('a("</file>");')]],
    ['<file>\n// up to </file>\nb\n</file>', [file('// up to </file>\nb')]],
    ['<file>\n// up to </file>\nprint(', refused('unclosed_tag')],
    [
      `<file>\n// up to </file>\n${'b'.repeat(1100)}\n</file>`,
      [file(`// up to </file>\n${'b'.repeat(1100)}`)],
    ],
    ['<file>\na </file>\n<file>\nb </file>\n', [file('a '), file('b ')]],
    ['<file>\nlet a;</file>\nDone.', [file('let a;'), '\nDone.']],
    ['<file>\na</file>\nAnd <file>\nb\n</file>', [file('a'), '\nAnd ', file('b')]],
    ['<file>\na</file><shell>ls</shell>', [file('a'), node('shell', 'ls')]],
    ['<artifact><file>\na</file></artifact>', [node('artifact', [file('a')])]],
    ['<file>\na</file> Done.', refused('unclosed_tag')],
    ['<file>\na\n<file>\nb\n</file>', refused('unclosed_tag')],
  ]);

  test('never shows half a closer, even where the text is cut in one', () => {
    const text = '<file>\nlet a;\n  </file>';
    for (let end = text.indexOf('</') + 2; end < text.length; end++)
      expect(read(text.slice(0, end), format).partial).toEqual([file('let a;', {}, false)]);
  });

  test("is ended by its parent's closer, and is then never ready", () => {
    const closed = [];
    const reader = createReader(format).on('file', ({ body }) => closed.push(body));
    reader.push('<artifact>\n<file>\na\n  </artifact>\n<file>b</file>');
    expect(reader.value).toEqual([node('artifact', [file('a', {}, false)]), file('b')]);
    expect(closed).toEqual(['b']);
    expect(['0', '0.body.0', '0.body.0.body', '1'].map((path) => reader.isReady(path))).toEqual([
      true,
      false,
      false,
      true,
    ]);
    expect(reader.end().problems).toMatchObject([{ code: 'unclosed_tag', offset: 11 }]);
  });
});

describe('unfence', () => {
  const code = (body) => [node('code', body)];
  rows([
    ['<code>\n```ts title="a"\nlet a;\n```\n</code>', code('let a;')],
    ['<code>```\r\na\r\n```</code>', code('a')],
    ['<code>\n\n  ~~~\n  a\n  ~~~\n\n</code>', code('  a')],
    ['<code>\n```md\n```\nls\n```\n```\n</code>', code('```\nls\n```')],
    ['<code>\n````md\n```\n````\n</code>', code('```')],
    ['<code>\n```\n```\n</code>', code('')],
    ['<code>\na\n```\nb\n```\n</code>', code('a\n```\nb\n```')],
    ['<code>\n```md\n```\nls\n```\nNo end.\n</code>', code('```\nls\n```\nNo end.')],
    ['<code>\n```sh\nls\n```\nThen run it.\n</code>', refused('ambiguous_value')],
    ['<code>\n```sh\nls\n```\nThen:\n```sh\npwd\n```\n</code>', refused('ambiguous_value')],
    ['<code>\n```sh\nls\n```\nThen:\n```sh\npwd\n```\nDone.\n</code>', refused('ambiguous_value')],
    ['<code>\n```md\n```sh\nls\n```\n```\npwd\n```\n```\n</code>', code('```sh\nls\n```\n```\npwd\n```')],
    ['<code>\n```js\nrun(a);```\n</code>', code('run(a);')],
    ['<code>\n```js\nlet a = `b`\n```\n</code>', code('let a = `b`')],
    ['<code>\n```js\nlet a = `b`\n</code>', code('let a = `b`')],
    ['<code>\n```md\nUse ``` \nor ```\n```\n</code>', code('Use ``` \nor ```')],
    ['<code>```a```</code>', code('```a```')],
  ]);

  test('holds a fence that comes within a token, with blanks after it', () => {
    const reader = createReader(format);
    for (const token of ['<code>\n```js\n', 'run', '();``` ', '\n</code>']) reader.push(token);
    expect(reader.end().value).toEqual(code('run();'));
  });
});

describe('code in the prose', () => {
  const asProse = (text) => [text, [text]];
  rows([
    asProse('Use `<file>` and ``a ` </file>``.'),
    asProse('So:\n```xml\n<file>a</file>\n```\nSee?'),
    asProse('So:\n~~~\n```\n<file>a</file>\n~~~'),
    asProse('```js\nf("<file>a</file>")\n```'),
    ['It`s <file>a</file>\nand `b`', ['It`s ', file('a'), '\nand `b`']],
    ['`a` <file>b</file> `c`', ['`a` ', file('b'), ' `c`']],
    ...[
      '1. ```sh\n   ls\n   ```\n\n',
      '- ~~~sh\n  ls\n  ~~~\n',
      'Run: ```sh\nls\n```\n',
      'Run: ```\nls\n```\nOr:\n```\n<shell>b</shell>\n```\n',
      'Run: ```sh\nls```\n',
      'Run ```ls```\n',
      '1. ```xml\n   <file>b</file> `x`\n   ```\n',
      'A block begins with ```json\n',
      'It ends with ```\n',
      `Run: \`\`\`sh\n${'ls\n'.repeat(400)}\`\`\`\n`,
    ].flatMap((prose) => [
      [`${prose}<file>a</file>`, [prose, file('a')]],
      [`${prose}<file>\n\`\`\`sh\na\n\`\`\`\n</file>`, [prose, file('```sh\na\n```')]],
    ]),
    [
      '```xml\n<file>a</file> Run: ```sh\nls\n```\n<file>b</file>\n```',
      [file('a'), ' Run: ```sh\nls\n```\n', file('b')],
    ],
    ['```sh\nls\n```\n<file>a</file>', ['```sh\nls\n```\n', file('a')]],
    ['\n```xml\n\n<file>a</file>```\nDone.', [file('a'), '\nDone.']],
    ['<think>a</think>\n```\n<file>a</file>\n```', [file('a')]],
  ]);
});

describe('reasoning', () => {
  rows([
    ['<think>\n<file>a</file> `\n</think>\n\nHi <file>b</file>', ['Hi ', file('b')]],
    ['Perhaps <file>a</file>.\n</think>\n<file>b</file>', [file('b')]],
    ['I will write <file a="1"> now.</think>\n<file>b</file>', [file('b')]],
    ['<file>\n</think>\n<file/>\n</file>', [file('</think>\n<file/>')]],
    ['Like\n```\n</think>\n<file>b</file>', [file('b')]],
    ['<file>\n</think>\nlet a', refused('unclosed_tag')],
    ['<file>\n<think>a</think>\n<shell>b</shell>\n</file>', [file('<think>a</think>\n<shell>b</shell>')]],
    ['Write <think> and </think>, or `</think>`.', ['Write <think> and </think>, or `</think>`.']],
    ['Hi.\n<think><file>a</file></think>', ['Hi.\n<think><file>a</file></think>']],
    ['<file/>It drops the </think> tag.', [file(''), 'It drops the </think> tag.']],
    ['<file/> or not </think>', []],
    ['<think><file>a</file>', refused('no_value')],
  ]);

  test('has the tags that reasoningTags gives', () => {
    const own = tagFormat({ a: {} }, { reasoningTags: [['[[', ']]']] });
    expect(outcomeOf('[[<a/>]]<think>', own)).toEqual(['<think>']);
  });
});

describe('a JSON body', () => {
  rows([
    ['<plan>\n```json\n{steps: ["a",]}\n```\n</plan>', [node('plan', { steps: ['a'], tries: 1 })]],
    [
      '<artifact><plan>{"steps":[],"tries":"2"}</plan></artifact>',
      [node('artifact', [node('plan', { steps: [], tries: 2 })])],
    ],
    [
      '<file>a</file><plan>{"plan":{"steps":["b"]}}</plan>',
      [file('a'), node('plan', { steps: ['b'], tries: 1 })],
    ],
    ['<plan>{"steps":["a</plan><file>b</file>', refused('unclosed_value')],
    ['<plan>{"steps":{}}</plan>', refused('schema_mismatch')],
    ['<plan/>', refused('no_value')],
  ]);

  test('streams, and is ready only if it fits', () => {
    const plans = [];
    const reader = createReader(format).on('plan', ({ body }) => plans.push(body));
    reader.push('<plan>{"steps":["bo');
    expect(reader.value).toEqual([node('plan', { steps: ['bo'] }, {}, false)]);
    reader.push('il"]}</plan><plan>{"tries":2}</plan><plan>{"steps":["a</plan>');
    expect(plans).toEqual([{ steps: ['boil'] }]);
    expect(['0', '1', '1.body.tries', '2', '2.body.steps.0'].map((path) => reader.isReady(path))).toEqual([
      true,
      false,
      true,
      false,
      false,
    ]);
  });

  test('that is broken takes nothing back', () => {
    const { events } = readAtCuts('<file>a</file><plan>{"steps":[</plan><file>b</file>', format);
    expect(events.map(({ type }) => type)).not.toContain('fieldsCancelled');
  });
});

test('each handler fires in the push that decides it', () => {
  const log = [];
  const reader = createReader(format)
    .onText('', (text) => log.push(`prose ${text}`))
    .onStart('file', ({ attributes, body }, path) =>
      log.push(`start ${attributes.path}${body} at ${path.join()}`),
    )
    .onText('file', (text) => log.push(`text ${text}`))
    .on('file', ({ body }) => log.push(`file ${body}`))
    .on('artifact', ({ body }) => log.push(`artifact ${body.length}`));
  const chunks = ['Hi <art', 'ifact><file path="a"', '>', '\nArray<s', '>\n</fi', 'le>', '</artifact>'];
  expect(chunks.map((chunk) => (reader.push(chunk), log.splice(0)))).toEqual([
    ['prose Hi '],
    [],
    ['start a at 1,body,0'],
    ['text Array<s'],
    ['text >'],
    ['file Array<s>'],
    ['artifact 1'],
  ]);
  expect([reader.isReady('file'), reader.isReady('shell')]).toEqual([true, false]);
});

test('the events alone say which tag a path leads into', () => {
  expect(readAtCuts('<file a="1">x</file>', format).events.slice(1, 7)).toEqual([
    { type: 'fieldStart', path: [0] },
    { type: 'fieldReady', path: [0, 'tag'], value: 'file' },
    { type: 'fieldReady', path: [0, 'attributes'], value: { a: '1' } },
    { type: 'fieldStart', path: [0, 'body'] },
    { type: 'fieldDelta', path: [0, 'body'], text: 'x' },
    { type: 'fieldReady', path: [0, 'body'], value: 'x' },
  ]);
});

test('tags nest 256 levels deep, and no deeper', () => {
  const tree = tagFormat({ a: { children: ['a'] } });
  const nested = (depth) => read('<a>'.repeat(depth) + '</a>'.repeat(depth), tree);
  expect(nested(256).ok).toBe(true);
  expect(nested(257).problems[0]).toMatchObject({ code: 'too_deep', offset: 768 });
});

test.each([
  [{}, /at least one tag/],
  [{ '<a>': {} }, /no tag name/],
  [{ a: true }, /declared with an object/],
  [{ a: { children: ['b'] } }, /'a' has the child 'b', which is not declared/],
  [{ a: { children: 'a' } }, /list of tag names/],
  [{ a: { raw: true } }, /no option 'raw'/],
  [{ a: { body: plan } }, /must come from jsonFormat/],
  [{ a: { body: labelFormat({ b: 'B:' }) } }, /must come from jsonFormat/],
  [{ a: { children: [], unfence: true } }, /cannot have body or unfence/],
])('a bad declaration is refused at once: %#', (tags, message) =>
  expect(() => tagFormat(tags)).toThrow(message),
);

test('a selector that is no declared tag is refused', () => {
  expect(() => createReader(format).on('flie', () => {})).toThrow(/no tag 'flie'/);
});
