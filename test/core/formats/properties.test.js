import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { createReader, jsonFormat, labelFormat, tagFormat } from 'stepstream/formats';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { randomRuns } from '../../support/depth.js';
import { chunksOf, readAtCuts, stream } from '../../support/formats.js';

const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 6 }), fc.integer({ min: 1, max: 60 })), {
  minLength: 1,
});
const textsOf = (pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: 'max' }).map((all) => all.join(''));
const check = (runs, ...property) =>
  fc.assert(fc.property(...property), { seed: 35, numRuns: randomRuns(runs) });

// prettier-ignore
const COMMON = [
  '<think>', '</think>', '```', '\n```\n', '\n```json\n', '`', '``', '\n~~~\n', '\n', '\n', '\r\n', '\r', ' ', '  ', '\t', ' '.repeat(17),
  'word', '7', '🦦', '\ud83e', '水', '\ufeff', '\u3000', '<|im_end|>', '"', "'", '{', '}', '[', ']', ',', '{"a":', '{"a":[1,"x"]}', '{"a":["',
];
// prettier-ignore
const JSON_PIECES = [
  '{"a":[', '{"b":"', '"b":', '"c":', '{b:', '"no"', 'true', 'null', '-1.5e3', '9007199254740993', '\\', '\\n', '\\u00e9', '\\d', '“', '”', ':',
  '// c\n', '/*', '*/', '"}', ']}', '{"b":"x"}', '{"w":{"b":"x"}}', '(', ')', 'None',
];
// prettier-ignore
const TAG_PIECES = [
  '<a>', '</a>', '<b>', '</b>', '\n<b>\n', '\n</b>\n', '\n</a>', '<c>', '<c>\n```\n', '</c>', '<j>', '</j>', '<b', '</b', '<', '>', '/>', '/', ' x="', ' y=', '=',
  ' '.repeat(130), 'x'.repeat(1020),
];
// prettier-ignore
const LABEL_PIECES = [
  '\nText:', '\nText: ', '\n**Text: ', '**', '\nList:', '\n## number:', '\nObject: ', '\nMaybe: ', 'null', '\n[[ m ]]', '[[', 'Te', 'xt', ':', '\n- ', '\n  * ', '\n2.', '-',
];

const object = z.object({ a: z.array(z.unknown()), b: z.string(), c: z.enum(['no', 'not']) }).partial();
const labelled = z.object({
  text: z.string(),
  list: z.array(z.string()),
  number: z.number(),
  object,
  maybe: z.string().nullable(),
});
const tags = tagFormat({
  a: { children: ['a', 'b', 'j'] },
  b: {},
  c: { unfence: true },
  j: { body: jsonFormat(object) },
});
const labels = labelFormat(
  { text: 'Text:', list: 'List:', number: 'Number:', object: 'Object:', maybe: 'Maybe:', marker: '[[ m ]]' },
  labelled.partial(),
);

test.each([
  ['JSON', jsonFormat(), JSON_PIECES],
  ['JSON with a schema', jsonFormat(object, { whole: ['a.*'] }), JSON_PIECES],
  ['a list', jsonFormat(z.array(z.string())), JSON_PIECES],
  ['JSON lines', jsonFormat(z.array(object), { lines: true }), JSON_PIECES],
  ['tags', tags, [...TAG_PIECES, ...TAG_PIECES]],
  ['labels', labels, [...LABEL_PIECES, ...LABEL_PIECES]],
])('%s: any text keeps every guarantee at any cut', (_name, format, pieces) => {
  check(125, textsOf([...COMMON, ...pieces]), sizes, (text, cut) => {
    const { result, last } = readAtCuts(text, format, [[1], cut]);
    expect(result.ok || (result.partial === last && result.problems.length > 0)).toBe(true);
  });
});

const anyString = fc.string({
  unit: fc.oneof(
    fc.constantFrom(...'"\\\n`<{[}] '.split(''), '\ufeff', '\ud83e', '</think>'),
    fc.string({ unit: 'binary', maxLength: 1 }),
  ),
});
const values = fc.jsonValue({ stringUnit: fc.oneof(anyString, fc.constant('__proto__')) });
const isExact = (json) => !/(?<![.\d])\d{16,}(?![.\d])/.test(json);

