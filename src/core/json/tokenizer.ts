import { Char, isSpace } from '../../common/chars.js';
import type { EscapeCheck } from './escape-check.js';
import type { Fault } from './faults.js';
import { type JsonHandler, MAX_DEPTH, type Spelling } from './handler.js';
import { Parentheses } from './parentheses.js';
import { StringDecoder, StringState } from './string-decoder.js';
import { isBareString, isJsonLiteral, respellLiteral } from './words.js';

const enum State {
  Value,
  Key,
  Colon,
  AfterValue,
  String,
  /** A number, a literal, or a key or string with no quotes. */
  Word,
  LineComment,
  BlockComment,
  Done,
  Failed,
}

interface Container {
  closer: number;
  /** The keys so far, if it holds keys. A few are found sooner in a list. */
  keys: string[] | Set<string> | undefined;
  /** A parenthesis with no comma so far. */
  isUndecided: boolean;
}

const MAX_WORD_LENGTH = 1024;
const FEW_KEYS = 16;
const CURLY_CLOSERS: Record<string, string> = { '“': '”', '”': '”', '‘': '’' };
/** Slashes directly after anything else, as in `src/**` or `/var//log`, begin no comment. */
const BEFORE_COMMENT = /[\s,[\]{}"']/;
/** A method gives this in place of a position when it needs more text to decide. */
const WAIT = -1;

const isBlank = (code: number): boolean =>
  code === Char.Space || code === Char.LineFeed || code === Char.Tab || code === Char.Return;
const isDigit = (code: number): boolean => code >= Char.Zero && code <= Char.Nine;

/**
 * Reads one value in JSON, or in the looser ways that Python and models write it, while it streams.
 * It changes spelling only: whatever would need a value dropped or made up is a fault.
 */
export class JsonTokenizer {
  fault: Fault | undefined;
  readonly strings: StringDecoder;
  readonly #spelling: Spelling;
  readonly #isStrict: boolean;
  readonly #escapes: EscapeCheck | undefined;
  readonly #outer: (Container | undefined)[] = [];
  #handler: JsonHandler;
  #parentheses: Parentheses | undefined;
  #container: Container | undefined;
  #state = State.Value;
  #stateAfterComment = State.Value;
  #isKey = false;
  #isAfterComma = false;
  /** What has come since the last value, which tells whether a comma was left out. */
  #gap: 'none' | 'blank' | 'lineBreak' = 'none';
  #isAfterString = false;
  /** The word or the key so far. */
  #word = '';
  #stringStart = 0;
  #isRawString = false;
  #isStringHeld = false;
  #hasComment = false;
  #hasBareString = false;
  /** The offset of the text that is being read. */
  #offset = 0;

  /** With `repairs`, it needs `escapes`. */
  constructor(handler: JsonHandler, spelling: Spelling, escapes?: EscapeCheck) {
    this.#handler = handler;
    this.#spelling = spelling;
    this.#isStrict = spelling.isStrict === true;
    this.#escapes = escapes;
    this.strings = new StringDecoder(spelling);
    if (spelling.isCall) this.#open(Char.CloseParen, []);
  }

  get isDone(): boolean {
    return this.#state === State.Done;
  }

  /** It is done, or has a fault. */
  get hasEnded(): boolean {
    return this.#state >= State.Done;
  }

  /** In a value's string, whose text goes straight to the handler. */
  get isInString(): boolean {
    return this.#state === State.String && !this.#isKey && !this.#parentheses;
  }

  /** Gives the position after what it used. Unless the value has ended or failed, the rest must come again with more text. */
  read(text: string, from: number, isEnd: boolean, offset = 0): number {
    this.#offset = offset;
    let i = from;
    while (i < text.length && this.#state < State.Done) {
      if (this.#state === State.String) {
        i = this.#readString(text, i, isEnd);
        if (this.strings.state === StringState.Waiting) break;
        continue;
      }
      const end = this.#step(text, i, isEnd);
      if (end === WAIT) break;
      i = end;
    }
    if (isEnd && this.#state === State.Word && !this.#container) this.#endWord();
    return i;
  }

  #step(text: string, at: number, isEnd: boolean): number {
    if (this.#state === State.Word) return this.#readWord(text, at, isEnd);
    if (this.#state >= State.LineComment) return this.#readComment(text, at);
    const code = text.charCodeAt(at);
    if (isBlank(code)) return this.#readBlanks(text, at);
    if (this.#parentheses?.isFull) return this.#fail(at);
    if (code === Char.Slash || code === Char.Backslash) {
      const end = this.#readFiller(text, at, isEnd);
      if (end !== at || this.fault) return end;
    }
    if (this.#state === State.Colon) return this.#readColon(code, at);
    if (code === this.#container?.closer) return this.#close(at);
    if (this.#state === State.AfterValue) return this.#readComma(code, at);
    return this.#beginToken(text, at, code);
  }

  #readBlanks(text: string, from: number): number {
    let i = from;
    for (let code; i < text.length && isBlank((code = text.charCodeAt(i))); i++) {
      if (code === Char.LineFeed) this.#gap = 'lineBreak';
      else if (this.#gap === 'none') this.#gap = 'blank';
      this.#handler.blank?.(text[i]!);
    }
    return i;
  }

  /** A comment, or a line break that was escaped once too often. Gives `at` if neither begins there. */
  #readFiller(text: string, at: number, isEnd: boolean): number {
    const end = this.#matchFiller(text, at, isEnd);
    if (end === at || end === WAIT) return end;
    // What is taken for a comment could be part of a string with no quotes.
    if (this.#hasBareString) return this.#fail(at);
    this.#hasComment = true;
    this.#handler.blank?.(' ');
    if (text.charCodeAt(at) === Char.Backslash) return end;
    this.#stateAfterComment = this.#state;
    this.#state = text[at + 1] === '/' ? State.LineComment : State.BlockComment;
    return end;
  }

  #matchFiller(text: string, at: number, isEnd: boolean): number {
    if (!this.#spelling.repairs) return at;
    const isSlash = text.charCodeAt(at) === Char.Slash;
    if (at + 1 === text.length) return isEnd ? at : WAIT;
    if (!(isSlash ? '/*' : 'nrt').includes(text[at + 1]!)) return at;
    const isInWord =
      this.#state === State.Word ? !BEFORE_COMMENT.test(this.#word.at(-1)!) : this.#isAfterColon;
    if (!isSlash || !isInWord) return at + 2;
    if (at + 2 === text.length) return isEnd ? at : WAIT;
    return isSpace(text.charCodeAt(at + 2)) ? at + 2 : at;
  }

  get #isAfterColon(): boolean {
    return this.#state === State.Value && this.#container?.keys !== undefined && this.#gap === 'none';
  }

  #readComment(text: string, from: number): number {
    const isLine = this.#state === State.LineComment;
    const end = text.indexOf(isLine ? '\n' : '*/', from);
    if (end >= 0) {
      this.#state = this.#stateAfterComment;
      return isLine ? end : end + 2;
    }
    if (isLine || !text.endsWith('*')) return text.length;
    return from < text.length - 1 ? text.length - 1 : WAIT;
  }

  #readColon(code: number, at: number): number {
    if (code !== Char.Colon && (code !== Char.Equals || this.#isStrict)) return this.#fail(at);
    this.#state = State.Value;
    this.#gap = 'none';
    return at + 1;
  }

  #readComma(code: number, at: number): number {
    const container = this.#container!;
    if (code !== Char.Comma && !this.#lacksComma(code, container)) return this.#fail(at);
    if (container.isUndecided) this.#decide(container, true);
    this.#isAfterComma = true;
    this.#state = container.keys ? State.Key : State.Value;
    return code === Char.Comma ? at + 1 : at;
  }

  /** Whether this begins the next key, or a list's next object, with no comma before it. */
  #lacksComma(code: number, { keys }: Container): boolean {
    const isApart = this.#gap === 'lineBreak' || (this.#gap === 'blank' && this.#isAfterString && !!keys);
    const isNext = keys ? code === Char.Quote || code === Char.Apostrophe : code === Char.OpenBrace;
    return this.#spelling.repairs === true && isApart && isNext;
  }

  #beginToken(text: string, at: number, code: number): number {
    this.#isKey = this.#state === State.Key;
    this.#isAfterComma = false;
    if (code === Char.Quote) return this.#openString('"', at + 1);
    if (code === Char.OpenBrace || code === Char.OpenBracket || code === Char.OpenParen)
      return this.#openBracket(code, at);
    const character = text[at]!;
    if (!isDigit(code)) {
      const { delimiters, repairs } = this.#spelling;
      const closer = code === Char.Apostrophe ? character : repairs && CURLY_CLOSERS[character];
      if (closer) return this.#isStrict ? this.#fail(at) : this.#openString(closer, at + 1);
      if (code === Char.LessThan && delimiters) return this.#openDelimited(text, at, delimiters);
      if (',:}])'.includes(character)) return this.#fail(at);
    }
    this.#state = State.Word;
    this.#word = character;
    return at + 1;
  }

  #openDelimited(text: string, at: number, delimiters: readonly string[]): number {
    for (const delimiter of delimiters) {
      const written = text.slice(at, at + delimiter.length);
      if (written === delimiter) return this.#openString(delimiter, at + delimiter.length);
      if (delimiter.startsWith(written)) return WAIT;
    }
    return this.#fail(at);
  }

  #openBracket(code: number, at: number): number {
    if (this.#outer.length === MAX_DEPTH) return this.#fail(at, 'tooDeep');
    if (this.#isKey || (code === Char.OpenParen && this.#isStrict)) return this.#fail(at);
    if (code === Char.OpenParen) this.#open(Char.CloseParen, undefined);
    else this.#open(code + 2, code === Char.OpenBrace ? [] : undefined);
    return at + 1;
  }

  #open(closer: number, keys: string[] | undefined): void {
    const isUndecided = closer === Char.CloseParen && !keys;
    this.#outer.push(this.#container);
    this.#container = { closer, keys, isUndecided };
    this.#state = keys ? State.Key : State.Value;
    if (!isUndecided) return this.#handler.open(!keys);
    this.#handler = this.#parentheses ??= new Parentheses(this.#handler);
    this.#parentheses.begin();
  }

  #decide(container: Container, isList: boolean): void {
    const parentheses = this.#parentheses!;
    container.isUndecided = false;
    if (!parentheses.decide(isList)) return;
    this.#handler = parentheses.handler;
    this.#parentheses = undefined;
  }

  #close(at: number): number {
    const container = this.#container!;
    const lacksValue = container.keys !== undefined && this.#state === State.Value;
    if (lacksValue || (this.#isAfterComma && this.#isStrict)) return this.#fail(at);
    const onlyGroups = container.isUndecided && this.#state === State.AfterValue;
    if (container.isUndecided) this.#decide(container, !onlyGroups);
    this.#container = this.#outer.pop();
    this.#isAfterComma = false;
    this.#endValue(false);
    if (!onlyGroups) this.#handler.close(!container.keys);
    return at + 1;
  }

  #readWord(text: string, from: number, isEnd: boolean): number {
    const room = from + MAX_WORD_LENGTH - this.#word.length;
    let i = from;
    while (i < text.length && !this.#interrupts(text.charCodeAt(i), i >= room)) i++;
    if (i > from) this.#word += text.slice(from, i);
    if (i === text.length) return i;

    const character = text[i]!;
    const word = this.#word;
    if (character === '"' || character === "'") {
      if (word === 'r' && !this.#isStrict) return this.#openString(character, i + 1, true);
      // After one letter, a quote begins one of Python's other kinds of string, such as f'…'.
      if (character === '"' || word.length === 1 || !/[\p{L}\d]/u.test(word.at(-1)!)) return this.#fail(i);
    } else if (character === '/' || character === '\\') {
      const end = this.#matchFiller(text, i, isEnd);
      if (end === WAIT) return i > from ? i : WAIT;
      if (end > i) return this.#endWord(i);
    } else if (i < room || isBlank(text.charCodeAt(i)) || ',}])'.includes(character)) return this.#endWord(i);
    if (i >= room) return this.#fail(i);
    this.#word += character;
    return i + 1;
  }

  /** Whether a character may end the word. Only a number may be of any length. */
  #interrupts(code: number, isLong: boolean): boolean {
    if (isDigit(code)) return false;
    switch (code) {
      case Char.Comma:
      case Char.CloseBrace:
      case Char.CloseBracket:
      case Char.Quote:
      case Char.Apostrophe:
      case Char.Slash:
      case Char.Backslash:
        return true;
    }
    if (isLong) return !'.eE+-'.includes(String.fromCharCode(code));
    const container = this.#container;
    if (this.#isKey) return code === Char.Colon || code === Char.Equals || code === Char.CloseParen;
    if (!container) return isBlank(code) || code === Char.Backtick || code === Char.LessThan;
    if (this.#spelling.hasBareStrings) return code === Char.LineFeed || code === container.closer;
    return isBlank(code) || code === Char.CloseParen;
  }

  #endWord(at = 0): number {
    const word = this.#word.length > 1 ? this.#word.trimEnd() : this.#word;
    const mayBeText = this.#spelling.hasBareStrings === true && this.#container !== undefined;
    if (this.#isKey) {
      if (/[{[(]/.test(word) || this.#isStrict) return this.#fail(at);
      return this.#endKey(word, at);
    }
    const isJson = isJsonLiteral(word);
    if (!isJson && this.#isStrict) return this.#fail(at);
    const literal = isJson ? word : respellLiteral(word, mayBeText);
    if (literal === undefined && (!mayBeText || this.#hasComment || !isBareString(word)))
      return this.#fail(at);
    this.#endValue(false);
    if (literal !== undefined) this.#handler.literal(literal);
    else {
      this.#hasBareString = true;
      this.#handler.openString();
      this.#handler.piece(word);
      this.#handler.closeString();
    }
    return at;
  }

  #openString(closer: string, start: number, isRaw = false): number {
    this.strings.open(closer, this.#isKey, isRaw);
    this.#state = State.String;
    this.#word = '';
    this.#stringStart = this.#offset + start;
    this.#isRawString = isRaw;
    this.#isStringHeld = !isRaw && this.#escapes?.holds(this.#stringStart) === true;
    if (!this.#isKey) this.#handler.openString();
    return start;
  }

  #readString(text: string, from: number, isEnd: boolean): number {
    const { strings } = this;
    const end = strings.read(text, from, isEnd);
    if (this.#isKey) this.#word += strings.decoded;
    else if (strings.decoded !== '' && !this.#isStringHeld) this.#handler.piece(strings.decoded);
    if (strings.state === StringState.Closed) return this.#closeString(end);
    return strings.state === StringState.Failed ? this.#fail(end) : end;
  }

  #closeString(end: number): number {
    const { closer, hasEscape, hasOddEscape } = this.strings;
    const escapes = this.#escapes;
    const isKey = this.#isKey;
    let key = this.#word;
    if (escapes && !this.#isRawString && (hasEscape || this.#isStringHeld)) {
      const start = this.#stringStart + (closer.length === 3 ? 2 : 0);
      const stop = this.#offset + end - closer.length;
      if (this.#isStringHeld || hasOddEscape || !escapes.trusts(start, stop)) {
        const text = escapes.decode(start, stop, !isKey && !this.#isStringHeld);
        if (text === undefined) return this.#fail(end, 'backslashes');
        if (escapes.isMisread) return this.#fail(end, 'misread');
        if (isKey) key = text;
        else if (this.#isStringHeld && text) this.#handler.piece(text);
      }
    }
    if (isKey) return this.#endKey(key, end);
    this.#endValue(true);
    this.#handler.closeString();
    return end;
  }

  #endKey(key: string, end: number): number {
    const container = this.#container!;
    const keys = container.keys!;
    // Of a key that is given twice, one value would be lost.
    if (Array.isArray(keys) ? keys.includes(key) : keys.has(key)) return this.#fail(end, 'keyTwice');
    if (!Array.isArray(keys)) keys.add(key);
    else if (keys.push(key) > FEW_KEYS) container.keys = new Set(keys);
    this.#state = State.Colon;
    this.#handler.key(key);
    return end;
  }

  #endValue(isString: boolean): void {
    this.#state = this.#container ? State.AfterValue : State.Done;
    this.#isAfterString = isString;
    this.#gap = 'none';
  }

  #fail(at: number, fault: Fault = 'syntax'): number {
    this.#state = State.Failed;
    this.fault = fault;
    return at;
  }
}
