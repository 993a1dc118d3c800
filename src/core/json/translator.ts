import { Char, isHighSurrogate } from '../../common/chars.js';
import { TextBuffer } from '../../common/text-buffer.js';
import {
  decodePython,
  escapeJson,
  escapeToken,
  isShortEscape,
  JSON_ESCAPE,
  PART_OF_JSON_ESCAPE,
  PART_OF_PYTHON_ESCAPE,
} from './escapes.js';

const enum State {
  Value,
  Key,
  Colon,
  AfterValue,
  Word,
  /** In the run of quotes that opens a string, which may be three. */
  Quotes,
  String,
  Escape,
  /** In the delimiter that opens a string. */
  Delimiter,
  Done,
  Failed,
}

export interface Spelling {
  /** Only JSON itself, which is then checked and not rewritten. */
  isStrict?: boolean;
  /** A call's keyword arguments, from after its opening parenthesis, with escapes as Python reads them. */
  isCall?: boolean;
  /** Markers between which a string stands verbatim. */
  delimiters?: readonly string[];
  /** A value with no quotes, up to the next comma or bracket, is a string. */
  hasBareStrings?: boolean;
  keepsBlanks?: boolean;
}

interface Container {
  closer: string;
  /** The keys so far, if it holds keys. */
  keys?: Set<string>;
  /** Parentheses with no comma so far, which only group: `(1)` is 1. */
  isGroup?: boolean;
}

const MAX_DEPTH = 256;
const MAX_WORD_LENGTH = 1024;
export const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const LITERALS = new Map(
  Object.entries({ true: 'true', false: 'false', null: 'null', True: 'true', False: 'false', None: 'null' }),
);
const CLOSERS: Record<string, string> = { '{': '}', '[': ']', '(': ')' };

/**
 * Reads one value in JSON, or in the looser ways that Python and models write it, and gives it as JSON while it streams.
 * It changes spelling only: whatever would need a value dropped or made up is a failure.
 */
export class JsonTranslator {
  readonly #spelling: Spelling;
  #json = new TextBuffer();
  /** The JSON from before each parenthesis that no comma has yet made a tuple. */
  readonly #outer: TextBuffer[] = [];
  readonly #open: Container[] = [];
  #key = '';
  #state = State.Value;
  #isKey = false;
  #owesComma = false;
  #blanks = '';
  /** The word, escape or delimiter so far. */
  #token = '';
  /** What ends the string, and how much of that has come. */
  #closer = '';
  #matched = 0;
  #isRaw = false;

  constructor(spelling: Spelling = {}) {
    this.#spelling = spelling;
    if (spelling.isCall) this.#push({ closer: ')', keys: new Set() });
  }

  get isDone(): boolean {
    return this.#state === State.Done;
  }

  get hasFailed(): boolean {
    return this.#state === State.Failed;
  }

