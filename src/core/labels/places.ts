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
  /** Within and after the article in "an Action", where that word is only a noun. */
  AfterA,
  AfterAn,
  AfterArticle,
  /** After a backslash that is not itself escaped. */
  AfterBackslash,
}

/** Chinese has no space after its punctuation. */
export const WIDE_STOPS = '。！？；，';
const BYTE_ORDER_MARK = 0xfeff;

export function placeAfter(place: Place, code: number): Place {
  if (code === Char.LineFeed) return Place.Line;
  if (!isSpace(code)) return placeAfterVisible(place, String.fromCharCode(code));
  if (place === Place.Line) return code === BYTE_ORDER_MARK ? place : Place.Indented;
  if (place === Place.SentenceEnd) return Place.AfterSentence;
  if (place === Place.AfterAn) return Place.AfterArticle;
  return place >= Place.Word ? Place.AfterSpace : place;
}

function placeAfterVisible(place: Place, character: string): Place {
  if (character === '\\' && place !== Place.AfterBackslash) return Place.AfterBackslash;
  if (character === 'a' && place !== Place.SentenceEnd && place < Place.Word) return Place.AfterA;
  if (character === 'n' && place === Place.AfterA) return Place.AfterAn;
  if (WIDE_STOPS.includes(character)) return character === '，' ? Place.AfterSpace : Place.AfterSentence;
  return '.!?'.includes(character) ? Place.SentenceEnd : Place.Word;
}

/** The labels that may stand within a line at this place. */
export function inlineKindsAt(place: Place): number {
  if (place <= Place.AfterSentence) return Kind.Standard;
  if (place === Place.SentenceEnd) return Kind.Action | Kind.Input;
  if (place === Place.AfterSpace) return Kind.Standard;
  return place === Place.AfterArticle ? Kind.Standard & ~Kind.Action : Kind.Input;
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
