import { Char, isQuote, isSpace } from '../../common/chars.js';

/** After these, a quote begins a string. Elsewhere it is an apostrophe or an inch mark. */
const BEFORE_VALUE = '{[(,:=';

/** Within a string, a quote that was not escaped opens a quotation after these. */
export function isBeforeQuotation(code: number): boolean {
  const isOpener = code === Char.OpenParen || code === Char.OpenBracket || code === Char.OpenBrace;
  return isOpener || code === Char.Colon || code === Char.Equals || isSpace(code);
}

export function isCurlyQuote(code: number): boolean {
  return code >= 0x2018 && code <= 0x201f;
}

export function closerOf(bracket: number): number {
  return bracket === Char.OpenParen ? Char.CloseParen : bracket + 2;
}

/** Models mix the curly quotes of one kind with each other, and with the straight one. */
function closingQuotes(quote: number): string {
  return isQuote(quote) ? String.fromCharCode(quote) : quote < 0x201c ? "‘’'" : '“”"';
}

/** Finds the partner of a bracket that has just been opened. */
export class Nesting {
  /** A bracket has been closed by one of the other kind, as in `{"ids": [1, 2}`. Parentheses are not checked. */
  isMismatched = false;
  readonly #open: number;
  readonly #close: number;
  readonly #respectsStrings: boolean;
  #depth = 1;
  /** The open braces and square brackets, a bit for each below a leading 1. It is 0 once they are too deep to check. */
  #kinds: number;
  /** The quotes that can close the current string, if there is one. */
  #quote = '';
  /** In a curly string: the character before a quote that may close it, and whether a quotation is open within it. */
  #beforeQuote = '';
  #isInQuotation = false;
  #isEscaped = false;
  #previous: number;

  constructor(open: number, respectsStrings = true) {
    this.#previous = this.#open = open;
    this.#close = closerOf(open);
    this.#kinds = open === Char.OpenParen || !respectsStrings ? 0 : 2 | Number(open === Char.OpenBrace);
    this.#respectsStrings = respectsStrings;
  }

  /** In a double-quoted string, and not just after a backslash. */
  get isInString(): boolean {
    return this.#quote === '"' && !this.#isEscaped;
  }

  /** In a string of either kind. */
  get isQuoted(): boolean {
    return this.#quote !== '';
  }

  /** The index of the closing bracket, or -1 if it is not in this range. */
  find(text: string, from: number, to: number): number {
    for (let i = from; i < to; i++) {
      const code = text.charCodeAt(i);
      if (this.#quote.length > 1 && this.#staysInCurlyString(text[i]!)) {
        this.#previous = code;
      } else if (this.#quote) {
        i = this.#skipString(text, i, to);
      } else if (code > Char.Space) {
        if (this.#kinds) this.#pair(code);
        if (code === this.#open) this.#depth++;
        else if (code === this.#close && --this.#depth === 0) return i;
        else if ((isQuote(code) || isCurlyQuote(code)) && this.#beginsString(code))
          this.#quote = closingQuotes(code);
        this.#previous = code;
      }
    }
    return -1;
  }

  #pair(code: number): void {
    const kinds = this.#kinds;
    if (code === Char.OpenBrace || code === Char.OpenBracket) {
      this.#kinds = kinds >> 28 ? 0 : (kinds << 1) | Number(code === Char.OpenBrace);
    } else if (code === Char.CloseBrace || code === Char.CloseBracket) {
      this.isMismatched ||= (kinds & 1) !== Number(code === Char.CloseBrace);
      this.#kinds = kinds >> 1;
    }
  }

  /** Jumps to the next quote of the string's kind, which closes it unless an odd number of backslashes escape it. */
  #skipString(text: string, from: number, to: number): number {
    const found = text.slice(from, to).indexOf(this.#quote);
    const end = found < 0 ? to : from + found;
    let run = end;
    while (run > from && text.charCodeAt(run - 1) === Char.Backslash) run--;
    const isEscaped = (end - run + (run === from && this.#isEscaped ? 1 : 0)) % 2 === 1;
    this.#isEscaped = found < 0 && isEscaped;
    if (found >= 0 && !isEscaped) this.#quote = '';
    return end;
  }

  /** Only the character after a quote tells a closing one from an apostrophe, or from the start of a quotation. */
  #staysInCurlyString(character: string): boolean {
    const before = this.#beforeQuote;
    if (before && !(this.#quote.includes("'") && /^\w\w/.test(before + character))) {
      const opensQuotation = isBeforeQuotation(before.charCodeAt(0)) && /[^\s,:)\]}]/.test(character);
      if (this.#isInQuotation || opensQuotation) this.#isInQuotation = !this.#isInQuotation;
      else this.#quote = '';
    }
    const mayClose = this.#quote.includes(character) && !this.#isEscaped;
    this.#beforeQuote = mayClose ? String.fromCharCode(this.#previous) : '';
    this.#isEscaped = character === '\\' && !this.#isEscaped;
    return this.#quote !== '';
  }

  #beginsString(quote: number): boolean {
    if (quote === Char.Quote && this.#open !== Char.OpenParen) return this.#respectsStrings;
    return this.#respectsStrings && BEFORE_VALUE.includes(String.fromCharCode(this.#previous));
  }
}
