export const enum Char {
  Tab = 0x09,
  LineFeed = 0x0a,
  Return = 0x0d,
  Space = 0x20,
  Quote = 0x22,
  Hash = 0x23,
  Apostrophe = 0x27,
  OpenParen = 0x28,
  CloseParen = 0x29,
  Star = 0x2a,
  Comma = 0x2c,
  Zero = 0x30,
  Nine = 0x39,
  Colon = 0x3a,
  OpenBracket = 0x5b,
  Backslash = 0x5c,
  Backtick = 0x60,
  OpenBrace = 0x7b,
  CloseBrace = 0x7d,
  WideColon = 0xff1a,
}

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

/** The characters that `String.prototype.trim` removes. The byte-order mark is one. */
export function isSpace(code: number): boolean {
  if (code < 0xa0) return code === Char.Space || (code >= Char.Tab && code <= Char.Return);
  return (code <= 0x3000 || code === 0xfeff) && !String.fromCharCode(code).trim();
}

export function isHighSurrogate(code: number): boolean {
  return (code & 0xfc00) === 0xd800;
}

export function isQuote(code: number): boolean {
  return code === Char.Quote || code === Char.Apostrophe;
}

export function isColon(code: number): boolean {
  return code === Char.Colon || code === Char.WideColon;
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

/** The position of the line feed, if only blanks come before it. */
export function matchLineEnd(text: string, from: number): number {
  const i = skipBlanks(text, from);
  return codeAt(text, i) === Char.LineFeed ? i : missAt(text, i);
}

/** The position after `word`, if it stands at `from`. */
export function matchWord(text: string, from: number, word: string): number {
  for (let k = 0; k < word.length; k++) {
    if (codeAt(text, from + k) !== word.charCodeAt(k)) return missAt(text, from + k);
  }
  return from + word.length;
}
