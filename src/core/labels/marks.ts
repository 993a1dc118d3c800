import { Char, isSpace } from '../../common/chars.js';
import { Look, matchLineEnd, matchWord } from '../text/look-ahead.js';
import { REASONING_TAGS } from '../text/tokens.js';
import { type Fence, matchFence } from './fences.js';
import { type LabelMatch, matchInlineLabel, matchLineLabel } from './labels.js';
import { inlineKindsAt, Place } from './places.js';
import { Kind, type Label } from './vocabulary.js';
import { Closer, Mode, Zone, ZONES } from './zones.js';

export type Mark =
  LabelMatch | Fence | { kind: Kind.Pause | Kind.Closer | Kind.Reasoning; end: number; tag: number };

function matchReasoning(text: string, from: number, side: 0 | 1, only: number): Mark | Look {
  for (let tag = 1; tag <= REASONING_TAGS.length; tag++) {
    const end = only && only !== tag ? Look.No : matchWord(text, from, REASONING_TAGS[tag - 1]![side]);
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

/** The mark that begins at `from`. This is the grammar's lexical part, from which the state table learns. */
export function matchMark(
  labels: Label[],
  text: string,
  from: number,
  mode: number,
  place: Place,
): Mark | Look {
  const zone: Zone = mode & Mode.ZoneMask;
  const { line, inline, fences, pauses } = ZONES[zone];
  const closer = mode >> Mode.CloserShift;
  const code = text.charCodeAt(from);
  const isVisible = !isSpace(code);
  let mark: Mark | Look = Look.No;

  if (isVisible) {
    if (mode & Mode.AtStart) mark = matchReasoning(text, from, 0, 0);
    if (mark === Look.No && zone === Zone.Reasoning) mark = matchReasoning(text, from, 1, closer);
    if (mark !== Look.No) return mark;

    if (code === Char.Backtick && place <= Place.Value && fences !== 'none') {
      mark = matchFence(text, from, fences === 'opensValue' && !(mode & Mode.FenceIsOpen));
    } else if (line && (place === Place.Line || (place === Place.Indented && mode & Mode.AllowsIndent))) {
      mark = matchLineLabel(text, from, labels, line, (mode >> Mode.StyleShift) & Mode.StyleMask);
    }
    if (mark === Look.No && closer && zone !== Zone.Reasoning && zone < Zone.Inside)
      mark = matchCloser(text, from, closer);
    if (mark === Look.No && inline)
      mark = matchInlineLabel(text, from, labels, inline & inlineKindsAt(place));
    if (mark !== Look.No) return mark;
  }

  const isPause =
    (pauses === true || mode & Mode.AtStart ? isVisible : pauses.includes(text[from]!)) ||
    (code === Char.LineFeed && closer === Closer.Bold && (fences !== 'none' || place === Place.Value));
  return isPause ? { kind: Kind.Pause, end: from + 1, tag: 0 } : Look.No;
}
