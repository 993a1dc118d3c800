import { TextBuffer } from '../../../common/text-buffer.js';
import { type Definition, type FormatParser, wholeOf } from '../../../core/formats/definition.js';
import { FieldTree } from '../../../core/formats/field-tree.js';
import { SourceText } from '../../../core/formats/source-text.js';
import { type CompiledRules, TextReplacer } from '../../../operators/replace/replacer.js';
import { type FieldReplacer, replaceWhole } from '../field-replacer.js';
import { valueReplacer } from './value-replacer.js';

/** In an opener, after the tag's name: an attribute's name, and its value if it has one. */
const ATTRIBUTE = /([^\s=,>/]+)(?:(\s*=\s*)("[^"]*"|'[^']*'|“[^”]*”|\S*?(?=\s|\/?>$)))?/g;
const QUOTES = ['""', "''", '“”'];

/** Redacts a reply in tags or labels. The format's own parser finds the markup, and each text between is searched on its own. */
export class MarkupReplacer implements FieldReplacer {
  readonly #rules: CompiledRules;
  readonly #definition: Definition;
  #source = new SourceText();
  #parser: FormatParser;
  /** The offset up to which the source has been dealt with. */
  #offset = 0;
  #section: FieldReplacer;
  #hasText = false;
  /** White space at a text's ends is the markup's, so no match may take it. */
  readonly #blanks = new TextBuffer();
  readonly #output = new TextBuffer();

  constructor(rules: CompiledRules, definition: Definition) {
    this.#rules = rules;
    this.#definition = definition;
    this.#section = new TextReplacer(rules);
    this.#parser = this.#open();
  }

  push(chunk: string): string {
    this.#source.append(chunk);
    this.#parser.push(chunk);
    this.#readText(this.#parser.decided!);
    return this.#output.take();
  }

  interrupt(): string {
    // The parser decides on all the markup before it first asks for a validation.
    this.#parser.end().next();
    this.#endSection(this.#source.length);
    this.#source = new SourceText();
    this.#offset = 0;
    this.#parser = this.#open();
    return this.#output.take();
  }

  #open(): FormatParser {
    const onMarkup = (start: number, end: number, json?: Definition): void => {
      this.#endSection(start);
      this.#output.append(this.#markup(this.#source.slice(start, (this.#offset = end))));
      this.#section = json ? valueReplacer(this.#rules, json) : new TextReplacer(this.#rules);
    };
    return this.#definition.open({ ...wholeOf(new FieldTree()), onMarkup }, this.#source, true);
  }

  #readText(end: number): void {
    if (end <= this.#offset) return;
    const written = this.#source.slice(this.#offset, end);
    const text = this.#hasText ? written : written.trimStart();
    const visible = text.trimEnd();
    this.#offset = end;
    this.#output.append(written.slice(0, written.length - text.length));
    if (visible) {
      this.#output.append(this.#section.push(this.#blanks.take() + visible));
      this.#hasText = true;
    }
    this.#blanks.append(text.slice(visible.length));
  }

  #endSection(end: number): void {
    this.#readText(end);
    this.#output.append(this.#section.interrupt() + this.#blanks.take());
    this.#hasText = false;
  }

  #markup(written: string): string {
    const start = this.#definition.declaration.kind === 'tags' ? written.search(/\s/) : -1;
    if (start < 0) return written;
    const attribute = (_all: string, name: string, equals?: string, value = ''): string =>
      equals ? name + equals + this.#attributeValue(value) : this.#redacted(name);
    return written.slice(0, start) + written.slice(start).replace(ATTRIBUTE, attribute);
  }

  /** An attribute has no escapes, so it gets quotes that it does not hold. */
  #attributeValue(written: string): string {
    const value = /^["'“]/.test(written) ? written.slice(1, -1) : written;
    const redacted = this.#redacted(value);
    if (redacted === value) return written;
    const quotes = QUOTES.find((pair) => !redacted.includes(pair[1]!)) ?? QUOTES[0]!;
    return quotes[0]! + redacted + quotes[1]!;
  }

  #redacted(text: string): string {
    return replaceWhole(new TextReplacer(this.#rules), text);
  }
}
