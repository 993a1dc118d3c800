import { Char, isColon, isSpace } from '../../../common/chars.js';
import { BULLETS, matchLineLabel, Style } from '../../labels/labels.js';
import { type Label, labelOf } from '../../labels/vocabulary.js';
import {
  codeAt,
  Look,
  matchEndToken,
  matchLineEnd,
  matchWord,
  skipBlanks,
  skipRun,
} from '../../text/look-ahead.js';
import type { Lexicon } from '../../text/state-table.js';
import { END_TOKENS } from '../../text/tokens.js';
import { isFenceCharacter } from '../code-fences.js';
import type { ReasoningMatcher, ReasoningTag } from '../reasoning.js';

export const enum Mode {
  Plain,
  /** On the line of a label whose bold closes after the value, as in `**Score: 4**`. */
  Bold,
  /** In a code block, where no label counts. */
  Quoted,
}

export const enum Place {
  LineStart,
  AfterLabel,
  MidLine,
}

export interface LabelMark {
  kind: 'label';
  field: number;
  length: number;
  isListItem: boolean;
  /** A heading with no colon, where the label was declared with one. */
  isTitle: boolean;
  leavesBoldOpen: boolean;
}

export type Mark =
  | LabelMark
  | { kind: 'reasoning'; tag: ReasoningTag }
  | { kind: 'endToken'; length: number }
  | { kind: 'boldEnd'; length: number; isMidLine?: boolean }
  | { kind: 'fence' };

/** A label that is words: with a colon, or with none and then alone on its line. */
const WORDS = /^[#*\s]*(\p{L}[^:：]*?)[*\s]*(?:[:：]\**|(?<=[\p{L}\p{N}])\**)$/u;
const ENDS_IN_WORD = /[\p{L}\p{N}]$/u;
/** A label's kind is this flag, with its field's index above the step parser's own flags. */
const ANY_FIELD = 1;
const FIELD_SHIFT = 12;

/** A label that is matched as it was declared, such as `[[ ## answer ## ]]`, in any case and with any blanks. */
interface Marker {
  field: number;
  lower: string;
  mustEndLine: boolean;
}

function matchMarkerText(text: string, from: number, marker: string): number {
  let i = from;
  for (let k = 0; k < marker.length; k++) {
    if (marker[k] === ' ') i = skipBlanks(text, i);
    else if (i === text.length) return Look.More;
    else if (text[i] === marker[k] || text[i] === marker[k]!.toUpperCase()) i++;
    else return Look.No;
  }
  return i;
}

/** A marker, which may be bold, at `from`. */
function matchMarker(text: string, from: number, { lower, mustEndLine }: Marker): number {
  const start = lower.startsWith('*') ? from : skipRun(text, from, Char.Star, Char.Star, 3);
  const textEnd = matchMarkerText(text, start, lower);
  if (textEnd < 0) return textEnd;
  const end = skipRun(text, textEnd, Char.Star, Char.Star, start - from);
  if (end - textEnd < start - from) return end === text.length ? Look.More : Look.No;
  if (!mustEndLine) return end;
  return isColon(codeAt(text, end)) ? end + 1 : Math.min(end, matchLineEnd(text, end));
}

/** The lexical part of a label format, from which its state table learns. */
export class LabelLexicon implements Lexicon<Mark> {
  readonly letters: string;
  readonly hasReusableMarks = true;
  readonly #words: Label<number>[] = [];
  readonly #markers: Marker[] = [];
  readonly #reasoning: ReasoningMatcher;

  /** Takes each field's labels. */
  constructor(fields: string[][], reasoning: ReasoningMatcher) {
    const labels = fields.flatMap((own, field) => own.map((label) => ({ field, label })));
    for (const { field, label } of labels.toSorted((a, b) => b.label.length - a.label.length)) {
      const words = WORDS.exec(label)?.[1];
      if (words) this.#words.push(labelOf((field << FIELD_SHIFT) | ANY_FIELD, words));
      if (!words || !/[:：]/.test(label))
        this.#markers.push({ field, lower: label.toLowerCase(), mustEndLine: ENDS_IN_WORD.test(label) });
    }
    const all = fields.flat().join('');
    this.letters = `${all}${all.toLowerCase()}${all.toUpperCase()}${reasoning.pairs.flat().join('')}${END_TOKENS.join('')}${BULLETS}：、`;
    this.#reasoning = reasoning;
  }

  match(text: string, from: number, mode: Mode, place: Place): Mark | Look {
    const code = text.charCodeAt(from);
    if (isSpace(code))
      return mode === Mode.Bold && code === Char.LineFeed ? { kind: 'boldEnd', length: 0 } : Look.No;
    const label = place === Place.LineStart && mode === Mode.Plain ? this.#matchLabel(text, from) : Look.No;
    if (label !== Look.No) return label;
    if (isFenceCharacter(code)) {
      const end = matchWord(text, from, text[from]!.repeat(3));
      if (end !== Look.No) return end < 0 ? end : { kind: 'fence' };
    }
    if (mode === Mode.Bold && code === Char.Star) return matchBoldEnd(text, from);
    const tag = this.#reasoning.match(text, from);
    if (tag !== Look.No) return tag === Look.More ? tag : { kind: 'reasoning', tag };
    const end = matchEndToken(text, from);
    // `</s>` is HTML too, and a field's content must not change.
    if (end >= 0 && text.startsWith('</s>', from)) return Look.No;
    return end < 0 ? end : { kind: 'endToken', length: end - from };
  }

  placeAfter(place: Place, code: number): Place {
    return code === Char.LineFeed ? Place.LineStart : isSpace(code) ? place : Place.MidLine;
  }

  #matchLabel(text: string, from: number): Mark | Look {
    const afterHeading = text[from] === '#' ? skipBlanks(text, skipRun(text, from, Char.Hash)) : from;
    for (const marker of this.#markers) {
      let end = matchMarker(text, from, marker);
      if (end === Look.No && afterHeading > from) end = matchMarker(text, afterHeading, marker);
      if (end === Look.No) continue;
      return end < 0
        ? end
        : {
            kind: 'label',
            field: marker.field,
            length: end - from,
            isListItem: false,
            isTitle: false,
            leavesBoldOpen: false,
          };
    }
    const label = matchLineLabel(text, from, this.#words, ANY_FIELD, Style.Any);
    if (typeof label === 'number') return label;
    const { kind, end, style, leavesBoldOpen } = label;
    // In `## 1. Plan` and `**1. Plan:**` the number is no list's own.
    const isListItem = (style & Style.List) !== 0 && !/^(?:[#_]|\*\S)/.test(text.slice(from, from + 2));
    const isTitle = (style & Style.Title) !== 0;
    return {
      kind: 'label',
      field: kind >> FIELD_SHIFT,
      length: end - from,
      isListItem,
      isTitle,
      leavesBoldOpen,
    };
  }
}

function matchBoldEnd(text: string, from: number): Mark | Look {
  const end = matchWord(text, from, '**');
  const lineEnd = end < 0 ? end : matchLineEnd(text, end);
  if (end >= 0 && lineEnd === Look.No && text[end] === ' ')
    return { kind: 'boldEnd', length: 2, isMidLine: true };
  return lineEnd < 0 ? lineEnd : { kind: 'boldEnd', length: 2 };
}
