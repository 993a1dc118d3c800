import { Char, isSpace } from '../../common/chars.js';
import { Kind } from './vocabulary.js';

/** What came just before a position, as far as it decides which marks count there. */
export const enum Place {
  Line,
  Indented,
  /** After a label or a fence. */
  Value,
  /** After a value that had an end of its own. */
  Fresh,
  AfterSentence,
  SentenceEnd,
  AfterSpace,
  Word,
}

export const SENTENCE_ENDS = '.!?。！？';
const BYTE_ORDER_MARK = 0xfeff;

export function placeAfter(place: Place, code: number): Place {
  if (code === Char.LineFeed) return Place.Line;
  if (!isSpace(code))
    return SENTENCE_ENDS.includes(String.fromCharCode(code)) ? Place.SentenceEnd : Place.Word;
  if (place === Place.Line) return code === BYTE_ORDER_MARK ? place : Place.Indented;
  if (place === Place.SentenceEnd) return Place.AfterSentence;
  return place === Place.Word ? Place.AfterSpace : place;
}

/** The labels that may stand within a line at this place. */
export function inlineKindsAt(place: Place): number {
  if (place <= Place.AfterSentence) return Kind.Inline;
  if (place === Place.SentenceEnd) return Kind.Action | Kind.Input;
  return place === Place.AfterSpace ? Kind.Answer | Kind.Input : Kind.Input;
}

/** The indent at `to`, given that at `from`, if the line has been blank. */
export function indentAt(text: string, from: number, to: number, indent: number): number {
  let added = 0;
  for (let i = to - 1; i >= from; i--) {
    const code = text.charCodeAt(i);
    if (code === Char.LineFeed) return added;
    if (code !== BYTE_ORDER_MARK) added++;
  }
  return indent + added;
}
