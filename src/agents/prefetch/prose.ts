import { MAX_VALUE_LENGTH, shapeOf, sourceOfValue, type Source } from './source.js';

const WORD = /[#@$]?[\p{Lu}\p{Ll}\d](?:[\p{Lu}\p{Ll}\d_.@/:+'’-]*[\p{Lu}\p{Ll}\d])?/gu;
const PLAIN = /^[a-z]+$/;
const ID_LIKE = /[\d_@#/.]|^\p{Lu}{2,}(?:-|$)|-.*-/u;
const CAPITALISED = /^\p{Lu}\p{Ll}[^'’]*$/u;
const QUOTED = /["“`]([^"“”`\n]{1,80})["”`]/g;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const MONTH = `(${MONTHS.join('|')})[a-z]{0,6}`;
const DAY = String.raw`(\d\d?)(?:st|nd|rd|th)?`;
const DATE = new RegExp(String.raw`\b(?:${MONTH} ${DAY}|${DAY} (?:of )?${MONTH})\b`, 'gi');

/** Ids and names. A name also has the one after it as `next`, and the two together as `both`. */
function wordsIn(text: string): Source[] {
  const sources: Source[] = [];
  let name: { source: Source; end: number } | undefined;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (PLAIN.test(word) || word.length > MAX_VALUE_LENGTH) continue;
    const account = /^(.+?)@/.exec(word)?.[1];
    if (account && ID_LIKE.test(account)) sources.push(sourceOfValue(shapeOf(account), account));
    if (ID_LIKE.test(word)) sources.push(sourceOfValue(shapeOf(word), word));
    else if (CAPITALISED.test(word)) {
      const opensSentence = /(^|[.!?\n])\s*$/.test(text.slice(Math.max(0, index - 3), index));
      if (name && !opensSentence) name.source.fields.set('next', word);
      if (name && text.slice(name.end, index) === ' ') {
        name.source.kind += 's';
        name.source.fields.set('both', `${name.source.fields.get('')} ${word}`);
      }
      name = { source: sourceOfValue(opensSentence ? 'opener' : 'name', word), end: index + word.length };
      sources.push(name.source);
    }
  }
  return sources;
}

/** As ISO 8601 writes them. */
function datesIn(text: string, year: () => string): Source[] {
  return Array.from(text.matchAll(DATE), ([, monthFirst, daySecond, dayFirst, monthSecond]) => {
    const month = MONTHS.indexOf((monthFirst ?? monthSecond)!.toLowerCase()) + 1;
    return sourceOfValue(
      'date',
      `${year()}-${`${month}`.padStart(2, '0')}-${(daySecond ?? dayFirst)!.padStart(2, '0')}`,
    );
  });
}

/** The ids, names, quotations and dates in prose, and all of it if it is short. */
export function sourcesInProse(text: string, year: () => string): Source[] {
  return [
    ...(text.length <= MAX_VALUE_LENGTH ? [sourceOfValue('whole', text.trim())] : []),
    ...wordsIn(text),
    ...Array.from(text.matchAll(QUOTED), ([, quoted]) => sourceOfValue('quote', quoted!)),
    ...datesIn(text, year),
  ];
}
