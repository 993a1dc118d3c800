import { Char, isSpace } from '../../../common/chars.js';
import { Look, skipBlanks } from '../../text/look-ahead.js';
import { type FenceLine, matchFenceLine } from '../code-fences.js';
import type { Search } from '../search.js';

export interface BodyStart {
  /** Where the body's own text begins. */
  start: number;
  /** It begins on a line of its own. */
  isBlock: boolean;
  fence?: FenceLine;
}

function afterLineBreak(text: string, from: number): number {
  const end = skipBlanks(text, from);
  return end === text.length ? Look.More : text.charCodeAt(end) === Char.LineFeed ? end + 1 : Look.No;
}

/** What is dropped after an opener that ends at `from`: its line break, and with `unfence` a fence. */
export function matchBodyStart(
  text: string,
  from: number,
  unfence: boolean,
  search: Search,
): BodyStart | Look.More {
  const nextLine = afterLineBreak(text, from);
  if (nextLine === Look.More) return nextLine;
  const plain = nextLine === Look.No ? { start: from, isBlock: false } : { start: nextLine, isBlock: true };
  if (!unfence) return plain;
  const found = search.find<BodyStart>(text, plain.start, (at) => {
    if (isSpace(text.charCodeAt(at))) return Look.No;
    const fence = matchFenceLine(text, at);
    if (typeof fence === 'number') return fence === Look.More ? fence : plain;
    return text.charCodeAt(fence.end) === Char.LineFeed
      ? { start: fence.end + 1, isBlock: true, fence }
      : plain;
  });
  return found === Look.No ? plain : found;
}

/** Whether the fences in a body, which are long enough to close the one that began it, fail to pair up with each other. */
export function closesEarly({ character, size }: FenceLine, body: string): boolean {
  const fences = new RegExp(`^[ \\t]*${String.fromCharCode(character)}{${size},}(.*)`, 'gm');
  let depth = 0;
  let isOpenerBare = false;
  for (const [, language] of body.matchAll(fences)) {
    const isBare = language!.trim() === '';
    if (!isBare && depth > 0 && isOpenerBare) return true;
    if (depth === 0) isOpenerBare = isBare;
    depth += isBare && depth > 0 ? -1 : 1;
  }
  return depth > 0;
}
