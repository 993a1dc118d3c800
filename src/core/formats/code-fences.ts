import { Char } from '../../common/chars.js';
import { FenceTracker } from '../labels/fences.js';
import { Look, matchLineEnd, missAt, skipRun } from '../text/look-ahead.js';
import type { Search } from './search.js';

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

/**
 * A fence that opens after a list's marker or other text. It may only be mentioned there, so it counts only if the next fence
 * can be its closer.
 *
 *     1. ```sh
 *        ^
 */
export class InlineFence {
  /** It has opened, and may hold what is read now. */
  isOpen = false;
  readonly #search: Search;
  /** The fence that the next one may close. */
  #opener: FenceLine | undefined;

  constructor(search: Search) {
    this.#search = search;
  }

  /** Takes backticks or tildes after text, and gives the position after them if they open a block. */
  open(text: string, from: number): number {
    const fence = matchFenceLine(text, from);
    if (typeof fence === 'number') return fence;
    // Words after a blank are a sentence about fences, and no language.
    if (!fence.isBare && !/\w/.test(text[from + fence.size]!)) return Look.No;
    this.#opener = fence;
    this.isOpen = true;
    return fence.end;
  }

  /** Takes any backticks or tildes, and gives the position after them if they close the block. */
  close(text: string, from: number): number {
    const fence = this.#matchFence(text, from);
    if (typeof fence === 'number') return fence;
    this.#opener = undefined;
    this.isOpen = false;
    return fence.isCloser ? fence.end : Look.No;
  }

  /** The position of the closer, if the text at `from` is in the block. */
  findCloser(text: string, from: number): number {
    const found = this.#search.find(text, from, (at) => {
      const fence = this.#matchFence(text, at);
      return typeof fence === 'number' ? fence : { at, isCloser: fence.isCloser };
    });
    if (found === Look.More) return found;
    if (found !== Look.No && found.isCloser) return found.at;
    this.isOpen = false;
    // With a language it is no mere mention, and its closer may lie beyond the search.
    if (this.#opener!.isBare) this.#opener = undefined;
    return Look.No;
  }

  #matchFence(text: string, from: number): { end: number; isCloser: boolean } | Look {
    if (!this.#opener) return Look.No;
    const end = skipRun(text, from, this.#opener.character);
    if (end === text.length) return Look.More;
    return end - from < this.#opener.size ? Look.No : { end, isCloser: !/\w/.test(text[end]!) };
  }
}
