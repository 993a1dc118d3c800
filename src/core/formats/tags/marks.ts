import { Char, isSpace } from '../../../common/chars.js';
import { Look, matchWord, skipBlanks } from '../../text/look-ahead.js';
import type { Lexicon } from '../../text/state-table.js';
import type { ReasoningMatcher, ReasoningTag } from '../reasoning.js';

export const enum Mode {
  Prose,
  /** Prose after backticks that may open a code span. */
  CodeSpan,
  /** The parser reads on by itself: in an opener, and just after one. */
  Pause,
  /** A raw body. The index of its tag is added. */
  Body,
}

export const enum Place {
  /** Nothing but blanks has come on this line. */
  LineStart,
  MidLine,
}

/** An opener's mark ends with its name, since attributes have no short limit. */
export interface TagMark {
  kind: 'opener' | 'closer';
  name: string;
  length: number;
}

export type Mark =
  | TagMark
  | { kind: 'reasoning'; tag: ReasoningTag }
  | { kind: 'ticks' }
  | { kind: 'lineFeed' }
  | { kind: 'pause' };

/**
 * The start of an opener, or a whole closer, with one of these names.
 *
 *     <file path="a.js">
 *     ^
 */
export function matchTag(text: string, from: number, names: readonly string[]): TagMark | Look {
  if (from === text.length) return Look.More;
  if (text.charCodeAt(from) !== Char.LessThan) return Look.No;
  if (from + 1 === text.length) return Look.More;
  const isCloser = text.charCodeAt(from + 1) === Char.Slash;
  for (const name of names) {
    const nameEnd = matchWord(text, from + (isCloser ? 2 : 1), name);
    if (nameEnd === Look.No) continue;
    const end = isCloser && nameEnd !== Look.More ? skipBlanks(text, nameEnd) : nameEnd;
    if (end === Look.More || end === text.length) return Look.More;
    const next = text.charCodeAt(end);
    if (isCloser && next === Char.GreaterThan) return { kind: 'closer', name, length: end + 1 - from };
    if (!isCloser && (next === Char.GreaterThan || next === Char.Slash || isSpace(next)))
      return { kind: 'opener', name, length: end - from };
  }
  return Look.No;
}

/** The lexical part of a tag format, from which its state table learns. */
export class TagLexicon implements Lexicon<Mark> {
  readonly letters: string;
  readonly hasReusableMarks = true;
  readonly #names: readonly string[];
  readonly #ownNames: (readonly string[])[];
  readonly #reasoning: ReasoningMatcher;

  constructor(names: readonly string[], reasoning: ReasoningMatcher) {
    this.letters = [...names, ...reasoning.pairs.flat()].join('');
    this.#names = names;
    this.#ownNames = names.map((name) => [name]);
    this.#reasoning = reasoning;
  }

  match(text: string, from: number, mode: number, place: Place): Mark | Look {
    if (mode === (Mode.Pause as number)) return { kind: 'pause' };
    if (mode >= (Mode.Body as number)) return this.#matchInBody(text, from, mode - Mode.Body, place);
    const code = text.charCodeAt(from);
    if (code === Char.Backtick || code === Char.Tilde) return { kind: 'ticks' };
    if (code === Char.LineFeed && mode === (Mode.CodeSpan as number)) return { kind: 'lineFeed' };
    const tag = matchTag(text, from, this.#names);
    if (tag !== Look.No) return tag;
    const reasoning = this.#reasoning.match(text, from);
    return typeof reasoning === 'number' ? reasoning : { kind: 'reasoning', tag: reasoning };
  }

  placeAfter(place: Place, code: number): Place {
    return code === Char.LineFeed ? Place.LineStart : isSpace(code) ? place : Place.MidLine;
  }

  /** A body's own tags count, and at the start of a line a parent's closer. */
  #matchInBody(text: string, from: number, index: number, place: Place): Mark | Look {
    const mayCloseParent = place === Place.LineStart && text[from + 1] === '/';
    return matchTag(text, from, mayCloseParent ? this.#names : this.#ownNames[index]!);
  }
}
