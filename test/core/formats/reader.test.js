import { createReader, jsonFormat, labelFormat, read, tagFormat } from 'stepstream/formats';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';

const LIMIT = { maxLength: 20 };

describe.each([
  ['JSON', (options) => jsonFormat(undefined, options), (text) => `{"a":"${text}`, (value) => value.a],
  ['tags', (options) => tagFormat({ a: {} }, options), (text) => `<a>${text}`, (value) => value[0].body],
  [
    'labels',
    (options) => labelFormat({ a: 'A:' }, undefined, options),
    (text) => `A: ${text}`,
    (value) => value.a,
  ],
])('a reader of %s', (_name, formatOf, write, textOf) => {
  test('reads only what is new in an update, and starts again if the old text changed', () => {
    const log = [];
    const reader = createReader(
      formatOf(),
      ({ type, text }) => /Delta|Cancel/.test(type) && log.push(text ?? type),
    );
    for (const text of ['one', 'one', 'one two', 'won two']) reader.update(write(text));
    expect(log).toEqual(['one', ' two', 'fieldsCancelled', 'won two']);
    expect(textOf(reader.value)).toBe('won two');
  });

  test('notices a change far back in a long text', () => {
    const reader = createReader(formatOf());
    const long = 'x'.repeat(40_000);
    for (let end = 1000; end <= long.length; end += 1000) reader.update(write(long.slice(0, end)));
    reader.update(write(`y${long}`));
    expect(textOf(reader.value)).toBe(`y${long}`);
  });

  test('shares nothing with another reader of its format', () => {
    const format = formatOf();
    const readers = [createReader(format), createReader(format)];
    for (const [index, chunk] of [write('a'), write('b'), 'c', 'd'].entries()) readers[index % 2].push(chunk);
    expect(readers.map(({ value }) => textOf(value))).toEqual(['ac', 'bd']);
  });

  test('refuses text past maxLength, and keeps what came before', () => {
    const reader = createReader(formatOf(LIMIT));
    expect(() => reader.push(write('x'.repeat(30)))).toThrow(expect.objectContaining({ code: 'too_long' }));
    expect(write(textOf(reader.value))).toHaveLength(LIMIT.maxLength);
  });

  test('gives the same result twice, and takes no text after it', () => {
    const reader = createReader(formatOf());
    reader.push(write('a'));
    expect(reader.end()).toBe(reader.end());
    expect(() => reader.push('b')).toThrow(expect.objectContaining({ code: 'parser_ended' }));
  });

  test("stops at a handler's error, and never passes for whole afterwards", () => {
    const reader = createReader(formatOf(), () => {
      throw new Error('Mine');
    });
    expect(() => reader.push(write('a'))).toThrow('Mine');
    expect(() => reader.end()).toThrow('Mine');
  });

  test('names a bad chunk or option', () => {
    expect(() => createReader(formatOf()).push(new Uint8Array(1))).toThrow('A chunk must be a string');
    expect(() => formatOf({ maxLenght: 1 })).toThrow("no option 'maxLenght'");
  });
});

test('a schema in place of a format, or a JSON Schema in place of a schema, is named', () => {
  expect(() => createReader(z.string())).toThrow('as in jsonFormat(schema)');
  expect(() => jsonFormat({ type: 'string' })).toThrow('Wrap a JSON Schema in fromJSONSchema');
});

test('an asynchronous schema gets a clear error', () => {
  const format = jsonFormat(z.object({ a: z.number() }).refine(async () => true));
  expect(() => read('{"a":1}', format)).toThrow('The schema is asynchronous');
});
