import { Char } from '../common/chars.js';
import { TextBuffer } from '../common/text-buffer.js';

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
  /** A call's keyword arguments, from after its opening parenthesis. */
  isCall?: boolean;
  /** Markers between which a string stands verbatim. */
  delimiters?: readonly string[];
  /** A value with no quotes, up to the next comma or bracket, is a string. */
  hasBareStrings?: boolean;
  keepsBlanks?: boolean;
}

const MAX_DEPTH = 256;
const MAX_WORD_LENGTH = 1024;
export const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const LITERALS = new Map(
  Object.entries({ true: 'true', false: 'false', null: 'null', True: 'true', False: 'false', None: 'null' }),
);
const CLOSERS: Record<string, string> = { '{': '}', '[': ']', '(': ')' };
const WHOLE_ESCAPE = /^(u[\da-fA-F]{4}|x[\da-fA-F]{2}|[^ux])$/;
const ESCAPES = Array.from({ length: 0x80 }, (_, code) =>
  JSON.stringify(String.fromCharCode(code)).slice(1, -1),
);
const PART_OF_ESCAPE = /^[ux][\da-fA-F]*$/;

/** Text as it stands within a JSON string. Half a surrogate pair is left as it is, so that no cut changes the result. */
export function escapeJson(text: string): string {
  let escaped = '';
  let start = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code >= Char.Space && code !== Char.Quote && code !== Char.Backslash) continue;
    escaped += text.slice(start, i) + ESCAPES[code]!;
    start = i + 1;
  }
  return start ? escaped + text.slice(start) : text;
}

/**
 * Reads one value in JSON, or in the looser ways that Python and models write it, and gives it as JSON while it streams.
 * It changes spelling only: whatever would need a value dropped or made up is a failure.
 */
export class JsonTranslator {
  readonly #spelling: Spelling;
  readonly #json = new TextBuffer();
  /** For each open container, what closes it. Those that hold keys are marked by a colon after that. */
  readonly #open: string[] = [];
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
    if (spelling.isCall) this.#push('):');
  }

  get isDone(): boolean {
    return this.#state === State.Done;
  }

  get hasFailed(): boolean {
    return this.#state === State.Failed;
  }

  /** In a string, where text with no quote, backslash, `<` or control character would come out as it went in. */
  get isInString(): boolean {
    return this.#state === State.String && this.#matched === 0;
  }

  /** The JSON since the last time. */
  take(): string {
    return this.#json.take();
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
    const holdsKeys = container?.length === 2;
    if (state === State.Colon) {
      if (character !== ':' && (character !== '=' || isStrict)) return this.#fail();
      this.#write(':');
      this.#state = State.Value;
    } else if (character === container?.[0]) {
      if ((holdsKeys && state === State.Value) || (isStrict && this.#owesComma)) return this.#fail();
      this.#open.pop();
      this.#owesComma = false;
      this.#write(holdsKeys ? '}' : ']');
      this.#endValue();
    } else if (state === State.AfterValue) {
      if (character !== ',') return this.#fail();
      this.#owesComma = true;
      this.#state = holdsKeys ? State.Key : State.Value;
    } else {
      if (this.#owesComma) this.#write(',');
      this.#owesComma = false;
      this.#isKey = state === State.Key;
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
    this.#push(bracket === '{' ? '}:' : CLOSERS[bracket]!);
  }

  #push(container: string): void {
    this.#open.push(container);
    this.#write(container.length === 2 ? '{' : '[');
    this.#state = container.length === 2 ? State.Key : State.Value;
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
    if (!ends.includes(character) && character !== this.#open[this.#open.length - 1]?.[0]) {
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
    // Dots or a lone sign stand for something that was left out.
    const isText =
      hasBareStrings && /[\p{L}\d]/u.test(word) && !/[{[(]|\.\.\.|…|^(NaN|-?Infinity|undefined)$/.test(word);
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
    this.#write('"');
    this.#state = State.String;
  }

  #readString(text: string, from: number): number {
    const closer = this.#closer;
    let i = from;
    if (this.#matched === 0) {
      const first = closer.charCodeAt(0);
      for (let code; i < text.length && (code = text.charCodeAt(i)) !== first; i++) {
        if ((code === Char.Backslash && !this.#isRaw) || (code < Char.Space && this.#spelling.isStrict))
          break;
      }
      if (i > from && !this.#spelling.isStrict) this.#write(escapeJson(text.slice(from, i)));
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
      this.#token = '';
      this.#state = text.charCodeAt(i) === Char.Backslash ? State.Escape : State.Failed;
    }
    return i + 1;
  }

  /** As in Python, an escape that means nothing keeps its backslash. */
  #readEscape(character: string): boolean {
    const escape = this.#token + character;
    const isWhole = escape.length === 1 ? !'ux'.includes(escape) : WHOLE_ESCAPE.test(escape);
    if (!isWhole && (escape.length === 1 || PART_OF_ESCAPE.test(escape))) {
      this.#token = escape;
      return true;
    }
    const isJson = isWhole && '"\\/bfnrtu'.includes(escape[0]!);
    this.#state = this.#spelling.isStrict && !isJson ? State.Failed : State.String;
    if (this.#spelling.isStrict) return true;
    if (isJson) this.#write(`\\${escape}`);
    else if (escape === "'") this.#write(escape);
    else if (isWhole && escape.length === 3) this.#write(`\\u00${escape.slice(1)}`);
    else {
      this.#write(`\\\\${this.#token}`);
      return false;
    }
    return true;
  }

  #endToken(json: string): void {
    this.#write(json);
    if (this.#isKey) this.#state = State.Colon;
    else this.#endValue();
  }

  #endValue(): void {
    this.#state = this.#open.length ? State.AfterValue : State.Done;
  }

  #write(json: string): void {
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
