import { TextBuffer } from '../../../common/text-buffer.js';
import type { Shape } from '../../json/shape.js';
import { Look } from '../../text/look-ahead.js';
import type { Branch, FieldTree } from '../field-tree.js';
import { ValueBuilder } from '../json/value-builder.js';
import type { FormatProblem, Key } from '../types.js';

/** How a line begins: its indent, and a bullet or an item's number. */
interface LineHead {
  indent: number;
  length: number;
  isItem: boolean;
  isBlank: boolean;
  isFence: boolean;
  /** A horizontal rule, such as `---` or `* * *`. */
  isRule: boolean;
}

const MAX_HEAD = 64;
const ITEM_HEAD = /^([ \t]*)(?:[-*+•]|\d{1,9}[.)])(?:[ \t]|(?=\n))/;
const RULE = /^[ \t]*([-*_])(?:[ \t]*\1){2,}[ \t]*\n/;
const PART_OF_RULE = /^[ \t]*([-*_])(?:[ \t]|\1)*$/;
const PART_OF_HEAD = /^[ \t]*(?:[-*+•]|\d{1,9}[.)]?|``?|~~?)?$/;

function matchLineHead(text: string, from = 0): LineHead | Look.More {
  const ahead = text.slice(from, from + MAX_HEAD);
  const isRule = RULE.test(ahead);
  const item = isRule ? null : ITEM_HEAD.exec(ahead);
  const isPart = PART_OF_RULE.test(ahead) || (!item && PART_OF_HEAD.test(ahead));
  if (isPart && ahead.length < MAX_HEAD) return Look.More;
  const indent = (item?.[1] ?? /^[ \t]*/.exec(ahead)![0]).replaceAll('\t', '    ').length;
  const [isBlank, isFence] = [/^[ \t]*\n/.test(ahead), /^[ \t]*(?:```|~~~)/.test(ahead)];
  return { indent, length: item?.[0].length ?? 0, isItem: item !== null, isBlank, isFence, isRule };
}

export function beginsItem(text: string): boolean {
  return ITEM_HEAD.test(text.slice(0, MAX_HEAD));
}

/** Reads a Markdown list. An item runs on over the lines that are indented under it. */
export class MarkdownList {
  readonly #builder: ValueBuilder;
  readonly #tree: FieldTree;
  readonly #parent: Branch;
  #firstIndent: number | undefined;
  /** The start of a line, while it cannot be told whether that begins an item. Undefined within a line. */
  #head: string | undefined = '';
  #isItemOpen = false;
  /** The last visible character of the open item, if it has one. */
  #last = '';
  #isAfterBlankLine = false;
  /** White space that counts only if more of the item follows. */
  readonly #blanks = new TextBuffer();
  /** Why the list cannot be read. The rest of the text is then passed over. */
  #doubt: string | undefined;

  constructor(shape: Shape, tree: FieldTree, key: Key) {
    this.#tree = tree;
    this.#parent = tree.innermost;
    this.#builder = new ValueBuilder(shape, tree, key);
    this.#builder.open(true);
  }

  get isOpen(): boolean {
    return this.#isItemOpen && !this.#doubt;
  }

  append(piece: string): void {
    const text = (this.#head ?? '') + piece;
    for (let at = 0; at < text.length && !this.#doubt;) {
      if (this.#head !== undefined) {
        const head = matchLineHead(text, at);
        this.#head = head === Look.More ? text.slice(at) : undefined;
        if (head === Look.More) return;
        if (this.#beginLine(head)) at += head.length;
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
    if (this.#doubt) {
      this.#tree.abandon(this.#parent);
      return { code: 'ambiguous_value', message: this.#doubt, offset: 0 };
    }
    this.#closeItem();
    this.#builder.close(true);
    const { fault } = this.#builder;
    return fault ? { code: 'schema_mismatch', message: `${fault}.`, offset: 0 } : this.#builder;
  }

  /** True if it begins an item. */
  #beginLine({ indent, isItem, isBlank, isFence, isRule }: LineHead): boolean {
    const isOuter = indent < (this.#firstIndent ?? Infinity) + 2;
    if (isRule && this.#firstIndent === undefined) this.#doubt = 'A rule stands where the list should begin.';
    if (isRule && isOuter) this.#closeItem();
    if (isOuter && !isItem && !isBlank && this.#isItemOpen) this.#beginProse(isFence);
    this.#isAfterBlankLine = isBlank;
    if (!isOuter || !isItem) return false;
    if (this.#firstIndent !== undefined && !this.#isItemOpen) {
      this.#doubt = 'There are two lists.';
      return false;
    }
    this.#closeItem();
    this.#firstIndent ??= indent;
    this.#isItemOpen = true;
    this.#builder.openString();
    return true;
  }

  /** Text with no indent follows the list only after a blank line, and if the item does not lead up to it. */
  #beginProse(isFence: boolean): void {
    if (this.#isAfterBlankLine && !isFence && !/[:：]/.test(this.#last)) this.#closeItem();
    else this.#doubt = 'Text with no indent follows an item. Indent it under the item, or leave it out.';
  }

  #write(text: string): void {
    if (!this.#isItemOpen || this.#doubt) return;
    const visible = text.trimEnd();
    if (visible !== '') {
      const before = this.#blanks.take();
      this.#builder.piece(this.#last ? before + visible : visible.trimStart());
      this.#last = visible.at(-1)!;
    }
    this.#blanks.append(text.slice(visible.length));
  }

  #closeItem(): void {
    if (this.#isItemOpen) this.#builder.closeString();
    this.#isItemOpen = false;
    this.#last = '';
  }
}
