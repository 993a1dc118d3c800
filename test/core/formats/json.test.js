import { createReader, jsonFormat, read } from 'stepstream/formats';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { outcomeOf, readAtCuts, refused } from '../../support/formats.js';

const place = z.object({ city: z.string(), days: z.number(), isOpen: z.boolean() }).partial();
const OSLO = { city: 'Oslo' };
const rows = (format, table) =>
  test.each(table)('%j', (text, expected) => expect(outcomeOf(text, format)).toEqual(expected));

describe('the value is found', () => {
  rows(jsonFormat(place), [
    ['\ufeff\r\n{"city":"Oslo"}\r\n', OSLO],
    ['From [1] and {city}: {"city":"Oslo"} (see [2], {x})', OSLO],
    ['Here:\n```json\n{"city":"Oslo"}\n```\nUse {"other":1} for [3, 4].', OSLO],
    ['{"city":"Oslo"}\nAgain: { "city": "Oslo" }<|im_end|>', OSLO],
    ['<think>{"city":"Rome"}</think>{"city":"Oslo"}', OSLO],
    ['Perhaps {"city":"Rome"}\n</think>\n{"city":"Oslo"}', OSLO],
    ['{"city":"Oslo"}\nI left the </think> tag out.', OSLO],
    ['{"city":"Rome"} or not </think> {"city":"Oslo"}', OSLO],
    ['Like {"days":"number"}: {"days":1}', { days: 1 }],
    ['{"days":1}\nThe format was {"days":"number"}.', { days: 1 }],
    ['{"Place":{"city":"Oslo"}}', OSLO],
    ['[{"city":"Oslo"}]', OSLO],
    ['"{\\"city\\":\\"Oslo\\"}"', OSLO],
    ['{"city":"Oslo","note":1}', OSLO],
    ['Range [0, 10) is used.\n{"city":"Oslo"}', OSLO],
    ['Type: { city: string }\n{"city":"Oslo"}', OSLO],
    ['interface Place {\n  city: string;\n}\n{"city":"Oslo"}', OSLO],
    ['{"city":"Oslo","days":"x"}\nSorry, I meant {"city":"Oslo","days":3}.', { ...OSLO, days: 3 }],
    ['Here: {"city":"Oslo"}\nSettings:\n{"other":1}', OSLO],
    ['{"city":"Oslo"}\nI would use {} if there were none.', OSLO],
    ['{"city":"Oslo","days":1}\nThat is {"city": "<name>", "days": <number>}.', { ...OSLO, days: 1 }],
    ['{"city":"Oslo"}\n```ts\ntype Place = {\n  city: string;\n  days: number;\n}\n```', OSLO],
    ['Nothing is known: {}', {}],
    ['It is "{"city":"Oslo"}".', OSLO],
  ]);
});

describe('spelling is repaired', () => {
  rows(jsonFormat(place), [
    ["{city: 'Oslo', /* so */ isOpen: True,}", { city: 'Oslo', isOpen: true }],
    ['{“city”: “a}b”}', { city: 'a}b' }],
    ['{"city":"a\nb","days":"3","isOpen":"false"}', { city: 'a\nb', days: 3, isOpen: false }],
    ['{"city":"C:\\new\\dir","days":null}', { city: 'C:\\new\\dir' }],
    ['{"city":"\ufeffOslo"}', { city: '\ufeffOslo' }],
    ['{"city":9007199254740993}', { city: '9007199254740993' }],
  ]);
});

