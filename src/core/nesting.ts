import { Char, isQuote } from './chars.js';

/** After these, a quote begins a string. Elsewhere it is an apostrophe or an inch mark. */
const BEFORE_VALUE = '{[(,:=';

/** Finds the partner of a bracket that has just been opened. */
export class Nesting {
  readonly #open: number;
  readonly #close: number;
  readonly #respectsStrings: boolean;
  #depth = 1;
  #quote = 0;
  #isEscaped = false;
  #previous: number;

  constructor(open: number, respectsStrings = true) {
    this.#previous = this.#open = open;
    this.#close = open === Char.OpenParen ? Char.CloseParen : open + 2;
    this.#respectsStrings = respectsStrings;
  }

  /** The index of the closing bracket, or -1 if it is not in this range. */
  find(text: string, from: number, to: number): number {
    for (let i = from; i < to; i++) {
      const code = text.charCodeAt(i);
      if (this.#quote) {
        if (this.#isEscaped) this.#isEscaped = false;
        else if (code === Char.Backslash) this.#isEscaped = true;
        else if (code === this.#quote) this.#quote = 0;
      } else if (code > Char.Space) {
        if (code === this.#open) this.#depth++;
        else if (code === this.#close && --this.#depth === 0) return i;
        else if (isQuote(code) && this.#beginsString(code)) this.#quote = code;
        this.#previous = code;
      }
    }
    return -1;
  }

  #beginsString(quote: number): boolean {
    if (quote === Char.Quote && this.#open !== Char.OpenParen) return this.#respectsStrings;
    return this.#respectsStrings && BEFORE_VALUE.includes(String.fromCharCode(this.#previous));
  }
}
