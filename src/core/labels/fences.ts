import { Char } from '../../common/chars.js';
import { codeAt, Look, matchLineEnd, missAt, skipBlanks, skipRun } from '../text/look-ahead.js';
import { Kind } from './vocabulary.js';

const MAX_LANGUAGE_LENGTH = 24;
const LANGUAGE_CHARACTERS = Array.from({ length: 0x80 }, (_, code) =>
  /[\w+#.-]/.test(String.fromCharCode(code)),
);

function isInLanguage(code: number): boolean {
  return code > 0 && code < 0x80 && LANGUAGE_CHARACTERS[code]!;
}

export interface Fence {
  kind: Kind.Fence;
  end: number;
  /** The number of backticks. */
  size: number;
  /** No language follows the backticks, so it can close a block. */
  isBare: boolean;
}

/**
 * A fence that is the last thing on its line. Where it `opensValue`, the value may share the line.
 *
 *     ```json
 *     ^
 */
export function matchFence(text: string, from: number, opensValue: boolean): Fence | Look {
  const afterTicks = skipRun(text, from, Char.Backtick);
  const size = afterTicks - from;
  if (size < 3) return missAt(text, afterTicks);
  if (afterTicks === text.length) return Look.More;
  if (text.charCodeAt(afterTicks) === Char.LineFeed)
    return { kind: Kind.Fence, end: afterTicks, size, isBare: true };

  const languageStart = skipBlanks(text, afterTicks);
  let languageEnd = languageStart;
  while (languageEnd < languageStart + MAX_LANGUAGE_LENGTH && isInLanguage(codeAt(text, languageEnd)))
    languageEnd++;
  const isBare = languageEnd === languageStart;
  const end = isBare ? afterTicks : languageEnd;
  const lineEnd = matchLineEnd(text, end);
  if (lineEnd === Look.More) return lineEnd;
  if (lineEnd !== Look.No) return { kind: Kind.Fence, end, size, isBare };
  if (!opensValue) return Look.No;
  // In ```json {…}``` the word is a language; in ```print(1)``` it is content.
  return {
    kind: Kind.Fence,
    end: codeAt(text, skipBlanks(text, end)) === Char.OpenBrace ? end : afterTicks,
    size,
    isBare,
  };
}

/** Pairs fences up, to tell a value's own code blocks from a fence around the step. */
export class FenceTracker {
  /** Whether a fence was open at the last label, and so wraps the step. */
  wrapsStep = false;
  /** The size of the fence opened since the last label, or 0. */
  openSize = 0;
  #nested = 0;

  /** Notes a fence. True if it closes the open block. */
  pass({ size, isBare }: Pick<Fence, 'size' | 'isBare'>, blockIsEmpty: boolean): boolean {
    if (!this.openSize) this.openSize = size;
    else if (size < this.openSize) return false;
    else if (!isBare && !blockIsEmpty) this.#nested++;
    else if (this.#nested) this.#nested--;
    else this.openSize = 0;
    return !this.openSize;
  }

  passLabel(): void {
    if (this.openSize) this.wrapsStep = !this.wrapsStep;
    this.openSize = this.#nested = 0;
  }
}
