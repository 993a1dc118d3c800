import { decodeEscape, decodeLoosely, decodeString, hasLooseBackslash } from '../json/backslashes.js';
import { Char, isSpace } from '../../common/chars.js';
import { TextBuffer } from '../../common/text-buffer.js';
import { isBeforeQuotation } from '../json/nesting.js';
import type { Field } from './field.js';

/** What may follow a string's closing quote: a brace, or a comma and then a key or a brace. */
const AFTER_STRING = /^\s*(,\s*["'}]|})$/;
const UNDECIDED = /^\s{0,64}(,\s{0,64})?$/;
const HEX_DIGITS = '0123456789abcdefABCDEF';

function mayFollowString(code: number): boolean {
  return code === Char.Comma || code === Char.CloseBrace || isSpace(code);
}

/** Decodes a string that is an object's value, as it arrives. It may hold quotes and backslashes that were not escaped. */
export class JsonString {
  /** Its backslashes could be read in more than one way. */
  isAmbiguous = false;
  readonly #quote: string;
  readonly #field: Field;
  readonly #source = new TextBuffer();
  /** How much of the source has been decoded. It stops growing at a backslash that only the whole string can explain. */
  #streamed = 0;
  #isDeferred = false;
  #escape: string | undefined;
  /** The text since a quote that may be the closing one. */
  #afterQuote: string | undefined;
  #isInQuotation = false;
  #last = ' ';

  constructor(quote: string, field: Field) {
    this.#quote = quote;
    this.#field = field;
  }

  /** A quote has come that will close the string, unless what follows says otherwise. */
  get mayBeClosed(): boolean {
    return this.#afterQuote !== undefined;
  }

  /** The position after the string and the character that shows it to have ended, or -1 if its end is not in this range. */
  find(text: string, from: number, to: number): number {
    const quote = this.#quote.charCodeAt(0);
    let i = from;
    while (i < to) {
      if (this.#afterQuote === '' && !mayFollowString(text.charCodeAt(i))) {
        this.#takeInnerQuote();
      } else if (this.#afterQuote !== undefined) {
        const after = this.#afterQuote + text[i]!;
        if (AFTER_STRING.test(after)) return i + 1;
        if (UNDECIDED.test(after)) [this.#afterQuote, i] = [after, i + 1];
        else this.#takeInnerQuote();
      } else if (this.#escape !== undefined) {
        if (this.#continueEscape(text[i]!)) i++;
      } else {
        const start = i;
        let code = 0;
        while (
          i < to &&
          (code = text.charCodeAt(i)) !== quote &&
          code !== Char.Backslash &&
          code !== Char.Return
        )
          i++;
        if (i > start) this.#add(text.slice(start, i));
        if (i++ === to) break;
        if (code === Char.Backslash) this.#escape = '';
        else if (code === quote) this.#afterQuote = '';
        if (code === quote && this.#isInQuotation) this.#takeInnerQuote();
      }
    }
    return -1;
  }

  /** Writes what was left to the end. */
  close(): void {
    if (!this.#isDeferred) return;
    const source = this.#source.text;
    const { text, isGuess } = hasLooseBackslash(source)
      ? decodeLoosely(source)
      : { text: decodeString(source), isGuess: false };
    const streamed = decodeString(source.slice(0, this.#streamed));
    const agrees = text.startsWith(streamed);
    this.isAmbiguous = isGuess || !agrees;
    this.#field.write(agrees ? text.slice(streamed.length) : source.slice(this.#streamed), true);
  }

  #takeInnerQuote(): void {
    this.#isInQuotation =
      !this.#isInQuotation && isBeforeQuotation(this.#last.charCodeAt(this.#last.length - 1));
    this.#add(this.#afterQuote ? this.#quote + this.#afterQuote.replaceAll('\r', '') : this.#quote);
    this.#afterQuote = undefined;
  }

  /** False if the character is no part of the escape. */
  #continueEscape(character: string): boolean {
    const escape = this.#escape + character;
    const isHex = escape.length > 1 && HEX_DIGITS.includes(character);
    if (escape === 'u' || (isHex && escape.length < 5)) {
      this.#escape = escape;
      return true;
    }
    const isWhole = escape.length === 1 ? escape !== '\r' : isHex;
    const decoded = isWhole && escape !== 'b' && escape !== 'f' ? decodeEscape(escape) : undefined;
    this.#isDeferred ||= decoded === undefined;
    this.#add(`\\${isWhole ? escape : this.#escape}`, decoded);
    this.#escape = undefined;
    return isWhole;
  }

  #add(source: string, decoded = source): void {
    this.#source.append((this.#last = source));
    if (this.#isDeferred) return;
    this.#streamed += source.length;
    this.#field.write(decoded, true);
  }
}
