import { Char } from '../../common/chars.js';
import type { Field } from './field.js';

const HEX_DIGITS = '0123456789abcdefABCDEF';
const ESCAPED = `"'\\/ntrbf`;
const UNESCAPED = `"'\\/\n\t\r\b\f`;

/** Decodes a JSON string as it arrives. An escape that JSON lacks, as in `\d+`, is kept as written. */
export class JsonString {
  readonly #quote: number;
  readonly #field: Field;
  #escape = '';

  constructor(quote: number, field: Field) {
    this.#quote = quote;
    this.#field = field;
  }

  get isInString(): boolean {
    return this.#quote === Char.Quote && this.#escape === '';
  }

  /** The index of the closing quote, or -1 if it is not in this range. */
  find(text: string, from: number, to: number): number {
    let start = from;
    for (let i = from; i < to; i++) {
      const code = text.charCodeAt(i);
      if (this.#escape.length && this.#continueEscape(text[i]!)) {
        start = i + 1;
      } else if (code === this.#quote || code === Char.Backslash || code === Char.Return) {
        if (i > start) this.#field.write(text.slice(start, i), true);
        start = i + 1;
        if (code === this.#quote) return i;
        if (code === Char.Backslash) this.#escape = '\\';
      }
    }
    if (to > start) this.#field.write(text.slice(start, to), true);
    return -1;
  }

  /** False if the character is no part of the escape. */
  #continueEscape(character: string): boolean {
    let decoded: string | undefined;
    if (this.#escape.length === 1 ? character === 'u' : HEX_DIGITS.includes(character)) {
      this.#escape += character;
      if (this.#escape.length < 6) return true;
      decoded = String.fromCharCode(parseInt(this.#escape.slice(2), 16));
    } else if (this.#escape.length === 1) {
      decoded = UNESCAPED[ESCAPED.indexOf(character)];
    }
    this.#field.write(decoded ?? this.#escape, true);
    this.#escape = '';
    return decoded !== undefined;
  }
}
