import fc from 'fast-check';
import { createReplacer } from 'stepstream';
import { expect, test } from 'vitest';
import { randomRuns } from '../../support/depth.js';

const SETTINGS = { seed: 20_261_230, numRuns: randomRuns(200) };

// prettier-ignore
const ATOMS = [
  'a', 'a', 'a', 'b', 'b', 'B', 'k', 's', ' ', '-', '\\n', '.', '.', '[ab]', '[^a]', '[^]', '[a-z]', '\\w', '\\W', '\\s', '\\S',
  '\\d', '\\p{Lu}', 'é', '🦦', '[🦦b]', '\\ud83e', '\\udda6',
];
const ASSERTIONS = ['\\b', '\\B', '^', '$'];
const REPEATS = ['*', '+', '?', '{2}', '{0,2}', '{1,3}', '{2,}'].flatMap((repeat) => [repeat, `${repeat}?`]);
// prettier-ignore
const CHARACTERS = [
  'a', 'a', 'a', 'a', 'b', 'b', 'b', 'A', 'B', ' ', '-', '\n', '\r', '\u2028', '7', 'ſ', '\u212a', 'É', '🦦', '\ud83e', '\udda6',
];

const joined = (part, separator, constraints) =>
  fc.array(part, constraints).map((parts) => parts.join(separator));

function sources(depth) {
  const atom = fc.constantFrom(...ATOMS);
  const unit = depth
    ? fc.oneof(
        atom,
        sources(depth - 1).map((source) => `(?:${source})`),
      )
    : atom;
  const element = fc.oneof(
    { arbitrary: unit, weight: 3 },
    { arbitrary: fc.tuple(unit, fc.constantFrom(...REPEATS)).map((parts) => parts.join('')), weight: 3 },
    { arbitrary: fc.constantFrom(...ASSERTIONS), weight: 1 },
  );
  return joined(joined(element, '', { maxLength: 2 }), '|', { minLength: 1, maxLength: 2 });
}

/** One atom is certain, so that none can match the empty string. Any longer, and the native engine explodes. */
const patterns = fc
  .tuple(sources(1), fc.constantFrom(...ATOMS), sources(2), fc.subarray(['i', 'm', 's', 'u']))
  .map(
    ([before, atom, after, flags]) =>
      new RegExp(['(', before, ')', atom, '(?:', after, ')'].join(''), flags.join('')),
  );
const textsOf = (minLength, maxLength) =>
  joined(fc.constantFrom(...CHARACTERS), '', { minLength, maxLength, size: 'max' });
const sizes = fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 1 });

function streamed(rules, text, chunkSizes) {
  const replacer = createReplacer(rules);
  let output = '';
  for (let at = 0, i = 0; at < text.length; i++)
    output += replacer.push(text.slice(at, (at += chunkSizes[i % chunkSizes.length])));
  return output + replacer.end();
}

function matchAt(match, text, at) {
  if (typeof match === 'string') return text.startsWith(match, at) ? match : undefined;
  const sticky = Object.assign(new RegExp(match, `${match.flags}y`), { lastIndex: at });
  const isInPair = text.codePointAt(at - 1) > 0xffff;
  return match.unicode && isInPair ? undefined : sticky.exec(text)?.[0];
}

/** At each place, the first rule that JavaScript's own engine matches there. */
function inOnePass(rules, text) {
  let output = '';
  for (let at = 0; at < text.length;) {
    const rule = rules.find(({ match }) => matchAt(match, text, at));
    const matched = rule ? matchAt(rule.match, text, at) : text[at];
    output += rule ? rule.with(matched) : matched;
    at += matched.length;
  }
  return output;
}

test('one rule gives what String.replace gives, however the text is cut', () => {
  let changed = 0;
  const mark = (text) => `<${text}>`;
  fc.assert(
    fc.property(patterns, textsOf(0, 8), sizes, (match, text, chunkSizes) => {
      const expected = text.replace(new RegExp(match, `${match.flags}g`), mark);
      expect(streamed([{ match, with: mark }], text, chunkSizes)).toBe(expected);
      if (expected !== text) changed++;
    }),
    SETTINGS,
  );
  expect(changed).toBeGreaterThan(SETTINGS.numRuns / 5);
});

test('of several rules the leftmost match wins, and then the earlier rule', () => {
  const lists = fc.array(fc.oneof(patterns, textsOf(1, 3)), { minLength: 2, maxLength: 4 });
  fc.assert(
    fc.property(lists, textsOf(0, 8), sizes, (matches, text, chunkSizes) => {
      const rules = matches.map((match, index) => ({ match, with: (matched) => `<${index}${matched}>` }));
      expect(streamed(rules, text, chunkSizes)).toBe(inOnePass(rules, text));
      expect(streamed(rules, text, [Infinity])).toBe(inOnePass(rules, text));
    }),
    SETTINGS,
  );
});
