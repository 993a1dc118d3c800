import { Char, isColon, isSpace } from '../../common/chars.js';
import { codeAt, Look, matchLineEnd, skipBlanks, skipRun } from '../text/look-ahead.js';
import { Kind, type Label } from './vocabulary.js';

/** Ways to write a label that are also common in YAML and code. Bit flags. */
export const enum Style {
  LowerCase = 1,
  Heading = 2,
  /** In a list or a block quote. */
  List = 4,
  /** With an underscore, or nothing, between its words, or with underscores around them. */
  Joined = 8,
  /** A heading that is alone on its line, with no colon. */
  Title = 16,
  Any = LowerCase | Heading | List | Joined | Title,
}

export interface LabelMatch<Flags extends number = Label['kind']> {
  kind: Flags | Kind.Remnant;
  end: number;
  style: number;
  /** `**Answer: 4**`: the bold closes after the value. */
  leavesBoldOpen: boolean;
}

function isDigit(code: number): boolean {
  return code >= Char.Zero && code <= Char.Nine;
}

function skipNumber(text: string, from: number): number {
  const start = skipBlanks(text, from);
  const end = skipRun(text, start, Char.Zero, Char.Nine);
  return end > start ? skipBlanks(text, end) : end;
}

const NO_BREAK_SPACE = 0xa0;
export const BULLETS = '-*+•';

/** Skips the marks of block quotes and of a list item: `> 2. ` or `- `. */
function skipListMarks(text: string, from: number): number {
  let start = from;
  for (let depth = 0; depth < 2 && text[start] === '>'; depth++) start = skipBlanks(text, start + 1);
  const digits = skipRun(text, start, Char.Zero, Char.Nine, 2);
  if (digits === text.length) return digits;
  if (!(digits > start ? '.)、' : BULLETS).includes(text[digits]!)) return start;
  const end = skipBlanks(text, digits + 1);
  return end > digits + 1 || end === text.length || digits > start ? end : start;
}

function skipItemNumber(text: string, from: number): number {
  return isDigit(codeAt(text, from)) ? skipListMarks(text, from) : from;
}

/** Skips what may stand for the space between a label's words: any blank, a number, an underscore, or nothing. */
function skipGap(text: string, from: number): number {
  const afterEscape = skipRun(text, from, Char.Backslash, Char.Backslash, 1);
  if (afterEscape === text.length) return afterEscape;
  return text.charCodeAt(afterEscape) === Char.Underscore ? afterEscape + 1 : skipNumber(text, from);
}

/**
 * A label of one of `kinds`, in none but the given `styles`, at a line's first visible character.
 *
 *     - **Action 2 Input** :
 *     ^
 */
export function matchLineLabel<Flags extends number>(
  text: string,
  from: number,
  labels: Label<Flags>[],
  kinds: number,
  styles: number,
): LabelMatch<Flags> | Look {
  let start = skipListMarks(text, from);
  let marks = start > from ? Style.List : 0;
  const hashes = skipRun(text, start, Char.Hash) - start;
  if (hashes) {
    marks |= Style.Heading;
    start = skipBlanks(text, start + hashes);
  }
  if (marks & ~styles && (start < text.length || text.charCodeAt(from) !== Char.Star)) return Look.No;
  // The item's number may stand in the heading, or in the bold.
  const boldStart = hashes ? skipItemNumber(text, start) : start;
  const emphasis = codeAt(text, boldStart) === Char.Underscore ? Char.Underscore : Char.Star;
  const bold = skipRun(text, boldStart, emphasis, emphasis, 3) - boldStart;
  const wordStart = bold ? skipItemNumber(text, boldStart + bold) : boldStart;
  if (wordStart > start + bold) marks |= Style.List;
  if (emphasis === Char.Underscore) marks |= Style.Joined;
  if ((start = wordStart) === text.length) return Look.More;
  const first = text.charCodeAt(start);

  for (const { kind, lower, upper } of labels) {
    const isCapital = first === upper[0];
    if (!(kind & kinds) || (!isCapital && first !== lower[0])) continue;
    let style = marks | (isCapital ? 0 : Style.LowerCase);
    if (style & ~styles) continue;

    let i = start + 1;
    let matched = 1;
    for (; matched < lower.length && i < text.length; matched++) {
      const code = text.charCodeAt(i);
      if (lower[matched] === Char.Space) {
        if (!isSpace(code)) style |= Style.Joined;
        i = isDigit(lower[matched + 1]!) ? skipBlanks(text, i) : skipGap(text, i);
      } else if (code === lower[matched] || code === upper[matched]) {
        i++;
      } else {
        break;
      }
    }
    if (style & ~styles) continue;

    if (matched === lower.length && i < text.length) {
      // With one `#` and no capital, it is a comment in code.
      if (styles & Style.Title && hashes > Number(!isCapital)) {
        const end = skipRun(text, i, emphasis, emphasis, bold);
        const lineEnd = matchLineEnd(text, end);
        if (lineEnd !== Look.No)
          return lineEnd < 0 ? lineEnd : { kind, end, style: style | Style.Title, leavesBoldOpen: false };
      }
      const afterNumber = isDigit(lower[matched - 1]!) ? skipBlanks(text, i) : skipNumber(text, i);
      const afterBold = skipRun(text, afterNumber, emphasis, emphasis, bold);
      i = afterBold > afterNumber ? skipBlanks(text, afterBold) : afterBold;
      if (isColon(codeAt(text, i))) {
        const unclosed = afterBold > afterNumber ? 0 : bold;
        const end = skipRun(text, ++i, emphasis, emphasis, unclosed);
        if (end - i < unclosed && end === text.length) return Look.More;
        const leavesBoldOpen = unclosed > 0 && end === i;
        // `_plan: 1` is a private name.
        return leavesBoldOpen && emphasis !== Char.Star ? Look.No : { kind, end, style, leavesBoldOpen };
      }
    }
    if (i === text.length) return Look.More;

    if (kind === Kind.Observation && kinds & Kind.Remnant && matched >= 3) {
      const end = matchLineEnd(text, i);
      if (end === Look.More) return end;
      if (end !== Look.No) return { kind: Kind.Remnant, end: i, style, leavesBoldOpen: false };
    }
  }
  return Look.No;
}

/**
 * A label of one of `kinds` within a line: the exact word and its colon.
 *
 *     Look it up. Action: search
 *                 ^
 */
export function matchInlineLabel(
  text: string,
  from: number,
  labels: Label[],
  kinds: number,
): LabelMatch | Look {
  const first = text.charCodeAt(from);
  for (const { kind, exact } of labels) {
    if (!(kind & kinds) || first !== exact[0]) continue;
    let matched = 1;
    for (let code; matched < exact.length; matched++) {
      code = codeAt(text, from + matched);
      if (code !== exact[matched] && (code !== NO_BREAK_SPACE || exact[matched] !== Char.Space)) break;
    }
    const end = from + matched;
    if (end === text.length) return Look.More;
    if (matched === exact.length && isColon(text.charCodeAt(end))) {
      return { kind, end: end + 1, style: 0, leavesBoldOpen: false };
    }
  }
  return Look.No;
}
