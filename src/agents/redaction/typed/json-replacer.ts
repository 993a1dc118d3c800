import { TextBuffer } from '../../../common/text-buffer.js';
import { matchOpening, Place } from '../../../core/formats/json/openings.js';
import { decodeString } from '../../../core/json/backslashes.js';
import { WITH_REPAIRS } from '../../../core/json/handler.js';
import { NO_SHAPE, type Shape, Type } from '../../../core/json/shape.js';
import { StringDecoder, StringState } from '../../../core/json/string-decoder.js';
import { parseJson } from '../../../core/json/values.js';
import { respellLiteral } from '../../../core/json/words.js';
import { Look } from '../../../core/text/look-ahead.js';
import { type CompiledRules, TextReplacer } from '../../../operators/replace/replacer.js';
import { replaceWhole } from '../field-replacer.js';
import { escapeWithin, StringReplacer } from './string-replacer.js';

/** An open object or list. */
interface Level {
  shape: Shape;
  /** The number of its items so far, or undefined in an object. */
  items: number | undefined;
}

const CLOSERS: Record<string, string> = { '"': '"', "'": "'", '“': '”', '”': '”', '‘': '’' };
const OPENER = /[{["'“]/g;
const LINE_START = /(^|[\n>]|(```|~~~)[\w+#.-]*)[\s,]*$/;
const REPLY_START = /(^|>)\s*((```+|~~~+)[\w+#.-]*\s*)?$/;
const BLANKS = /\s+|\\[nrt]/y;
const COMMENT = /\/\/.*|\/\*[^]*?(\*\/|$)/y;
const BARE_KEY = /[^:=,{}[\]"\n]+/y;
const BARE_VALUE = /(?:(?!\s\/[/*]|\\[nrt])[^,{}[\]"\n])+/y;
/** A word or a comment is held until it ends. A longer one is taken for broken JSON. */
const MAX_TOKEN_LENGTH = 256;
const TAIL_LENGTH = 64;
/** How often JSON within a string is followed. */
const MAX_ENCODINGS = 4;

/**
 * Redacts a reply that holds JSON. Each string is searched on its own, decoded. Brackets, numbers, and the keys and
 * members that the schema names are left alone, and all that has no match goes out as it was written.
 */
export class JsonReplacer {
  readonly #rules: CompiledRules;
  readonly #root: Shape;
  readonly #encodings: number;
  /** All the text goes through it, so that a match that begins in the prose can enclose a value. */
  readonly #prose: TextReplacer;
  /** The end of the prose so far. */
  #tail = '';
  /** A string has stood outside all brackets. Unless its line ends, its quotes may have paired wrongly. */
  #mustEndLine = false;
  readonly #levels: Level[] = [];
  #expected: 'key' | 'colon' | 'value' | 'comma' = 'value';
  /** That of the value that is being read, or comes next. */
  #shape: Shape;
  /** Finds where the open string ends. */
  readonly #decoder = new StringDecoder(WITH_REPAIRS);
  /** The open string's, which is a buffer if it can be judged only when whole. */
  #string: StringReplacer | TextBuffer | undefined;
  /** Once the JSON is broken, nobody knows where its strings are, so all the rest is taken for one. */
  #rest: StringReplacer | undefined;
  #undecided = '';
  #output = '';

  constructor(rules: CompiledRules, shape: Shape, encodings = 0) {
    this.#rules = rules;
    this.#shape = this.#root = shape;
    this.#encodings = encodings;
    this.#prose = new TextReplacer(rules);
  }

  push(chunk: string): string {
    return this.#read(this.#undecided + chunk, false);
  }

  interrupt(): string {
    const output = this.#read(this.#undecided, true);
    const held = this.#flushString() + (this.#rest?.interrupt() ?? '');
    this.#tail = '';
    return output + this.#prose.pass(held) + this.#prose.interrupt();
  }

  #read(text: string, isEnd: boolean): string {
    let at = 0;
    this.#output = '';
    while (at < text.length) {
      const next = this.#step(text, at, isEnd);
      if (next === Look.More) break;
      at = next;
    }
    this.#undecided = text.slice(at);
    return this.#output;
  }

  /** Gives the position after what it has read. */
  #step(text: string, at: number, isEnd: boolean): number {
    if (this.#rest) return this.#write(this.#rest.push(text.slice(at)), text.length);
    if (this.#string) return this.#readString(text, at, isEnd);
    return this.#levels.length ? this.#readToken(text, at, isEnd) : this.#readProse(text, at, isEnd);
  }

  #readProse(text: string, at: number, isEnd: boolean): number {
    if (this.#mustEndLine) {
      if (/[^\S\n]/.test(text[at]!)) return this.#write(text[at]!, at + 1);
      this.#mustEndLine = false;
      if (text[at] !== '\n') return this.#giveUp(at);
    }
    OPENER.lastIndex = at;
    let end = OPENER.exec(text)?.index ?? text.length;
    if (end === at) {
      const begins = this.#beginsValue(text, at, isEnd);
      if (begins === Look.More) return begins;
      if (begins) return this.#openValue(text, at, this.#root);
      end++;
    }
    const prose = text.slice(at, end);
    this.#tail = (this.#tail + prose).slice(-TAIL_LENGTH);
    this.#output += this.#prose.push(prose);
    return end;
  }

  /** It says yes wherever the format's reader may. A citation such as `[1]`, or a marker such as `{{a}}`, is prose. */
  #beginsValue(text: string, at: number, isEnd: boolean): boolean | Look.More {
    const isBrace = text[at] === '{';
    if (isBrace && at + 1 === text.length && !isEnd) return Look.More;
    if (isBrace && text[at + 1] === '{') return false;
    const start = isBrace && !REPLY_START.test(this.#tail) ? Place.LineStart : Place.ReplyStart;
    const place = LINE_START.test(this.#tail) ? start : Place.MidLine;
    const opening = matchOpening(text, at, place, this.#root, isEnd, false);
    if (typeof opening !== 'object') return opening === Look.More && opening;
    return !(opening.isMention && opening.mayBeProse);
  }

  #readToken(text: string, at: number, isEnd: boolean): number {
    const character = text[at]!;
    const isLast = at + 1 === text.length && !isEnd;
    if (isLast && (character === '/' || character === '\\')) return Look.More;
    BLANKS.lastIndex = at;
    const blanks = BLANKS.exec(text)?.[0];
    if (blanks) return this.#write(blanks, at + blanks.length);
    if (character === '/' && /[/*]/.test(text.charAt(at + 1)))
      return this.#readWord(COMMENT, text, at, isEnd);
    if (character === '}' || character === ']') {
      this.#levels.pop();
      this.#endValue();
      return this.#write(character, at + 1);
    }
    if (this.#expected === 'colon') {
      this.#expected = 'value';
      return character === ':' || character === '=' ? this.#write(character, at + 1) : this.#giveUp(at);
    }
    if (this.#expected === 'comma') {
      // Between lines, models leave the comma out.
      if (!`,"'{`.includes(character)) return this.#giveUp(at);
      this.#beginField();
      return character === ',' ? this.#write(character, at + 1) : at;
    }
    const isKey = this.#expected === 'key';
    if (CLOSERS[character] || (!isKey && '{['.includes(character)))
      return this.#openValue(text, at, this.#shape);
    return this.#readWord(isKey ? BARE_KEY : BARE_VALUE, text, at, isEnd);
  }

  #openValue(text: string, at: number, shape: Shape): number {
    const character = text[at]!;
    const closer = CLOSERS[character];
    this.#shape = shape;
    if (closer) {
      const isKey = this.#expected === 'key';
      const streams = !isKey && shape.freeTypes & Type.String;
      this.#decoder.open(closer, isKey, false);
      this.#string = streams ? new StringReplacer(this.#rules, closer) : new TextBuffer();
    } else {
      this.#levels.push({ shape, items: character === '[' ? 0 : undefined });
      this.#beginField();
    }
    return this.#write(character, at + 1);
  }

  #beginField(): void {
    const level = this.#levels.at(-1)!;
    const { shape } = level;
    this.#expected = level.items === undefined ? 'key' : 'value';
    // A list that the shape does not take may be a wrapper around the value.
    if (level.items !== undefined) this.#shape = shape.takes(Type.List) ? shape.item(level.items++) : shape;
  }

  #endKey(key: string): void {
    const { shape } = this.#levels.at(-1)!;
    // So may a key that it lacks.
    const isTaken = shape.keys.has(key) || shape.isOpen || (!shape.keys.size && shape.takes(Type.Object));
    this.#shape = isTaken ? shape.field(key) : shape;
    this.#expected = 'colon';
  }

  #endValue(): void {
    this.#expected = this.#levels.length ? 'comma' : 'value';
    this.#tail = '\n';
  }

  #readString(text: string, at: number, isEnd: boolean): number {
    const decoder = this.#decoder;
    const quotes = decoder.closer.length;
    const end = decoder.read(text, at, isEnd);
    const isClosed = decoder.state === StringState.Closed;
    if (end === at && decoder.state === StringState.Waiting)
      return isEnd ? this.#addToString(text.slice(at), text.length) : Look.More;
    // Two more quotes have made the opener a triple one.
    const start = at + decoder.closer.length - quotes;
    const stop = isClosed ? end - decoder.closer.length : end;
    this.#write(text.slice(at, start), start);
    this.#addToString(text.slice(start, stop), stop);
    if (!isClosed) return end;
    const isKey = this.#expected === 'key';
    const key = isKey ? decodeString((this.#string as TextBuffer).text) : '';
    this.#write(this.#flushString() + text.slice(stop, end), end);
    this.#string = undefined;
    this.#mustEndLine = !this.#levels.length;
    if (isKey) this.#endKey(key);
    else this.#endValue();
    return end;
  }

  #addToString(written: string, next: number): number {
    if (this.#string instanceof StringReplacer) return this.#write(this.#string.push(written), next);
    this.#string!.append(written);
    return next;
  }

  /** What is left to write of the open string. */
  #flushString(): string {
    if (!(this.#string instanceof TextBuffer)) return this.#string?.interrupt() ?? '';
    const written = this.#string.take();
    const text = decodeString(written);
    if (this.#isNamedBySchema(text)) return written;
    const { closer } = this.#decoder;
    // With no schema to ask for a value, brackets alone do not make one.
    const isValue = /^[{[][^]*[}\]]$/.test(text.trim()) && (this.#root !== NO_SHAPE || parseJson(text));
    const isEncoded = isValue && !written.replace(/\\[^]/g, '').includes(closer);
    if (this.#expected === 'key' || !isEncoded || this.#encodings === MAX_ENCODINGS)
      return replaceWhole(new StringReplacer(this.#rules, closer), written);
    const redacted = replaceWhole(new JsonReplacer(this.#rules, this.#shape, this.#encodings + 1), text);
    return redacted === text ? written : escapeWithin(closer, redacted);
  }

  /** A comment, a number, a literal, or a key or string with no quotes. */
  #readWord(pattern: RegExp, text: string, at: number, isEnd: boolean): number {
    pattern.lastIndex = 0;
    const ahead = text.slice(at, at + MAX_TOKEN_LENGTH + 3);
    const written = pattern.exec(ahead)?.[0] ?? '';
    if (!written || written.length > MAX_TOKEN_LENGTH) return this.#giveUp(at);
    if (written.length === ahead.length && !isEnd) return Look.More;
    const word = written.trimEnd();
    const end = at + word.length;
    if (pattern === COMMENT) return this.#write(replaceWhole(new TextReplacer(this.#rules), word), end);
    // Python's tuples and raw strings are not followed.
    if (/[(\\]/.test(word) || ahead[written.length] === '"') return this.#giveUp(at);
    const isKey = pattern === BARE_KEY;
    const literal = isKey ? undefined : respellLiteral(word, true);
    const isText = literal === undefined || (literal !== 'null' && !this.#shape.admits(JSON.parse(literal)));
    const isKept = !isText || this.#isNamedBySchema(word);
    const redacted = isKept ? word : replaceWhole(new TextReplacer(this.#rules), word);
    if (isKey) this.#endKey(word);
    else this.#endValue();
    return this.#write(redacted === word ? word : JSON.stringify(redacted), end);
  }

  #isNamedBySchema(text: string): boolean {
    if (this.#expected === 'key') return this.#levels.at(-1)!.shape.keys.has(text);
    return !(this.#shape.freeTypes & Type.String) && this.#shape.admits(text);
  }

  #giveUp(at: number): number {
    this.#rest = new StringReplacer(this.#rules);
    return at;
  }

  /** Sends text that needs no more redaction, and gives `next`. */
  #write(text: string, next: number): number {
    if (text) this.#output += this.#prose.pass(text);
    return next;
  }
}
