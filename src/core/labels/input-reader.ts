import { Char, isQuote, isSpace } from '../../common/chars.js';
import type { Field } from '../text/field.js';
import { Nesting } from '../text/nesting.js';
import type { Reader } from './reader.js';
import { Zone } from './zones.js';

/** Whether `{` followed by this visible character is an object. */
export function opensObject(code: number): boolean {
  return isQuote(code) || code === Char.CloseBrace;
}

/** Reads an input: an object to its matching brace, a call's text to its bracket, or plain text. */
export class InputReader implements Reader {
  readonly field: Field;
  isClosed = false;
  #isBlank = true;
  #nesting: Nesting | undefined;
  #mayBeObject: boolean;
  #isObject = false;

  /** `bracket` is the `(` or `[` that opened a call. */
  constructor(field: Field, bracket?: number) {
    this.field = field;
    this.#mayBeObject = bracket !== Char.OpenBracket;
    // Square brackets hold prose, in which quotes need not pair.
    if (bracket) this.#nesting = new Nesting(bracket, this.#mayBeObject);
  }

  get zone(): Zone {
    if (this.#nesting) return this.#nesting.isInString && !this.#mayBeObject ? Zone.InString : Zone.Inside;
    if (this.#isBlank) return Zone.BeforeInput;
    return this.#mayBeObject ? Zone.InputStart : Zone.PlainInput;
  }

  read(text: string, from: number, to: number): number {
    let searchFrom = from;
    for (let i = from; this.#mayBeObject && i < to; i++) {
      const code = text.charCodeAt(i);
      if (isSpace(code)) continue;
      if (!this.#isBlank && opensObject(code)) {
        this.#nesting = new Nesting(Char.OpenBrace);
        this.#isObject = true;
        searchFrom = i;
      }
      this.#mayBeObject = this.#isBlank && code === Char.OpenBrace;
      this.#isBlank = false;
    }

    const close = this.#nesting?.find(text, searchFrom, to) ?? -1;
    this.isClosed = close >= 0;
    const end = this.isClosed ? close + 1 : to;
    // An object's brace belongs to the input; a call's bracket does not.
    this.field.write(text.slice(from, this.isClosed && !this.#isObject ? close : end));
    return end;
  }
}
