import { Char, isColon } from '../../common/chars.js';
import { codeAt, Look, matchLineEnd, skipBlanks, skipRun } from '../text/look-ahead.js';
import { Kind, type Label } from './vocabulary.js';

/** Ways to write a label that are also common in YAML and code. Bit flags. */
export const enum Style {
  LowerCase = 1,
  Heading = 2,
  Any = LowerCase | Heading,
}

export interface LabelMatch {
  kind: Label['kind'] | Kind.Remnant;
  end: number;
  style: number;
  /** `**Answer: 4**`: the bold closes after the value. */
  leavesBoldOpen: boolean;
}

function skipNumber(text: string, from: number): number {
  const start = skipBlanks(text, from);
  const end = skipRun(text, start, Char.Zero, Char.Nine);
  return end > start ? skipBlanks(text, end) : end;
}

/**
 * A label of one of `kinds`, in none but the given `styles`, at a line's first visible character.
 *
 *     ## **Action 2 Input** :
 *     ^
 */
export function matchLineLabel(
  text: string,
  from: number,
  labels: Label[],
  kinds: number,
  styles: number,
): LabelMatch | Look {
  let first = text.charCodeAt(from);
  let start = from;
  let bold = 0;
  const heading = first === Char.Hash ? Style.Heading : 0;
  if (heading & ~styles) return Look.No;
  if (heading || first === Char.Star) {
    const boldStart = heading ? skipBlanks(text, skipRun(text, from, Char.Hash)) : from;
    start = skipRun(text, boldStart, Char.Star, Char.Star, 3);
    if (start === text.length) return Look.More;
    bold = start - boldStart;
    first = text.charCodeAt(start);
  }

  for (const { kind, lower, upper } of labels) {
    const isCapital = first === upper[0];
    if (!(kind & kinds) || (!isCapital && first !== lower[0])) continue;
    const style = heading | (isCapital ? 0 : Style.LowerCase);
    if (style & ~styles) continue;

    let i = start + 1;
    let matched = 1;
    while (matched < lower.length) {
      const code = codeAt(text, i);
      if (code === lower[matched] || code === upper[matched]) {
        matched++;
        i++;
        continue;
      }
      // A number may stand between the label's words.
      const afterNumber =
        lower[matched - 1] === Char.Space && i - start === matched ? skipNumber(text, i) : i;
      if (afterNumber === i) break;
      i = afterNumber;
    }

    if (matched === lower.length && i < text.length) {
      const afterNumber = skipNumber(text, i);
      const afterBold = skipRun(text, afterNumber, Char.Star, Char.Star, bold);
      i = afterBold > afterNumber ? skipBlanks(text, afterBold) : afterBold;
      if (isColon(codeAt(text, i))) {
        const unclosed = afterBold > afterNumber ? 0 : bold;
        const end = skipRun(text, ++i, Char.Star, Char.Star, unclosed);
        if (end - i < unclosed && end === text.length) return Look.More;
        return { kind, end, style, leavesBoldOpen: unclosed > 0 && end === i };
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
    while (matched < exact.length && codeAt(text, from + matched) === exact[matched]) matched++;
    const end = from + matched;
    if (end === text.length) return Look.More;
    if (matched === exact.length && isColon(text.charCodeAt(end))) {
      return { kind, end: end + 1, style: 0, leavesBoldOpen: false };
    }
  }
  return Look.No;
}