  /** In a value's string, where `skim` may be called. */
  get isInString(): boolean {
    const isEscaped = this.#state === State.Escape && this.#token === '' && this.#spelling.isStrict === true;
    return (isEscaped || this.#state === State.String) && this.#matched === 0 && !this.#isKey;
  }

  /** Reads a token that lies wholly within the string, and gives it as JSON. For any other it does nothing. */
  skim(token: string): string | undefined {
    if (!this.#spelling.isStrict) return escapeToken(token, this.#closer.charCodeAt(0), Char.Backslash);
    let isEscaped = this.#state === State.Escape;
    let code = 0;
    for (let i = 0; i < token.length; i++) {
      code = token.charCodeAt(i);
      if (isEscaped ? !isShortEscape(code) : code === Char.Quote || code < Char.Space) return undefined;
      isEscaped = !isEscaped && code === Char.Backslash;
    }
    if (isHighSurrogate(code)) return undefined;
    this.#state = isEscaped ? State.Escape : State.String;
    return token;
  }

  /** The JSON since the last time. */
  take(): string {
    return (this.#outer[0] ?? this.#json).take();
  }

  /** Gives the position after what it used. */
  read(text: string, from: number): number {
    let i = from;
    while (i < text.length && this.#state < State.Done) {
      if (this.#state === State.String) i = this.#readString(text, i);
      else if (this.#step(text[i]!)) i++;
    }
    return i;
  }

  /** False if the character ended something, and is to be read again. */
  #step(character: string): boolean {
    switch (this.#state) {
      case State.Word:
        return this.#readWord(character);
      case State.Quotes:
        return this.#readQuotes(character);
      case State.Escape:
        return this.#readEscape(character);
      case State.Delimiter:
        this.#token += character;
        if (this.#spelling.delimiters!.includes(this.#token)) this.#openString(this.#token, true);
        else if (!this.#spelling.delimiters!.some((each) => each.startsWith(this.#token))) this.#fail();
        return true;
      default:
        if (!' \n\t\r'.includes(character)) this.#readVisible(character);
        else if (this.#spelling.keepsBlanks) this.#blanks += character;
        return true;
    }
  }

  #readVisible(character: string): void {
    const { isStrict, delimiters } = this.#spelling;
    const state = this.#state;
    const container = this.#open[this.#open.length - 1];
    const holdsKeys = container?.keys !== undefined;
    if (state === State.Colon) {
      if (character !== ':' && (character !== '=' || isStrict)) return this.#fail();
      this.#write(':');
      this.#state = State.Value;
    } else if (character === container?.closer) {
      if ((holdsKeys && state === State.Value) || (isStrict && this.#owesComma)) return this.#fail();
      this.#open.pop();
      this.#owesComma = false;
      if (container.isGroup) this.#endGroup(container, state === State.Value ? '[]' : '');
      else this.#write(holdsKeys ? '}' : ']');
      this.#endValue();
    } else if (state === State.AfterValue) {
      if (character !== ',') return this.#fail();
      if (container!.isGroup) this.#endGroup(container!, '[');
      this.#owesComma = true;
      this.#state = holdsKeys ? State.Key : State.Value;
    } else {
      if (this.#owesComma) this.#write(',');
      this.#owesComma = false;
      this.#isKey = state === State.Key;
      this.#key = '';
      this.#isRaw = false;
      this.#token = character;
      if (character === '"' && isStrict) this.#openString(character, false);
      else if ((character === '"' || character === "'") && !isStrict) this.#state = State.Quotes;
      else if (character === '<' && delimiters) this.#state = State.Delimiter;
      else if (character in CLOSERS) this.#openContainer(character);
      else this.#state = ',:}])'.includes(character) ? State.Failed : State.Word;
    }
  }

  #openContainer(bracket: string): void {
    if (this.#isKey || this.#open.length === MAX_DEPTH || (bracket === '(' && this.#spelling.isStrict))
      return this.#fail();
    const keys = bracket === '{' ? new Set<string>() : undefined;
    this.#push({ closer: CLOSERS[bracket]!, keys, isGroup: bracket === '(' });
  }

  #push(container: Container): void {
    this.#open.push(container);
    this.#state = container.keys ? State.Key : State.Value;
    if (!container.isGroup) return this.#write(container.keys ? '{' : '[');
    this.#outer.push(this.#json);
    this.#json = new TextBuffer();
  }

  #endGroup(container: Container, opening: string): void {
    const inner = this.#json.text;
    container.isGroup = false;
    this.#json = this.#outer.pop()!;
    this.#json.append(opening + inner);
  }

  #readWord(character: string): boolean {
    const { isStrict, hasBareStrings } = this.#spelling;
    if (character === '"' || (character === "'" && this.#token.length === 1)) {
      this.#isRaw = this.#token === 'r' && !isStrict;
      this.#token = character;
      this.#state = this.#isRaw ? State.Quotes : State.Failed;
      return true;
    }
    const ends = this.#isKey ? ':=,}])' : hasBareStrings ? ',}]\n' : ',}]) \n\t\r';
    if (!ends.includes(character) && character !== this.#open[this.#open.length - 1]?.closer) {
      if ((this.#token += character).length > MAX_WORD_LENGTH) this.#fail();
      return true;
    }
    const json = this.#spell(this.#token.length > 1 ? this.#token.trimEnd() : this.#token);
    if (json === undefined) this.#fail();
    else this.#endToken(json);
    return false;
  }

  /** A word as JSON, if it is a key, a number, a literal or a bare string. */
  #spell(word: string): string | undefined {
    const { isStrict, hasBareStrings } = this.#spelling;
    if (this.#isKey) return isStrict || /[{[(]/.test(word) ? undefined : `"${escapeJson(word)}"`;
    if (JSON_NUMBER.test(word)) return word;
    const literal = LITERALS.get(word);
    if (isStrict) return literal === word ? word : undefined;
    if (literal) return literal;
    const number = word
      .replace(/^\+/, '')
      .replace(/^(-?)\.(?=\d)/, (_dot, sign: string) => `${sign}0.`)
      .replace(/(?<=\d)\.$/, '');
    if (JSON_NUMBER.test(number) && !(hasBareStrings && word.startsWith('+'))) return number;
    // Dots or a lone sign stand for something that was left out, and a hash may begin a comment.
    const isText =
      hasBareStrings &&
      /[\p{L}\d]/u.test(word) &&
      !/[{[(]|\s#\s|\.\.\.|…|^(NaN|-?Infinity|undefined)$/.test(word);
    return isText ? `"${escapeJson(word)}"` : undefined;
  }

  #readQuotes(character: string): boolean {
    const quotes = this.#token;
    if (character === quotes[0]) {
      if ((this.#token += character).length === 3) this.#openString(this.#token, this.#isRaw);
      return true;
    }
    if (quotes.length === 2) this.#endToken('""');
    else this.#openString(quotes, this.#isRaw);
    return false;
  }

  #openString(closer: string, isRaw: boolean): void {
    this.#closer = closer;
    this.#isRaw = isRaw;
    this.#token = '';
    this.#write('"');
    this.#state = State.String;
  }

  #readString(text: string, from: number): number {
    const closer = this.#closer;
    const { isStrict } = this.#spelling;
    let i = from;
    if (this.#matched === 0) {
      const first = closer.charCodeAt(0);
      for (let code; i < text.length && (code = text.charCodeAt(i)) !== first; i++) {
        if (code === Char.Backslash ? first !== Char.LessThan : code < Char.Space && isStrict) break;
      }
      if (i > from && (!isStrict || this.#isKey)) this.#write(escapeJson(text.slice(from, i)));
      if (i === text.length) return i;
    }
    if (text.charCodeAt(i) === closer.charCodeAt(this.#matched)) {
      if (++this.#matched < closer.length) return i + 1;
      this.#matched = 0;
      this.#endToken('"');
    } else if (this.#matched) {
      this.#write(escapeJson(closer.slice(0, this.#matched)));
      this.#matched = 0;
      return i;
    } else {
      this.#state = text.charCodeAt(i) === Char.Backslash ? State.Escape : State.Failed;
    }
    return i + 1;
  }

  #readEscape(character: string): boolean {
    const { isStrict, isCall } = this.#spelling;
    const escape = this.#token + character;
    if (!this.#isRaw && (isCall ? PART_OF_PYTHON_ESCAPE : PART_OF_JSON_ESCAPE).test(escape)) {
      this.#token = escape;
      return true;
    }
    this.#state = State.String;
    this.#token = '';
    if (this.#isRaw) this.#write(escapeJson(`\\${escape}`));
    else if (isCall) return this.#endPythonEscape(escape);
    else if (JSON_ESCAPE.test(escape)) this.#write(`\\${escape}`);
    else if (escape === "'" && !isStrict) this.#write(escape);
    else this.#fail();
    return true;
  }

  /** An escape that means nothing keeps its backslash. One that names a character cannot be looked up. */
  #endPythonEscape(escape: string): boolean {
    const decoded = decodePython(escape);
    const start = escape.slice(0, -1);
    if (escape === 'N{') this.#fail();
    else this.#write(escapeJson(decoded ?? decodePython(start) ?? `\\${start}`));
    return decoded !== undefined;
  }

  #endToken(json: string): void {
    this.#write(json);
    if (!this.#isKey) return this.#endValue();
    const keys = this.#open[this.#open.length - 1]!.keys!;
    // Of a key that is given twice, one value would be lost.
    this.#state = keys.has(this.#key) ? State.Failed : State.Colon;
    keys.add(this.#key);
    this.#isKey = false;
  }

  #endValue(): void {
    this.#state = this.#open.length ? State.AfterValue : State.Done;
  }

  #write(json: string): void {
    if (this.#isKey) this.#key += json;
    if (this.#spelling.isStrict) return;
    this.#json.append(json === ',' ? json : this.#blanks + json);
    if (json !== ',') this.#blanks = '';
  }

  #fail(): void {
    this.#state = State.Failed;
  }
}

/** A whole text as JSON, if it is one value and nothing else. */
export function translateJson(text: string, spelling?: Spelling): string | undefined {
  const translator = new JsonTranslator(spelling);
  // A word needs something after it to end it.
  const end = translator.read(`${text}\n`, 0);
  return translator.isDone && !text.slice(end).trim() ? translator.take() : undefined;
}
