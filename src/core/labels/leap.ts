import { Char, isSpace } from '../../common/chars.js';

/** A clue that never occurs is sought no further than this, so that leaping often stays linear. */
const LONGEST_LEAP = 4096;
/** In text this short, a loop is faster than `indexOf`. */
const SHORT_TEXT = 12;

/**
 * The latest position at which to go on walking a long text. No mark is made without one of the `clues`, and none begins
 * more than `reach` characters before its clue.
 */
export function findLanding(text: string, from: number, clues: string, reach: number): number {
  let ahead = text.slice(from, from + LONGEST_LEAP);
  for (let k = 0; k < clues.length; k++) {
    const at = ahead.indexOf(clues[k]!);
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
    const ahead = text.slice(from, from + LONGEST_LEAP);
    const at = ahead.indexOf('\n');
    return from + (at < 0 ? ahead.length : at);
  }
  let i = from;
  while (i < text.length && text.charCodeAt(i) !== Char.LineFeed) i++;
  return i;
}