describe('content is never guessed', () => {
  rows(jsonFormat(place), [
    ['No.', refused('no_value')],
    ['<think>{"city":"Oslo"}', refused('no_value')],
    ['{"City":"Oslo"}', refused('schema_mismatch')],
    ['{"city":"Oslo","city":"Rome"}', refused('ambiguous_value')],
    ['{"city":"Oslo"} or {"city":"Rome"}', refused('ambiguous_value')],
    ['Like {"days":0}: {"days":"unknown"}', refused('ambiguous_value')],
    ['{"a":{"city":"Oslo"},"b":{"city":"Rome"}}', refused('schema_mismatch')],
    ['{"days":9007199254740993}', refused('schema_mismatch')],
    ['{"trips":[{"city":"Oslo"},{"ci', refused('unclosed_value')],
    ['{"city":"Oslo"} No: {"city":"Ro', refused('unclosed_value')],
    ['{"city":"Oslo","days":1}\nOr rather {"city":"Rome", "days": <unknown>}', refused('invalid_json')],
    ['{"city":"Oslo"}, "days":3}', refused('invalid_json')],
    ['{"days": ..., "x": {"city":"Oslo"}}', refused('invalid_json')],
    ['{"city":"print("}")"}', refused('invalid_json')],
    ['{"city":"a"} b"}', refused('invalid_json')],
    ['{"city":"if (c == "}") { ret', refused('invalid_json')],
    ['{"city":`a b`}', refused('invalid_json')],
    ['{"days":"x","isOpen":"maybe"}\nIf none, use {}', refused('ambiguous_value')],
    ['I cannot, as function f() {} is empty.', refused('no_value')],
    ['Use {"city":"name","days":0}.\n\n{"days":"many"}', refused('ambiguous_value')],
    ['Use {"city":"name"}.\n\n{"City":"Rome"}', refused('ambiguous_value')],
    ['{"city":nil}', refused('invalid_json')],
    ['I could not write { city: string } for this.', refused('no_value')],
  ]);
  rows(jsonFormat(z.object({ n: z.number().max(5) })), [
    ['Like {"n":0}: {"n":9}', refused('ambiguous_value')],
  ]);
  rows(jsonFormat(z.string()), [['"It was a dark and', refused('unclosed_value')]]);
  rows(jsonFormat(), [[`${'['.repeat(257)}${']'.repeat(257)}`, refused('too_deep')]]);
});

describe('a list within a line', () => {
  rows(jsonFormat(z.array(z.number())), [
    ['They are [2, 3].', [2, 3]],
    ['There are none: []', []],
    ['The number[] after a[0]:\n[2]', [2]],
    ['No number[].\n- [ ] to do', refused('no_value')],
    ['As in [1]:\n[2, 3, "x"]', refused('ambiguous_value')],
    ['[2, "x"]\nSee [1].', refused('ambiguous_value')],
    ['I would give [] if none, but: ["x"]', refused('ambiguous_value')],
  ]);
  rows(jsonFormat(z.array(z.string())), [['["split on "]" first", "b"]', refused('invalid_json')]]);
  rows(jsonFormat(), [['From [1]: {"a":1}', { a: 1 }]]);
});

describe('a footnote is no value', () => {
  rows(jsonFormat(), [
    ['{"a":1}\n\n[1]: https://a.example\n[2] Smith, 2020\n[13] http://b.example', { a: 1 }],
    ['No idea.\n\n[1] Smith, 2020', refused('no_value')],
    ['It is:\n[1]', [1]],
    ['[1] Is the list.', [1]],
    ['[2]\nWait.\n[3] is right.', refused('ambiguous_value')],
  ]);
});

describe('in a union, a quoted value is read as its own kind asks', () => {
  const kinds = [
    z.object({ k: z.literal('n'), v: z.number() }),
    z.object({ k: z.literal('s'), v: z.string() }),
  ];
  rows(jsonFormat(z.array(z.discriminatedUnion('k', kinds))), [
    [
      '[{"k":"n","v":"3"},{"k":"s","v":3}]',
      [
        { k: 'n', v: 3 },
        { k: 's', v: '3' },
      ],
    ],
    ['[{"k":"n","v":"x"}]', refused('schema_mismatch')],
  ]);
  rows(jsonFormat(z.array(z.union([z.number(), z.enum(['auto', '1'])]))), [
    ['["3","auto","1"]', [3, 'auto', '1']],
  ]);
});

describe('lines', () => {
  rows(jsonFormat(z.array(place), { lines: true }), [
    ['Here:\n{"city":"Oslo"}\r\n\r\n{"city":"Oslo"}{days: "2"}', [OSLO, OSLO, { days: 2 }]],
    ['[{"city":"Oslo"}]', [OSLO]],
    ['{"city":"Oslo"}\n{"city":', refused('unclosed_value')],
    ['1. {"days":1}\n2. {"days":2}<|im_end|>', [{ days: 1 }, { days: 2 }]],
    ['{"days":1} // one\n{"days":2}\n\n"Days" are whole: see {x}.', [{ days: 1 }, { days: 2 }]],
    ['{"days":1}\n{"days":2}\nAs a list:\n[{"days":1},{"days":"2"}]', [{ days: 1 }, { days: 2 }]],
    ['The list is [{"days":1}], then.', [{ days: 1 }]],
    ['{"days":1}\n{"days" 2}\n{"days":3}', refused('invalid_json')],
    ['{"days":1}\n"days":2}\n{"days":3}', refused('invalid_json')],
    ['{"days":1}\n{days 2}\n{"days":3}', refused('invalid_json')],
    ['{"days" 1}\n{"days":2}', refused('invalid_json')],
    ['{"days":1}\n{"days" 2}', refused('invalid_json')],
    ['Each is like {"days":0}:\n{"days":1}', refused('ambiguous_value')],
    ['{"days":1}\nNote that {"days":1} is a guess.', refused('ambiguous_value')],
    ['{"days":1}\n[{"days":2}]', refused('ambiguous_value')],
    ['[{"days":1}]\n{"days":1}', refused('ambiguous_value')],
  ]);
  rows(jsonFormat(z.array(z.string()), { lines: true }), [
    ['Here:\n```\n"a"\n\n"b"\n```\n```json\n"c"\n```\nThat is all.', ['a', 'b', 'c']],
    ['"a"\nb\n"c"', refused('invalid_json')],
    ['"a"\n2. "b"\n"c"', refused('invalid_json')],
  ]);
});

