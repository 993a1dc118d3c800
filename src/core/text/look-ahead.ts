import { Char, isSpace } from '../../common/chars.js';
import { END_TOKENS } from './tokens.js';

/** What a look-ahead gives in place of a position. */
export const enum Look {
  No = -1,
  /** The text ran out before the question was decided. */
  More = -2,
}

/** Caps each run of blanks, digits or marks in a label or fence, and with it every look-ahead. */
const MAX_RUN = 16;

/** Like `charCodeAt`, but never out of bounds, which would deoptimise the caller. */
export function codeAt(text: string, index: number): number {
  return index < text.length ? text.charCodeAt(index) : -1;
}

/** Skips a bounded run of characters from `low` to `high`. */
export function skipRun(text: string, from: number, low: number, high = low, most = MAX_RUN): number {
  const limit = Math.min(from + most, text.length);
  let i = from;
  for (let code; i < limit && (code = text.charCodeAt(i)) >= low && code <= high;) i++;
  return i;
}

/** Skips a bounded run of white space within a line. */
export function skipBlanks(text: string, from: number): number {
  const limit = Math.min(from + MAX_RUN, text.length);
  let i = from;
  for (let code; i < limit && (code = text.charCodeAt(i)) !== Char.LineFeed && isSpace(code);) i++;
  return i;
}

/** The verdict of a look-ahead that did not find what it needs at `index`. */
export function missAt(text: string, index: number): Look {
  return index < text.length ? Look.No : Look.More;
}

/** The position of the line feed or end token, if only blanks come before it. */
export function matchLineEnd(text: string, from: number): number {
  const i = skipBlanks(text, from);
  if (i === text.length || text.charCodeAt(i) === Char.LineFeed) return i < text.length ? i : Look.More;
  return Math.min(i, matchEndToken(text, i));
}

export function matchEndToken(text: string, from: number): number {
  if (text.charCodeAt(from) !== Char.LessThan) return Look.No;
  for (const token of END_TOKENS) {
    const end = matchWord(text, from, token);
    if (end !== Look.No) return end;
  }
  return Look.No;
}

/** The position after `word`, if it stands at `from`. */
export function matchWord(text: string, from: number, word: string): number {
  for (let k = 0; k < word.length; k++) {
    if (codeAt(text, from + k) !== word.charCodeAt(k)) return missAt(text, from + k);
  }
  return from + word.length;
}
