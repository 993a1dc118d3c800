import { Char, isQuote, isSpace } from '../../common/chars.js';
import type { Field } from '../text/field.js';
import { isCurlyQuote, Nesting } from '../json/nesting.js';
import type { ClosingBracket, Reader } from './reader.js';
import { Zone } from './zones.js';

const MAX_KEY_LENGTH = 64;
const KEY_CHARACTER = /[\w$\u0080-\uffff]/;
/** The start of an array of numbers and the like, as against text in brackets. */
const BARE_ARRAY = /^\[[-+\d\s.,e[\]]*($|["'{]|true|false|null)/i;

/** Whether `{` followed by this visible character is an object. */
export function opensObject(code: number): boolean {
  return isQuote(code) || code === Char.CloseBrace || isCurlyQuote(code);
}

const enum Shape {
  Blank,
  /** After the first bracket, or in what may be a bare key after it. */
  Opening,
  Object,
  /** An array of strings or objects, or an object with bare keys. It is ready at its bracket, though text may go on. */
  Likely,
  /** Any other array, which is known for one only when its line ends. */
  Doubtful,
  Call,
  Plain,
}

export interface InputContext {
  /** The `(` or `[` that opened a call. */
  bracket?: Char;
  /** The step would end at `actionReady`, so no later text could correct it. */
  isFinal?: boolean;
}

/** Reads an input: an object or an array to its bracket, a call's text to its own, or plain text. */
export class InputReader implements Reader {
  readonly field: Field;
  zone = Zone.BeforeInput;
  isClosed = false;
  nesting: Nesting | undefined;
  /** A fence gives the input its end, so only an object ends sooner. */
  isFenced = false;
  readonly #call: Char | undefined;
  readonly #isFinal: boolean;
  #shape = Shape.Blank;
  #bracket = 0;
  #keyLength = 0;
  /** The quote that is open on a plain input's first line. */
  #quote = 0;

  constructor(field: Field, { bracket, isFinal = false }: InputContext = {}) {
    this.field = field;
    this.#call = bracket;
    this.#isFinal = isFinal;
    if (!bracket) return;
    // Square brackets hold prose, in which quotes need not pair.
    this.nesting = new Nesting(bracket, bracket === Char.OpenParen);
    this.zone = Zone.Inside;
    if (bracket === Char.OpenBracket) this.#shape = Shape.Call;
  }

  get isUnclosed(): boolean {
    if (this.isClosed || this.zone === Zone.AfterArray) return this.nesting!.isMismatched && this.#isValue;
    return (
      this.zone >= Zone.Inside &&
      (this.#shape !== Shape.Doubtful || BARE_ARRAY.test(this.field.text) || this.#bracket === Char.OpenBrace)
    );
  }

  get closing(): ClosingBracket | undefined {
    if (this.zone === Zone.AfterArray) return undefined;
    const bracket =
      this.#shape === Shape.Object || this.#shape === Shape.Likely ? this.#bracket : this.#call!;
    return { bracket, mayGoOn: this.#shape === Shape.Likely };
  }

  read(text: string, from: number, to: number): number {
    if (this.#shape === Shape.Plain || this.zone === Zone.AfterArray) return this.#readPlain(text, from, to);
    let searchFrom = from;
    for (let i = from; this.#shape <= Shape.Opening && i < to; i++) {
      if (!isSpace(text.charCodeAt(i)) && this.#readOpening(text.charCodeAt(i))) searchFrom = i;
    }
    if (!this.nesting) return this.#readPlain(text, from, to);

    const close = this.nesting.find(text, searchFrom, to);
    const end = close < 0 ? to : close + 1;
    // An object's brace belongs to the input; a call's bracket does not.
    const isCall = this.#call !== undefined && this.#shape !== Shape.Object;
    this.field.write(text.slice(from, close >= 0 && isCall ? close : end));
    this.zone = this.nesting.isInString && this.#shape > Shape.Opening ? Zone.InString : Zone.Inside;
    if (close >= 0 && this.#shape === Shape.Doubtful) this.zone = Zone.AfterArray;
    else this.isClosed = close >= 0;
    return end;
  }

  /** Takes one of the first visible characters. True if it shows that the bracket before it opened a value. */
  #readOpening(code: number): boolean {
    const isLabelled = this.#call === undefined && !this.isFenced;
    let shape = Shape.Plain;
    if (this.#shape === Shape.Blank) {
      this.#bracket = code;
      if (code === Char.OpenBrace || (code === Char.OpenBracket && isLabelled)) shape = Shape.Opening;
    } else if (this.#bracket === Char.OpenBracket) {
      if (isQuote(code) || isCurlyQuote(code) || code === Char.OpenBrace) shape = Shape.Likely;
      else if (/[-\d[\]]/.test(String.fromCharCode(code))) shape = Shape.Doubtful;
    } else if (this.#keyLength === 0 && opensObject(code)) {
      shape = Shape.Object;
    } else if (isLabelled && this.#keyLength < MAX_KEY_LENGTH) {
      if (KEY_CHARACTER.test(String.fromCharCode(code))) shape = Shape.Opening;
      else if (code === Char.Colon && this.#keyLength) shape = Shape.Likely;
      this.#keyLength++;
    }

    if (shape === Shape.Likely && this.#isFinal) shape = Shape.Doubtful;
    this.#shape = shape === Shape.Plain && this.#call ? Shape.Call : shape;
    if (!this.#call) this.zone = shape === Shape.Opening ? Zone.InputStart : Zone.InputLine;
    if (shape === Shape.Opening || shape === Shape.Plain) return false;
    this.nesting = new Nesting(this.#bracket);
    return true;
  }

  /** Every character that matters here is a pause, and so the last of its range. */
  #readPlain(text: string, from: number, to: number): number {
    const code = text.charCodeAt(to - 1);
    if (this.zone === Zone.AfterArray) {
      this.isClosed = code === Char.LineFeed && this.#isValue;
      if (code === Char.LineFeed ? !this.isClosed : !isSpace(code))
        [this.#shape, this.zone] = [Shape.Plain, Zone.PlainInput];
    } else if (this.#shape === Shape.Plain && code === Char.LineFeed) {
      this.zone = Zone.PlainInput;
    } else if (this.#shape === Shape.Plain && isQuote(code)) {
      const isApostrophe =
        code === Char.Apostrophe &&
        KEY_CHARACTER.test(String.fromCharCode(this.field.last)) &&
        this.field.isInWord;
      this.#quote = this.#quote === code ? 0 : this.#quote || (isApostrophe ? 0 : code);
      this.zone = this.#quote ? Zone.QuotedLine : Zone.InputLine;
    }
    this.field.write(text.slice(from, to));
    return to;
  }

  get #isValue(): boolean {
    const { text } = this.field;
    return (
      text.startsWith('{') ||
      /^\[\s*["'{‘-‟]/.test(text) ||
      (BARE_ARRAY.test(text) && !/\d-|\b0\d/.test(text.slice(0, MAX_KEY_LENGTH)))
    );
  }
}