/** The distinct values that a reader shows, a character at a time. */
function previews(text, format) {
  const reader = createReader(format);
  return [...new Set(Array.from(text, (character) => (reader.push(character), reader.value)))].filter(
    Boolean,
  );
}

describe('a preview', () => {
  test('streams strings in lists, and shows numbers and booleans only whole', () => {
    expect(previews('[12,true,"ab"]', jsonFormat())).toEqual([
      [],
      [12],
      [12, true],
      [12, true, ''],
      [12, true, 'a'],
      [12, true, 'ab'],
    ]);
  });

  test('does not pass through another member of an enum', () => {
    const format = jsonFormat(z.object({ a: z.enum(['no', 'not_guilty']) }));
    expect(previews('{"a":"not_guilty"}', format)).toEqual([{}, { a: 'not_guilty' }]);
  });

  test('shows a field of `whole` only when it is', () => {
    const format = jsonFormat(undefined, { whole: ['url', 'box'] });
    expect(previews('{"url":"ab","box":{"x":1}}', format)).toEqual([
      {},
      { url: 'ab' },
      { url: 'ab', box: { x: 1 } },
    ]);
  });

  test('never shows a citation', () => {
    expect(previews('From [1]: {"a":1}', jsonFormat())).toEqual([{}, { a: 1 }]);
  });

  test('is taken back when a late repair changes it, and ends at the truth', () => {
    const { events, last } = readAtCuts('{"city":"C:\\new\\dir"}', jsonFormat(place));
    expect(events.map(({ type, text }) => text ?? type).filter((each) => each !== 'fieldStart')).toEqual([
      'C:\new\\dir',
      'fieldsCancelled',
      'C:\\new\\dir',
      'fieldReady',
      'fieldReady',
    ]);
    expect(last).toEqual({ city: 'C:\\new\\dir' });
  });
});

test('an item is ready at its closing brace, and only if it fits', () => {
  const item = z.object({ id: z.number(), size: z.enum(['s', 'm']) });
  const ready = [];
  const reader = createReader(jsonFormat(z.object({ items: z.array(item) }))).on('items.*', (...given) =>
    ready.push(given),
  );
  reader.push('{"items":[{"id":1,"size":"s"');
  expect([ready, reader.isReady('items.0'), reader.isReady('items.0.id')]).toEqual([[], false, true]);
  reader.push('}');
  expect(ready).toEqual([[{ id: 1, size: 's' }, ['items', 0]]]);
  reader.push(',{"id":2},{"id":3,"size":"xl"},{"id":[],"size":"m"}]}');
  expect([ready.length, reader.isReady('items.1'), reader.isReady('items')]).toEqual([1, false, false]);
  expect(reader.end()).toMatchObject({ ok: false, partial: { items: { length: 4 } } });
});

test("the result is the schema's output, and the last value is its input", () => {
  const format = jsonFormat(
    z.object({ a: z.string().transform((text) => text.length), b: z.number().default(1) }),
  );
  const { result, last } = readAtCuts('{"a":"abc"}', format);
  expect([result.value, last]).toEqual([{ a: 3, b: 1 }, { a: 'abc' }]);
});

test('a flood of empty containers is read exactly, and the first are each their own', () => {
  const text = `[${'{},[],'.repeat(60_000)}{"a":1}]`;
  const { value } = read(text, jsonFormat());
  expect(JSON.stringify(value)).toBe(text);
  expect([value[0] === value[2], value.at(-3) === value.at(-5)]).toEqual([false, true]);
});

test('__proto__ is a key like any other', () => {
  const { value } = read('{"__proto__":{"isAdmin":true}}', jsonFormat());
  expect([value.isAdmin, Object.keys(value)]).toEqual([undefined, ['__proto__']]);
});
