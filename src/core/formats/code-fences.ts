import { Char } from '../../common/chars.js';
import { FenceTracker } from '../labels/fences.js';
import { Look, matchLineEnd, missAt, skipRun } from '../text/look-ahead.js';

export interface FenceLine {
  /** The code of a backtick or a tilde. */
  character: number;
  size: number;
  /** No language follows it, so it can close a block. */
  isBare: boolean;
  end: number;
}

const MAX_INFO_LENGTH = 128;

export function isFenceCharacter(code: number): boolean {
  return code === Char.Backtick || code === Char.Tilde;
}

/**
 * A line that opens or closes a Markdown code block.
 *
 *     ```ts title="a.ts"
 *     ^
 */
export function matchFenceLine(text: string, from: number): FenceLine | Look {
  const character = text.charCodeAt(from);
  if (!isFenceCharacter(character)) return missAt(text, from);
  const infoStart = skipRun(text, from, character);
  const size = infoStart - from;
  if (size < 3) return missAt(text, infoStart);
  const lineEnd = matchLineEnd(text, infoStart);
  if (lineEnd !== Look.No) return lineEnd < 0 ? lineEnd : { character, size, isBare: true, end: lineEnd };
  for (let end = infoStart; end < infoStart + MAX_INFO_LENGTH; end++) {
    if (end === text.length) return Look.More;
    const code = text.charCodeAt(end);
    if (code === character || code === Char.LessThan) break;
    if (code === Char.LineFeed) return { character, size, isBare: false, end };
  }
  return Look.No;
}

export function closesFence(line: FenceLine, opener: FenceLine | undefined): boolean {
  return line.isBare && line.character === opener?.character && line.size >= opener.size;
}

export function hasUnpairedFence(text: string): boolean {
  let count = 0;
  for (const line = /^[ \t]*(?:```|~~~)/gm; line.test(text);) count++;
  return count % 2 === 1;
}

/** Knows whether the text is in a code block. */
export class CodeBlocks {
  readonly #tracker = new FenceTracker();
  #character = 0;

  get isOpen(): boolean {
    return this.#tracker.openSize > 0;
  }

  pass(line: FenceLine): void {
    if (!this.isOpen) this.#character = line.character;
    if (line.character === this.#character) this.#tracker.pass(line, false);
  }
}
