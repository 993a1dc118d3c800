import { TextBuffer } from '../../../common/text-buffer.js';
import type { Shape } from '../../json/shape.js';
import { Look } from '../../text/look-ahead.js';
import type { FieldTree } from '../field-tree.js';
import { ValueBuilder } from '../json/value-builder.js';
import type { FormatProblem, Key } from '../types.js';

/** How a line begins: its indent, and a bullet or an item's number. */
interface LineHead {
  indent: number;
  length: number;
  isItem: boolean;
}

const MAX_HEAD = 64;
const ITEM_HEAD = /^([ \t]*)(?:[-*+•]|\d{1,9}[.)])(?:[ \t]|(?=\n))/;
const PART_OF_HEAD = /^[ \t]*(?:[-*+•]|\d{1,9}[.)]?)?$/;

export function matchLineHead(text: string, from = 0): LineHead | Look.More {
  const ahead = text.slice(from, from + MAX_HEAD);
  const item = ITEM_HEAD.exec(ahead);
  if (!item && ahead.length < MAX_HEAD && PART_OF_HEAD.test(ahead)) return Look.More;
  const indent = (item?.[1] ?? /^[ \t]*/.exec(ahead)![0]).replaceAll('\t', '    ').length;
  return { indent, length: item?.[0].length ?? 0, isItem: item !== null };
}

/** Reads a Markdown list. An item runs on over the lines that are indented under it. */
export class MarkdownList {
  readonly #builder: ValueBuilder;
  #firstIndent: number | undefined;
  /** The start of a line, while it cannot be told whether that begins an item. Undefined within a line. */
  #head: string | undefined = '';
  #isItemOpen = false;
  #hasText = false;
  /** White space that counts only if more of the item follows. */
  readonly #blanks = new TextBuffer();
  #hasSecondList = false;

  constructor(shape: Shape, tree: FieldTree, key: Key) {
    this.#builder = new ValueBuilder(shape, tree, key);
    this.#builder.open(true);
  }

  get isOpen(): boolean {
    return this.#isItemOpen;
  }

  append(piece: string): void {
    const text = (this.#head ?? '') + piece;
    for (let at = 0; at < text.length;) {
      if (this.#head !== undefined) {
        const head = matchLineHead(text, at);
        this.#head = head === Look.More ? text.slice(at) : undefined;
        if (head === Look.More) return;
        if (this.#beginLine(head, text[at] === '\n')) at += head.length;
      }
      const end = text.indexOf('\n', at) + 1 || text.length;
      if (end > at) this.#write(text.slice(at, end));
      if (end > at && text[end - 1] === '\n') this.#head = '';
      at = end;
    }
  }

  /** Gives the builder, which says whether the list fits, or a problem. */
  end(): ValueBuilder | FormatProblem {
    if (this.#head) this.append('\n');
    this.#closeItem();
    this.#builder.close(true);
    const { fault } = this.#builder;
    if (this.#hasSecondList) return { code: 'ambiguous_value', message: 'There are two lists.', offset: 0 };
    return fault ? { code: 'schema_mismatch', message: `${fault}.`, offset: 0 } : this.#builder;
  }

  /** True if it begins an item. Text with no indent is prose that follows the list. */
  #beginLine({ indent, isItem }: LineHead, isBlank: boolean): boolean {
    const isOuter = indent < (this.#firstIndent ?? Infinity) + 2;
    if (isOuter && !isItem && !isBlank) this.#closeItem();
    if (!isOuter || !isItem) return false;
    this.#hasSecondList ||= this.#firstIndent !== undefined && !this.#isItemOpen;
    if (this.#hasSecondList) return false;
    this.#closeItem();
    this.#firstIndent ??= indent;
    this.#isItemOpen = true;
    this.#builder.openString();
    return true;
  }

  #write(text: string): void {
    if (!this.#isItemOpen) return;
    const visible = text.trimEnd();
    if (visible !== '') {
      const before = this.#blanks.take();
      this.#builder.piece(this.#hasText ? before + visible : visible.trimStart());
      this.#hasText = true;
    }
    this.#blanks.append(text.slice(visible.length));
  }

  #closeItem(): void {
    if (this.#isItemOpen) this.#builder.closeString();
    this.#isItemOpen = this.#hasText = false;
  }
}