test('any valid JSON is what JSON.parse gives, at any cut, and nothing is taken back', () => {
  const format = jsonFormat();
  check(150, values, fc.constantFrom(0, 2, '\t'), sizes, (value, indent, cut) => {
    const json = JSON.stringify(value, null, indent);
    fc.pre(isExact(json));
    const { result, last, events } = stream(chunksOf(json, cut), format);
    expect(JSON.stringify([result, last])).toBe(JSON.stringify([{ ok: true, value }, value]));
    expect(events.filter(({ type }) => type === 'fieldsCancelled')).toEqual([]);
  });
});

test('an object that is cut anywhere is refused', () => {
  const format = jsonFormat();
  check(75, values, fc.nat(), (value, length) => {
    const json = JSON.stringify({ first: [{ a: 1 }], value });
    expect(stream([json.slice(0, length % json.length)], format).result.ok).toBe(false);
  });
});

test('each value shares every finished branch with the next', () => {
  check(25, fc.array(fc.record({ tags: fc.array(fc.string()) })), sizes, (items, cut) => {
    const finished = [];
    const reader = createReader(jsonFormat()).on('items.*', (item) => finished.push(item));
    for (const chunk of chunksOf(JSON.stringify({ items }), cut)) {
      reader.push(chunk);
      expect(finished.every((item, index) => item === reader.value.items[index])).toBe(true);
    }
    expect(finished).toEqual(items);
  });
});

// This source is full of tags, fences and closers of reasoning.
const SOURCES = ['src/core', 'examples/chat/page']
  .flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => `${folder}/${name}`),
  )
  .filter((path) => /\.tsx?$/.test(path))
  .toSorted()
  .map((path) => readFileSync(path, 'utf8').split('\n'));
const OWN_TAGS = [
  '<doc path="x">inner</doc>',
  '<doc>\ninner\n</doc>',
  '<doc/>',
  'end("</doc>");',
  '<run>ls</run>',
];
const bodies = fc
  .tuple(fc.constantFrom(...SOURCES), fc.nat(), fc.nat(40), fc.subarray(OWN_TAGS), fc.nat(40))
  .map(([lines, start, length, own, at]) =>
    lines
      .slice(start % lines.length)
      .slice(0, length)
      .toSpliced(at, 0, ...own)
      .join('\n'),
  );
const attributes = fc.dictionary(
  fc.constantFrom('path', 'title', 'data-x'),
  fc.constantFrom('', 'a b', '<a> & b', "it's", '/>'),
  { noNullPrototype: true },
);
const nodeOf = (tag, body) =>
  fc.record(
    { tag: fc.constant(tag), attributes, closed: fc.constant(true), body },
    { noNullPrototype: true },
  );
const { list: trees } = fc.letrec((tie) => ({
  list: fc
    .array(fc.tuple(fc.constantFrom('', 'Next, 1 < 2.', 'See `<doc>`:'), tie('node')), { maxLength: 3 })
    .map((pairs) => pairs.flatMap(([prose, node]) => (prose ? [`\n${prose}\n`, node] : [node]))),
  node: fc.oneof(
    { maxDepth: 3 },
    nodeOf('doc', bodies),
    nodeOf('run', fc.constantFrom('', 'a < b && c')),
    nodeOf('group', tie('list')),
  ),
}));

function write(node) {
  if (typeof node === 'string') return node;
  const { tag, body } = node;
  const opener = [tag, ...Object.entries(node.attributes).map(([name, value]) => `${name}="${value}"`)].join(
    ' ',
  );
  const inner = tag === 'group' ? body.map(write).join('') : tag === 'doc' ? `\n${body}\n  ` : body;
  return `<${opener}>${inner}</${tag}>`;
}

test('a random tree with real source code as its bodies is read back exactly, at any cut', () => {
  const format = tagFormat({ group: { children: ['group', 'doc', 'run'] }, doc: {}, run: {} });
  check(50, trees, sizes, (tree, cut) => {
    const reader = createReader(format);
    for (const chunk of chunksOf(tree.map(write).join(''), cut)) reader.push(chunk);
    expect(reader.end()).toEqual({ ok: true, value: tree });
  });
});
