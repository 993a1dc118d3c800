import { Char, isSpace } from '../../../common/chars.js';
import { Look, skipRun } from '../../text/look-ahead.js';
import { closesFence, CodeBlocks, type FenceLine, InlineFence, matchFenceLine } from '../code-fences.js';
import { matchTag, Place } from './marks.js';
import type { Search } from '../search.js';

/** Backticks or tildes, up to `end`. Those of a fence that wraps the reply are no part of the prose. */
interface Ticks {
  end: number;
  isWrapper: boolean;
}

/** Follows the code spans and code blocks in prose, where tags are text. */
export class ProseCode {
  readonly blocks = new CodeBlocks();
  readonly #names: readonly string[];
  readonly #search: Search;
  readonly #inline: InlineFence;
  /** The number of backticks that have opened a span on this line, or 0. */
  #spanTicks = 0;
  #wrapper: FenceLine | undefined;

  constructor(names: readonly string[], search: Search) {
    this.#names = names;
    this.#search = search;
    this.#inline = new InlineFence(search);
  }

  /** A span or an inline fence has opened, and `endSpan` must tell whether it closes. */
  get mayBeInSpan(): boolean {
    return this.#spanTicks > 0 || this.#inline.isOpen;
  }

  readTicks(text: string, from: number, place: Place, beginsReply: boolean): Ticks | Look.More {
    const closed = this.#inline.close(text, from);
    if (closed === Look.More) return closed;
    if (closed !== Look.No) {
      this.#spanTicks = 0;
      return { end: closed, isWrapper: false };
    }
    const mayBeFence = place === Place.LineStart || this.#wrapper !== undefined;
    const fence = mayBeFence ? matchFenceLine(text, from) : Look.No;
    if (fence === Look.More) return fence;
    if (fence !== Look.No) {
      const isWrapper = this.#isWrapper(fence, text, beginsReply);
      if (isWrapper === Look.More) return isWrapper;
      if (isWrapper) this.#wrapper = this.#wrapper ? undefined : fence;
      else if (place === Place.LineStart) this.blocks.pass(fence);
      if (isWrapper || place === Place.LineStart) return { end: fence.end, isWrapper };
    }
    const opened = this.#spanTicks > 0 || this.blocks.isOpen ? Look.No : this.#inline.open(text, from);
    if (opened !== Look.No) return opened < 0 ? Look.More : { end: opened, isWrapper: false };
    const character = text.charCodeAt(from);
    const end = skipRun(text, from, character);
    if (end === text.length) return Look.More;
    if (character === Char.Backtick && !this.blocks.isOpen) {
      if (this.#spanTicks === 0) this.#spanTicks = end - from;
      else if (this.#spanTicks === end - from) this.#spanTicks = 0;
    }
    return { end, isWrapper: false };
  }

  /** Ends the open span, and gives the position after it. Backticks that nothing closes on their line open none. */
  endSpan(text: string, from: number): number {
    if (this.#spanTicks === 0) {
      // Only a tag is worth holding the block's text back for.
      const closer = text.charCodeAt(from) === Char.LineFeed ? Look.No : this.#inline.findCloser(text, from);
      return closer === Look.No ? from : closer;
    }
    const end = this.#search.find(text, from, (at) => {
      if (text.charCodeAt(at) === Char.LineFeed) return from;
      if (text.charCodeAt(at) !== Char.Backtick || text.charCodeAt(at - 1) === Char.Backtick) return Look.No;
      const runEnd = skipRun(text, at, Char.Backtick);
      return runEnd === text.length ? Look.More : runEnd - at === this.#spanTicks ? runEnd : Look.No;
    });
    if (end !== Look.More) this.#spanTicks = 0;
    return end === Look.No ? from : end;
  }

  #isWrapper(fence: FenceLine, text: string, beginsReply: boolean): boolean | Look.More {
    if (!beginsReply) return !this.blocks.isOpen && closesFence(fence, this.#wrapper);
    const first = this.#search.find(text, fence.end, (at) => {
      if (isSpace(text.charCodeAt(at))) return Look.No;
      const tag = matchTag(text, at, this.#names);
      return tag === Look.More ? tag : tag !== Look.No && tag.kind === 'opener';
    });
    return first === Look.More ? first : first === true;
  }
}
