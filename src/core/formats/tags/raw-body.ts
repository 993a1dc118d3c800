import { Char, isSpace } from '../../../common/chars.js';
import type { Flow } from '../../text/scanner.js';
import type { FenceLine } from '../code-fences.js';

export interface TextSink {
  append(text: string): void;
}

/** A longer indent, with any closing fence, stays in the body. */
const MAX_HELD = 128;
const LAST_BREAK = /\r?\n[ \t]*$/;

/** The position of the line break that only an indent parts from `end`, or -1. */
function findLineBreak(text: string, end: number): number {
  const limit = Math.max(0, text.length - MAX_HELD);
  for (let i = end - 1; i >= limit; i--) {
    const code = text.charCodeAt(i);
    if (code === Char.LineFeed) return i > limit && text.charCodeAt(i - 1) === Char.Return ? i - 1 : i;
    if (code !== Char.Space && code !== Char.Tab) break;
  }
  return -1;
}

/** Passes a body's text on, but for an end that would be the closer's: a line break, an indent, and a closing fence. */
export class RawBody implements Flow {
  readonly isFlowing = true;
  readonly #sink: TextSink;
  readonly #fence: FenceLine | undefined;
  readonly #fenceCharacter: number;
  #held: string;
  /** What is held begins with the opener's line break, which is no part of the body. */
  #holdsFirstBreak: boolean;

  constructor(sink: TextSink, isBlock: boolean, fence?: FenceLine) {
    this.#sink = sink;
    this.#fence = fence;
    this.#fenceCharacter = fence?.character ?? -1;
    this.#held = isBlock ? '\n' : '';
    this.#holdsFirstBreak = isBlock;
  }

  get holdsNothing(): boolean {
    return this.#held.length === 0;
  }

  stream(token: string, last: number): true {
    const mayBeEnd = last <= Char.Space || last > Char.Tilde || last === this.#fenceCharacter;
    if (mayBeEnd) this.write(token);
    else {
      if (this.#held.length > 0) this.#pass(this.#held);
      this.#held = '';
      this.#sink.append(token);
    }
    return true;
  }

  write(piece: string): void {
    const text = this.#held + piece;
    const end = this.#findHeld(text);
    this.#held = text.slice(end);
    if (end > 0) this.#pass(text.slice(0, end));
  }

  /** With `hasCloser`, the line break before the closer is dropped. Gives the fence that began the body, if one did. */
  end(hasCloser: boolean): FenceLine | undefined {
    const held = this.#held;
    const endsInFence = this.#fence && held.trim().length >= this.#fence.size;
    if (!endsInFence) this.#pass(hasCloser ? held.replace(LAST_BREAK, '') : held);
    return this.#fence;
  }

  #pass(text: string): void {
    const own = this.#holdsFirstBreak ? text.slice(1) : text;
    this.#holdsFirstBreak = false;
    if (own.length > 0) this.#sink.append(own);
  }

  #findHeld(text: string): number {
    const fenceLine = this.#fence ? this.#findClosingFence(text) : -1;
    if (fenceLine >= 0) return fenceLine;
    if (text.charCodeAt(text.length - 1) === Char.Return) return text.length - 1;
    const lastLine = findLineBreak(text, text.length);
    return lastLine < 0 ? text.length : lastLine;
  }

  #findClosingFence(text: string): number {
    const limit = Math.max(0, text.length - MAX_HELD);
    let end = text.length;
    while (end > limit && isSpace(text.charCodeAt(end - 1))) end--;
    let start = end;
    while (start > limit && text.charCodeAt(start - 1) === this.#fenceCharacter) start--;
    if (start === end) return -1;
    // Models also write the fence at the end of the last line of code.
    const lineBreak = findLineBreak(text, start);
    return lineBreak < 0 ? start : lineBreak;
  }
}
