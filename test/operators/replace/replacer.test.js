import { concat, from, lastValueFrom, Observable, throwError, toArray } from 'rxjs';
import { createReplacer, replaceText } from 'stepstream';
import { describe, expect, test, vi } from 'vitest';

const KEY = { match: /sk-\w{20,}/, with: '[key]' };

/** What each push gives, and then what `end` does. */
function outputs(rules, ...chunks) {
  const replacer = createReplacer(rules);
  return [...chunks.map((chunk) => replacer.push(chunk)), replacer.end()];
}

describe('text is held only while it could be part of a match', () => {
  test.each([
    [KEY.match, ['Plain words, ask', ' me'], ['Plain words, a', 'sk me', '']],
    [KEY.match, ['sk-', 'a'.repeat(20), 'b.'], ['', '', '#.', '']],
    [KEY.match, ['a sk-short'], ['a ', 'sk-short']],
    ['Project Heron', ['Project Her', 'on'], ['', '#', '']],
    ['aab', ['aaaa', 'b'], ['aa', '#', '']],
    [/\bsk-\d/, ['ask', ' sk'], ['ask', ' ', 'sk']],
    [/cat\b/, ['cat', 's cat', '.'], ['', 'cats ', '#.', '']],
    [/<[^]*?>/, ['a<b', 'c>'], ['a', '#', '']],
    [/^a/, ['b\na'], ['b\na', '']],
    [/a$/, ['a', 'a'], ['', 'a', '#']],
    [/ab|abc/, ['ab'], ['#', '']],
    [/abc|ab/, ['ab', 'd'], ['', '#d', '']],
    ['x', ['a\ud83e', '\udda6'], ['a', '🦦', '']],
  ])('%s in %j', (match, chunks, expected) => {
    expect(outputs([{ match, with: '#' }], ...chunks)).toEqual(expected);
  });
});

test('strings are taken as they are, and a replacement is not searched again', () => {
  const rules = [
    { match: 'a.c', with: '$& b' },
    { match: 'b', with: 'B' },
  ];
  expect(outputs(rules, 'abc a.c').join('')).toBe('aBc $& b');
});

test('a function is called once for each match, with its text', () => {
  const count = vi.fn((text) => `${text.length}`);
  expect(outputs([{ match: /a+/g, with: count }], 'a', 'aa-a', 'a').join('')).toBe('3-2');
  expect(count.mock.calls).toEqual([['aaa'], ['aa']]);
});

test('a list that has changed is read again, and replacers of one list are independent', () => {
  const rules = [{ match: 'ab', with: '1' }];
  const [first, second] = [createReplacer(rules), createReplacer(rules)];
  rules[0].match = 'cd';
  expect([first.push('a'), second.push('b'), first.push('b')]).toEqual(['', 'b', '1']);
  expect(outputs(rules, 'abcd').join('')).toBe('ab1');
});

test.each([
  [/(secret)\1/, 'has a backreference'],
  [/(?<x>secret)\k<x>/, 'has a backreference'],
  [/secret(?!s)/, 'has a lookahead'],
  [/(?<=a)secret/, 'has a lookbehind'],
  [/secret/y, 'has the flag y'],
  [/secret/v, 'has the flag v'],
  [/secret|/, 'can match the empty string'],
  [/(secret)*\b/, 'can match the empty string'],
  [/((secret){1000}){1000}/, 'is too large'],
  ['', 'is empty'],
  [7, 'must be a string or a RegExp'],
])('%s is refused, and not quoted', (match, cause) => {
  for (const create of [createReplacer, replaceText]) {
    const attempt = () => create([KEY, { match, with: '' }]);
    expect(attempt).toThrow(`rules[1].match ${cause}`);
    expect(attempt).toThrow(
      expect.objectContaining({ code: 'invalid_argument', message: expect.not.stringContaining('secret') }),
    );
  }
});

test('other bad input is named', () => {
  expect(() => createReplacer(KEY)).toThrow('rules must be a list');
  expect(() => createReplacer([{ match: 'a' }])).toThrow('rules[0].with must be a string or a function');
  expect(() => createReplacer([{ match: 'a', replace: '' }])).toThrow("no option 'replace'");
  expect(() => outputs([KEY], new Uint8Array(1))).toThrow('A chunk must be a string');
  expect(() => outputs([{ match: 'a', with() {} }], 'a')).toThrow('must return a string, not undefined');
});

test('once a function has thrown, nothing more is given', () => {
  const replacer = createReplacer([{ match: 'ab', with: () => JSON.parse('') }]);
  expect(() => replacer.push('ab a')).toThrow(SyntaxError);
  expect(() => replacer.push('c')).toThrow('after end() or an error');
  expect(replacer.end()).toBe('');
});

// A search that backtracked, or began again after each match, would not end.
test.each([
  [/(a+)+b/, (text) => text],
  [/(a|aa)*b/, (text) => text],
  [/a[^]*?b/, (text) => text],
  [/a*b|a/, (text) => '#'.repeat(text.length)],
])('%s reads a long run of one letter', (match, expected) => {
  const text = 'a'.repeat(400_000);
  const replacer = createReplacer([{ match, with: '#' }]);
  const output = text.match(/..../g).map((chunk) => replacer.push(chunk));
  expect(output.join('') + replacer.end() === expected(text)).toBe(true);
});

test('a pattern with more states than the cache holds gives the same result, also in a later text', () => {
  const rules = [{ match: /a[ab]{18}c/, with: '#' }];
  let seed = 1;
  const letter = () => ((seed = (seed * 48_271) % 0x7fffffff) % 50 ? 'ab'[(seed >> 9) & 1] : 'c');
  for (const length of [60_000, 2000]) {
    const text = Array.from({ length }, letter).join('');
    expect(outputs(rules, text).join('') === text.replace(/a[ab]{18}c/g, '#')).toBe(true);
  }
});

describe('replaceText', () => {
  test('gives no empty string, and each subscription has a replacer of its own', async () => {
    const texts = from(['a s', 'k-', 'x'.repeat(20), ' ask']).pipe(replaceText([KEY]), toArray());
    for (let i = 0; i < 2; i++) expect(await lastValueFrom(texts)).toEqual(['a ', '[key] a', 'sk']);
  });

  test('drops held text when its source fails', () => {
    const seen = [];
    const note = (value) => seen.push(value);
    concat(
      ['a sk-12'],
      throwError(() => 'lost'),
    )
      .pipe(replaceText([KEY]))
      .subscribe({ next: note, error: note });
    expect(seen).toEqual(['a ', 'lost']);
  });

  test.each([['a.'], ['a']])('fails, and stops its source, if a function throws on %j', async (text) => {
    const stop = vi.fn();
    const source = new Observable((subscriber) => {
      subscriber.next(text);
      if (text === 'a') subscriber.complete();
      return stop;
    });
    const texts = source.pipe(replaceText([{ match: /a+/, with: () => JSON.parse('') }]));
    await expect(lastValueFrom(texts)).rejects.toThrow(SyntaxError);
    expect(stop).toHaveBeenCalled();
  });
});
