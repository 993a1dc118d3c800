import { Char, isHighSurrogate } from '../../common/chars.js';
import {
  decodePython,
  escapeToken,
  PART_OF_JSON_ESCAPE,
  PART_OF_PYTHON_ESCAPE,
  shortEscapeOf,
} from './escapes.js';
import type { Spelling } from './handler.js';
import { isBeforeQuotation } from './nesting.js';

export const enum StringState {
  Open,
  /** The text ran out where more is needed to decide. What is unused must come again. */
  Waiting,
  Closed,
  Failed,
}

const UNICODE_ESCAPE = /^u[\da-fA-F]{4}$/;
const PYTHON_ESCAPE = /^(u[\da-fA-F]{4}|U[\da-fA-F]{8}|x[\da-fA-F]{2}|[0-7]{1,3}|N\{|[^])/;
const WORD_CHARACTER = /[\p{L}\d]/u;
/** A longer result is handed over first, since each escape costs a node of a rope. */
const MAX_PIECE = 4096;
const NONE = -1;

/** Decodes one string after another, each from after its opening quote. */
export class StringDecoder {
  state = StringState.Open;
  /** What the last `read` gave. */
  decoded = '';
  /** What ends the string. */
  closer = '';
  hasEscape = false;
  /** It has an escape that JSON lacks, which was kept as it is. */
  hasOddEscape = false;
  readonly #spelling: Spelling;
  /** Control characters are refused only in strict JSON. */
  readonly #leastCode: number;
  #quote = NONE;
  /** The straight quote that may close a curly one. */
  #otherQuote = NONE;
  #backslash = NONE;
  #isRaw = false;
  #isKey = false;
  #isEscaped = false;
  #isInQuotation = false;
  #previous = NONE;

  constructor(spelling: Spelling) {
    this.#spelling = spelling;
    this.#leastCode = spelling.isStrict ? Char.Space : 0;
  }

  open(closer: string, isKey: boolean, isRaw: boolean): void {
    const quote = closer.charCodeAt(0);
    this.closer = closer;
    this.#quote = quote;
    this.#otherQuote = quote < 0x80 ? NONE : closer === '”' ? Char.Quote : Char.Apostrophe;
    // Between delimiters, a backslash is like any other character.
    this.#backslash = quote === Char.LessThan ? NONE : Char.Backslash;
    this.#isKey = isKey;
    this.#isRaw = isRaw;
    this.#previous = NONE;
    this.hasEscape = this.hasOddEscape = this.#isInQuotation = false;
  }

  /** Gives the position after what it used. */
  read(text: string, from: number, isEnd: boolean): number {
    const quote = this.#quote;
    const otherQuote = this.#otherQuote;
    const backslash = this.#backslash;
    const leastCode = this.#leastCode;
    this.state = StringState.Open;
    this.decoded = '';
    let i = from;
    while (i < text.length && this.state === StringState.Open && this.decoded.length < MAX_PIECE) {
      if (this.#isEscaped) {
        i = this.#readEscape(text, i);
        continue;
      }
      const start = i;
      let code = 0;
      for (; i < text.length; i++) {
        code = text.charCodeAt(i);
        if (code === quote || code === backslash || code === otherQuote || code < leastCode) break;
      }
      if (i > start) {
        this.decoded += i - start === text.length ? text : text.slice(start, i);
        this.#previous = text.charCodeAt(i - 1);
      }
      if (i === text.length) break;
      if (code === backslash) {
        this.#isEscaped = this.hasEscape = true;
        i++;
      } else if (code < leastCode) this.state = StringState.Failed;
      else i = this.#readQuote(text, i, isEnd);
    }
    return i;
  }

  /** Reads a token that lies wholly within the string, and gives it as JSON. For any other it does nothing. */
  skim(token: string): string | undefined {
    if (!this.#spelling.isStrict) {
      if (this.#isEscaped || this.#previous === NONE) return undefined;
      return escapeToken(token, this.#quote, Char.Backslash);
    }
    let isEscaped = this.#isEscaped;
    let code = 0;
    for (let i = 0; i < token.length; i++) {
      code = token.charCodeAt(i);
      if (isEscaped ? !shortEscapeOf(code) : code === Char.Quote || code < Char.Space) return undefined;
      isEscaped = !isEscaped && code === Char.Backslash;
    }
    if (isHighSurrogate(code)) return undefined;
    this.#isEscaped = isEscaped;
    return token;
  }

  #readQuote(text: string, at: number, isEnd: boolean): number {
    const { closer } = this;
    if (closer.length > 1) {
      const written = text.slice(at, at + closer.length);
      if (written === closer) return this.#close(at + closer.length);
      return !isEnd && closer.startsWith(written) ? this.#wait(at) : this.#keep(text, at);
    }
    if (this.#spelling.isStrict || (!this.#isInQuotation && !this.#mayStayOpen())) return this.#close(at + 1);

    if (at + 1 === text.length && !isEnd) return this.#wait(at);
    const next = text.charAt(at + 1);
    if (this.#previous === NONE) {
      if (next !== closer) return this.#close(at + 1);
      this.closer = closer.repeat(3);
      return at + 2;
    }
    if (this.#mayBeApostrophe() && WORD_CHARACTER.test(next)) return this.#keep(text, at);
    // A quote that was not escaped is an inner one if it opens or closes a quotation: "who sang "Blue Harbour" first".
    const opensQuotation = this.#mayOpenQuotation() && /[^\s,:)\]}]/.test(next);
    if (!this.#isInQuotation && !opensQuotation) return this.#close(at + 1);
    this.#isInQuotation = !this.#isInQuotation;
    return this.#keep(text, at);
  }

  /** Whether the character after a quote could show that it does not close the string. */
  #mayStayOpen(): boolean {
    if (this.#previous === NONE) return this.#otherQuote === NONE;
    return this.#mayOpenQuotation() || this.#mayBeApostrophe();
  }

  #mayOpenQuotation(): boolean {
    if (this.#isKey || !this.#spelling.repairs) return false;
    return isBeforeQuotation(this.#previous);
  }

  #mayBeApostrophe(): boolean {
    if (this.#quote !== Char.Apostrophe && this.#otherQuote !== Char.Apostrophe) return false;
    return this.#spelling.repairs === true && WORD_CHARACTER.test(String.fromCharCode(this.#previous));
  }

  /** `at` is just after the backslash. */
  #readEscape(text: string, at: number): number {
    const { isStrict, isCall, repairs } = this.#spelling;
    if (this.#isRaw) return this.#endEscape(`\\${text[at]}`, text, at + 1);
    if (isCall && !repairs) return this.#readPythonEscape(text, at);
    const code = text.charCodeAt(at);
    const short = code === Char.Apostrophe && !isStrict ? "'" : shortEscapeOf(code);
    if (short) return this.#endEscape(short, text, at + 1);

    const escape = text.slice(at, at + 5);
    if (UNICODE_ESCAPE.test(escape))
      return this.#endEscape(String.fromCharCode(parseInt(escape.slice(1), 16)), text, at + 5);
    if (PART_OF_JSON_ESCAPE.test(escape)) return this.#wait(at);
    if (!repairs) return this.#fail(at);
    this.hasOddEscape = true;
    return this.#endEscape(`\\${text[at]}`, text, at + 1);
  }

  /** An escape that means nothing keeps its backslash. One that names a character cannot be looked up. */
  #readPythonEscape(text: string, at: number): number {
    const ahead = text.slice(at, at + 9);
    if (PART_OF_PYTHON_ESCAPE.test(ahead)) return this.#wait(at);
    const [escape] = PYTHON_ESCAPE.exec(ahead)!;
    if (escape === 'N{') return this.#fail(at);
    return this.#endEscape(decodePython(escape) ?? `\\${escape}`, text, at + escape.length);
  }

  #endEscape(decoded: string, text: string, end: number): number {
    this.decoded += decoded;
    this.#isEscaped = false;
    this.#previous = text.charCodeAt(end - 1);
    return end;
  }

  #keep(text: string, at: number): number {
    this.decoded += text[at]!;
    this.#previous = text.charCodeAt(at);
    return at + 1;
  }

  #close(end: number): number {
    this.state = StringState.Closed;
    return end;
  }

  #wait(at: number): number {
    this.state = StringState.Waiting;
    return at;
  }

  #fail(at: number): number {
    this.state = StringState.Failed;
    return at;
  }
}
