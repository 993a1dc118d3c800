import { Char, isSpace } from '../../common/chars.js';

/** A trigger that never occurs is sought no further than this, so that skipping often stays linear. */
const MAX_SKIP = 4096;
/** In text this short, a loop is faster than `indexOf`. */
const SHORT_TEXT = 12;

/**
 * The latest position at which to go on walking a long text. No mark is made without one of the `triggers`, and none begins
 * more than `reach` characters before its trigger.
 */
export function findSkipTarget(text: string, from: number, triggers: string, reach: number): number {
  let ahead = text.slice(from, from + MAX_SKIP);
  for (let k = 0; k < triggers.length; k++) {
    const at = ahead.indexOf(triggers[k]!);
    if (at >= 0) ahead = ahead.slice(0, at);
  }
  const next = from + ahead.length;
  // Back to a line break or a visible character, since the place after either owes nothing to earlier text.
  let i = next - 1;
  for (let code; i > from && (code = text.charCodeAt(i)) !== Char.LineFeed; i--) {
    if (next - i > reach && !isSpace(code)) break;
  }
  return Math.max(i, from);
}

/** The position of the next line feed, or one some way before it. */
export function findLineEnd(text: string, from: number): number {
  if (text.length - from > SHORT_TEXT) {
    const ahead = text.slice(from, from + MAX_SKIP);
    const at = ahead.indexOf('\n');
    return from + (at < 0 ? ahead.length : at);
  }
  let i = from;
  while (i < text.length && text.charCodeAt(i) !== Char.LineFeed) i++;
  return i;
}
