import { Char, isSpace } from '../../../common/chars.js';
import { Look, matchLineEnd } from '../../text/look-ahead.js';
import { matchTag, Place } from './marks.js';
import type { Search } from '../search.js';

type Verdict = boolean | Look.More;

const QUOTES = '`"\'';

function startsLine(text: string, at: number): boolean {
  let i = at - 1;
  while (i > 0 && text.charCodeAt(i) !== Char.LineFeed && isSpace(text.charCodeAt(i))) i--;
  return text.charCodeAt(i) === Char.LineFeed;
}

/** Decides which closer is a raw body's own, where its text has the same tags. */
export class BodyNesting {
  readonly #name: string;
  readonly #names: readonly string[];
  /** The opener ended its line. */
  readonly #isBlock: boolean;
  readonly #search: Search;
  /** Of the openers in the text that have had no closer: how many stand within a line since the last that ended one. */
  #inline = 0;
  /** For each that ended its line, that number before it. */
  readonly #blocks: number[] = [];

  constructor(name: string, names: readonly string[], isBlock: boolean, search: Search) {
    this.#name = name;
    this.#names = names;
    this.#isBlock = isBlock;
    this.#search = search;
  }

  /** Notes an opener in the text, whose name ends at `nameEnd`. False if more text is needed. */
  passOpener(text: string, nameEnd: number, place: Place): boolean {
    const found = this.#search.find(text, nameEnd, (at) => this.#matchOpenerEnd(text, at));
    // As in `Usage: cat <file>`.
    const mayBePlaceholder = place === Place.MidLine && text[nameEnd] === '>';
    if (found === 'block' && this.#isBlock && !mayBePlaceholder) {
      this.#blocks.push(this.#inline);
      this.#inline = 0;
    } else if (found === 'block' || found === 'inline') this.#inline++;
    return found !== Look.More;
  }

  /** Whether the closer that ends at `end` ends the body. `followsSpace` says that it stands apart, like a word of a sentence. */
  passCloser(text: string, end: number, place: Place, followsSpace: boolean): Verdict {
    if (this.#isBlock && place === Place.LineStart) return this.#passLeadingCloser(text, end);
    if (this.#inline > 0) return this.#closeInline();
    if (!this.#isBlock) return true;
    const next = matchTag(text, end, this.#names);
    if (next !== Look.No) return next === Look.More ? next : this.#closeBlock();
    const lineEnd = matchLineEnd(text, end);
    if (lineEnd === Look.More) return lineEnd;
    return lineEnd !== Look.No && this.#blocks.length === 0 && this.#isLastCloser(text, end, followsSpace);
  }

  /** An opener within a line may be no more than a string's text, so it claims this closer only if another follows. */
  #passLeadingCloser(text: string, end: number): Verdict {
    if (this.#inline === 0 || this.#blocks.length > 0) return this.#closeBlock();
    return this.#isLastCloser(text, end) || this.#closeInline();
  }

  #closeInline(): false {
    this.#inline--;
    return false;
  }

  /** True if the block is the body itself. */
  #closeBlock(): boolean {
    const outer = this.#blocks.pop();
    this.#inline = outer ?? 0;
    return outer === undefined;
  }

  /**
   * False if another closer that starts or ends a line comes before any tag that could only follow the body, or with
   * `refusesText` if any text does.
   */
  #isLastCloser(text: string, end: number, refusesText = false): Verdict {
    const isLast = this.#search.find<boolean>(text, end, (at) => {
      const tag = matchTag(text, at, this.#names);
      if (tag === Look.No && refusesText && !isSpace(text.charCodeAt(at))) return false;
      if (typeof tag === 'number') return tag;
      if (tag.kind === 'opener') return !QUOTES.includes(text[at - 1]!) || Look.No;
      if (startsLine(text, at)) return tag.name !== this.#name;
      const lineEnd = tag.name === this.#name ? matchLineEnd(text, at + tag.length) : Look.No;
      return lineEnd < 0 ? lineEnd : false;
    });
    return isLast === Look.No || isLast;
  }

  #matchOpenerEnd(text: string, at: number): 'block' | 'inline' | 'none' | Look {
    if (text[at] !== '>' || text[at - 1] === '=') {
      const tag = matchTag(text, at, this.#names);
      return typeof tag === 'number' ? tag : 'none';
    }
    if (text[at - 1] === '/') return 'none';
    const lineEnd = matchLineEnd(text, at + 1);
    return lineEnd === Look.More ? lineEnd : lineEnd === Look.No ? 'inline' : 'block';
  }
}
