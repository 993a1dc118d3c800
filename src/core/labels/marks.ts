import { Char, isSpace } from '../../common/chars.js';
import type { ReasoningTags } from '../../protocol/step.js';
import { Look, matchEndToken, matchLineEnd, matchWord, skipBlanks } from '../text/look-ahead.js';
import { type Fence, matchFence } from './fences.js';
import { type LabelMatch, matchInlineLabel, matchLineLabel, Style } from './labels.js';
import { inlineKindsAt, Place, placeAfter } from './places.js';
import { Kind, type Label, type Vocabulary } from './vocabulary.js';
import { Closer, Mode, Pauses, Zone, ZONES } from './zones.js';

export type Mark =
  | LabelMatch
  | Fence
  | {
      kind: Kind.Pause | Kind.Closer | Kind.Reasoning | Kind.Remnant | Kind.Strike;
      end: number;
      /** Which reasoning tag it is, or for a pause the place after it. */
      tag: number;
    };

function matchReasoning(
  tags: ReasoningTags,
  text: string,
  from: number,
  side: 0 | 1,
  only: number,
): Mark | Look {
  for (let tag = 1; tag <= tags.length; tag++) {
    const end = only && only !== tag ? Look.No : matchWord(text, from, tags[tag - 1]![side]);
    if (end !== Look.No) return end < 0 ? end : { kind: side ? Kind.Closer : Kind.Reasoning, end, tag };
  }
  return Look.No;
}

/** Bold or a fence that closes at the end of its line. */
function matchCloser(text: string, from: number, closer: number): Mark | Look {
  const end = matchWord(text, from, closer === Closer.Bold ? '**' : '`'.repeat(closer));
  const lineEnd = end < 0 ? end : matchLineEnd(text, end);
  return lineEnd < 0 ? lineEnd : { kind: Kind.Closer, end, tag: 0 };
}

/** How far after a doubtful `Action:` its input's label may come. */
const MAX_NAME_LENGTH = 64;

/** An `Action:` that could be prose counts only if an input's label follows: on its line, or else at the next one's start. */
function confirmAction(
  labels: Label[],
  text: string,
  action: LabelMatch,
  isInline: boolean,
): LabelMatch | Look {
  for (let i = action.end; i < action.end + MAX_NAME_LENGTH; i++) {
    if (i === text.length) return Look.More;
    const isLineEnd = text.charCodeAt(i) === Char.LineFeed;
    if (isLineEnd && isInline) break;
    const input = isLineEnd
      ? matchLineLabel(text, skipBlanks(text, i + 1), labels, Kind.Input, Style.Any)
      : matchInlineLabel(text, i, labels, Kind.Input);
    if (input !== Look.No) return input === Look.More ? input : action;
    if (isLineEnd) break;
  }
  return Look.No;
}

function matchAtLineStart(
  labels: Label[],
  text: string,
  from: number,
  mode: number,
  kinds: number,
): Mark | Look {
  const zone: Zone = mode & Mode.ZoneMask;
  const styles = (mode >> Mode.StyleShift) & Style.Any;
  if (kinds & Kind.Remnant && zone !== Zone.BeforeInput && zone < Zone.Inside) {
    const end = matchWord(text, from, 'PAUSE');
    const lineEnd = end < 0 ? end : matchLineEnd(text, end);
    if (lineEnd !== Look.No) return lineEnd < 0 ? lineEnd : { kind: Kind.Remnant, end, tag: 0 };
  }
  const label = matchLineLabel(
    text,
    from,
    labels,
    kinds,
    zone < Zone.BeforeName ? styles | Style.List : styles,
  );
  if (typeof label === 'number' || !(label.style & Style.List & ~styles)) return label;
  // Prose has lists of its own, so where no label has been a list item yet, few items are labels.
  if (label.kind !== Kind.Action) return label.kind & (Kind.Thought | Kind.Answer) ? label : Look.No;
  return /\d/.test(text[from]!) ? label : confirmAction(labels, text, label, false);
}

function matchWithinLine(
  labels: Label[],
  text: string,
  from: number,
  kinds: number,
  place: Place,
): Mark | Look {
  if (kinds & Kind.Remnant && text.charCodeAt(from) === Char.LessThan) {
    const strike = matchWord(text, from, '<s>');
    if (strike !== Look.No) return strike < 0 ? strike : { kind: Kind.Strike, end: strike, tag: 0 };
    const end = matchEndToken(text, from);
    if (end !== Look.No) return end < 0 ? end : { kind: Kind.Remnant, end, tag: 0 };
  }
  const label = matchInlineLabel(text, from, labels, kinds & inlineKindsAt(place));
  const isDoubtful = typeof label !== 'number' && label.kind === Kind.Action && place === Place.AfterSpace;
  return isDoubtful ? confirmAction(labels, text, label, true) : label;
}

function matchVisible(
  { labels, reasoningTags }: Vocabulary,
  text: string,
  from: number,
  mode: number,
  place: Place,
): Mark | Look {
  const zone: Zone = mode & Mode.ZoneMask;
  const { line, inline, fences } = ZONES[zone];
  const closer = mode >> Mode.CloserShift;
  let mark = mode & Mode.AtStart ? matchReasoning(reasoningTags, text, from, 0, 0) : Look.No;
  if (mark !== Look.No) return mark;
  if (zone === Zone.Reasoning) return matchReasoning(reasoningTags, text, from, 1, closer);

  // In a fenced input, only a fence is not content.
  const isFenced = closer > Closer.Bold;
  if (text.charCodeAt(from) === Char.Backtick && place <= Place.Value && fences !== 'none') {
    mark = matchFence(text, from, fences === 'opensValue' && !(mode & Mode.FenceIsOpen));
  } else if (
    line &&
    !isFenced &&
    (place === Place.Line || (place === Place.Indented && mode & Mode.AllowsIndent))
  ) {
    mark = matchAtLineStart(labels, text, from, mode, line);
  }
  if (mark === Look.No && closer && zone < Zone.Inside) mark = matchCloser(text, from, closer);
  return mark === Look.No && inline && !isFenced ? matchWithinLine(labels, text, from, inline, place) : mark;
}

function isPause(text: string, from: number, mode: number, place: Place): boolean {
  const { pauses, fences } = ZONES[(mode & Mode.ZoneMask) as Zone];
  const code = text.charCodeAt(from);
  if (code === Char.LineFeed) {
    const endsBold = mode >> Mode.CloserShift === Closer.Bold && (fences !== 'none' || place === Place.Value);
    if (endsBold || pauses === Pauses.VisibleOrLineFeed) return true;
  }
  if (place === Place.AfterBackslash && (mode & Mode.ZoneMask) === Zone.InString) return false;
  return typeof pauses === 'string' && !(mode & Mode.AtStart) ? pauses.includes(text[from]!) : !isSpace(code);
}

/** The mark that begins at `from`. This is the grammar's lexical part, from which the state table learns. */
export function matchMark(
  vocabulary: Vocabulary,
  text: string,
  from: number,
  mode: number,
  place: Place,
): Mark | Look {
  const mark = isSpace(text.charCodeAt(from)) ? Look.No : matchVisible(vocabulary, text, from, mode, place);
  return mark === Look.No && isPause(text, from, mode, place)
    ? { kind: Kind.Pause, end: from + 1, tag: placeAfter(place, text.charCodeAt(from)) }
    : mark;
}
