import { Char, isSpace } from '../../../common/chars.js';
import type { Spelling } from '../../json/handler.js';
import { JsonTokenizer } from '../../json/tokenizer.js';
import { JsonWriter, NO_HANDLER } from '../../json/translator.js';
import { Nesting } from '../../json/nesting.js';
import { TextBuffer } from '../../../common/text-buffer.js';
import { MORE_ARGUMENTS } from '../../text/early-close.js';
import { Look } from '../../text/look-ahead.js';
import { type Pattern, patternOf } from './pattern.js';

/** What a dialect waits for next. The engine feeds it text, and resumes the dialect once it is done. */
export interface ReadRequest {
  isDone: boolean;
  /** What can take the next tokens in its place, while they are all text of a string in the call's input. */
  readonly flow?: Flow | undefined;
  /** Gives the position after what it used. The rest comes again, with more text or with `isEnd`. */
  read(text: string, from: number, isEnd: boolean): number;
}

export interface Flow {
  /** Takes a token and gives its JSON, or else does nothing, and leaves the token to be read. */
  skim(token: string): string | undefined;
}

export type Reading<Result = void> = Generator<ReadRequest, Result, void>;

/** Where text goes. */
export interface Writer {
  write(text: string): void;
  /** Its text becomes the call's input. */
  readonly isInput?: boolean;
  readonly flow?: Flow | undefined;
}

/** Thrown by a dialect to give a call up. It is made once, since a stack would only cost time. */
export const MALFORMED = new Error('The call is malformed');
const MAX_HEADER_LENGTH = 512;

class Marker implements ReadRequest {
  isDone = false;
  match: RegExpExecArray | undefined;
  readonly #pattern: Pattern;
  /** Takes the text before the marker. With none, the marker must come at once. */
  readonly #writer: Writer | undefined;
  readonly #skipsBlanks: boolean;
  readonly #starts: RegExp | undefined;

  constructor(marker: RegExp, skipsBlanks: boolean, writer?: Writer, starts?: RegExp) {
    this.#starts = starts;
    this.#pattern = patternOf(marker);
    this.#skipsBlanks = skipsBlanks;
    this.#writer = writer;
  }

  get flow(): Flow | undefined {
    return this.#writer?.flow;
  }

  read(text: string, from: number, isEnd: boolean): number {
    let at = from;
    if (this.#skipsBlanks) while (at < text.length && isSpace(text.charCodeAt(at))) at++;
    let match = this.#pattern.match(text, at);
    if (this.#writer) {
      while (match === Look.No) {
        const tag = this.#findStart(text, at + 1);
        match = this.#pattern.match(text, (at = tag < 0 ? text.length : tag));
      }
      if (at > from) this.#writer.write(text.slice(from, at));
    }
    this.isDone = match !== Look.More || isEnd;
    if (typeof match !== 'number') return at + (this.match = match)[0].length;
    if (!isEnd || !this.#writer) return at;
    this.#writer.write(text.slice(at));
    return text.length;
  }

  #findStart(text: string, from: number): number {
    const starts = this.#starts;
    if (!starts) return text.indexOf('<', from);
    starts.lastIndex = from;
    return starts.test(text) ? starts.lastIndex - 1 : -1;
  }
}

class EarlyClose implements ReadRequest {
  isDone = false;
  isFound = false;

  read(text: string, from: number, isEnd: boolean): number {
    const match = patternOf(MORE_ARGUMENTS).match(isEnd ? `${text}\n` : text, from);
    this.isDone = match !== Look.More || isEnd;
    this.isFound = typeof match !== 'number';
    return from;
  }
}

/** Whether what follows a call's last bracket is more of its arguments. It is left to be read. */
export function* hasMoreArguments(): Reading<boolean> {
  const request = new EarlyClose();
  yield request;
  return request.isFound;
}

class LinePeek implements ReadRequest {
  isDone = false;
  line = '';
  readonly #maxLength: number;

  constructor(maxLength: number) {
    this.#maxLength = maxLength;
  }

  read(text: string, from: number, isEnd: boolean): number {
    const ahead = text.slice(from, from + this.#maxLength);
    const end = ahead.indexOf('\n');
    this.line = end < 0 ? ahead : ahead.slice(0, end);
    this.isDone = end >= 0 || isEnd || ahead.length === this.#maxLength;
    return from;
  }
}

/** The rest of the line, or its start, which is left to be read. */
export function* peekLine(maxLength: number): Reading<string> {
  const request = new LinePeek(maxLength);
  yield request;
  return request.line;
}

interface ValueOptions {
  maxLength?: number;
  /** Takes the text as it was written. */
  source?: Writer;
}

class Value implements ReadRequest {
  isDone = false;
  readonly #tokenizer: JsonTokenizer;
  /** Strict JSON is only checked, and goes on as it was written. */
  readonly #json: JsonWriter | undefined;
  readonly #writer: Writer;
  readonly #source: Writer | undefined;
  #room: number;

  constructor(writer: Writer, spelling: Spelling, { maxLength = Infinity, source }: ValueOptions) {
    this.#source = source;
    this.#room = maxLength;
    this.#json = spelling.isStrict ? undefined : new JsonWriter();
    this.#tokenizer = new JsonTokenizer(this.#json ?? NO_HANDLER, spelling);
    this.#writer = writer;
  }

  get flow(): Flow | undefined {
    if (!this.#writer.isInput || !this.#tokenizer.isInString) return undefined;
    return this.#source ? this : this.#tokenizer.strings;
  }

  skim(token: string): string | undefined {
    const json = this.#tokenizer.strings.skim(token);
    if (json !== undefined) this.#source!.write(token);
    return json;
  }

  read(text: string, from: number, isEnd: boolean): number {
    const tokenizer = this.#tokenizer;
    const isFull = text.length - from >= this.#room;
    const end = tokenizer.read(isFull ? text.slice(0, from + this.#room) : text, from, isEnd);
    this.#room -= end - from;
    this.#source?.write(text.slice(from, end));
    this.#writer.write(this.#json ? this.#json.take() : text.slice(from, end));
    this.isDone = tokenizer.hasEnded || isEnd || isFull;
    return end;
  }

  get isWhole(): boolean {
    return this.#tokenizer.isDone;
  }
}

/** The rest of an object that is not JSON, up to its closing brace, which is found as a native call's is. */
class RestOfObject implements ReadRequest {
  isDone = false;
  isWhole = false;
  readonly source = new TextBuffer();
  readonly #nesting = new Nesting(Char.OpenBrace);

  constructor(start: string) {
    this.source.append(start);
    this.isDone = this.isWhole = this.#nesting.find(start, 1, start.length) >= 0;
  }

  read(text: string, from: number, isEnd: boolean): number {
    let at = from;
    while (!this.isDone && at < text.length) {
      // Outside a string, a tag shows that the object was never closed.
      if ((this.isDone = text[at] === '<' && !this.#nesting.isQuoted)) break;
      const tag = text.indexOf('<', at + 1);
      const to = tag < 0 ? text.length : tag;
      const end = this.#nesting.find(text, at, to) + 1;
      this.isDone = this.isWhole = end > 0;
      at = end || to;
    }
    this.source.append(text.slice(from, at));
    this.isDone ||= isEnd;
    return at;
  }
}

/** The whole of an object that began with `start`, as it was written. */
export function* restOfObject(start: string): Reading<string> {
  const request = new RestOfObject(start);
  yield request;
  if (!request.isWhole) throw MALFORMED;
  return request.source.text;
}

class Run implements ReadRequest {
  isDone = false;
  readonly #characters: string;

  constructor(characters: string) {
    this.#characters = characters;
  }

  read(text: string, from: number, isEnd: boolean): number {
    let at = from;
    while (at < text.length && this.#characters.includes(text[at]!)) at++;
    this.isDone = at < text.length || isEnd;
    return at;
  }
}

export const ANY_MARKER = /<[^\s=]|\[\/?TOOL_/;

class Brackets implements ReadRequest {
  isDone = false;
  depth: number;
  readonly #pair: string;
  readonly #stop: Pattern;

  constructor(pair: string, depth: number, stop: RegExp) {
    this.#pair = pair;
    this.#stop = patternOf(stop);
    this.depth = depth;
  }

  read(text: string, from: number, isEnd: boolean): number {
    let at = from;
    for (; this.depth > 0 && at < text.length; at++) {
      const match = this.#stop.match(text, at);
      this.isDone = match !== Look.More || isEnd;
      if (match !== Look.No) return at;
      this.depth += Number(text[at] === this.#pair[0]) - Number(text[at] === this.#pair[1]);
    }
    this.isDone = this.depth === 0 || isEnd;
    return at;
  }
}

/**
 * Drops the rest of a broken call, until `depth` open brackets of this `pair` have closed. False if `stop` or the end
 * comes first. Quotes are ignored, since they are often what is broken.
 */
export function* skipBrackets(pair: string, depth: number, stop = ANY_MARKER): Reading<boolean> {
  const request = new Brackets(pair, depth, stop);
  yield request;
  return request.depth === 0;
}

/** False if the call turned out to be malformed. */
export function* attempt(reading: Reading): Reading<boolean> {
  try {
    yield* reading;
    return true;
  } catch (error) {
    if (error !== MALFORMED) throw error;
    return false;
  }
}

/** Drops any of these characters that come next. */
export function* skip(characters: string): Reading {
  yield new Run(characters);
}

/** The marker, if it is what comes next. */
export function* directly(marker: RegExp): Reading<RegExpExecArray | undefined> {
  const request = new Marker(marker, false);
  yield request;
  return request.match;
}

/** The marker, if it is what comes next after white space. */
export function* optional(marker: RegExp): Reading<RegExpExecArray | undefined> {
  const request = new Marker(marker, true);
  yield request;
  return request.match;
}

/** The marker, which must come next after white space. */
export function* required(marker: RegExp): Reading<RegExpExecArray> {
  const match = yield* optional(marker);
  if (!match) throw MALFORMED;
  return match;
}

/** Writes all the text up to a marker, which begins with `<` or a character that `starts` finds. Gives the marker, if one comes. */
export function* textUntil(
  marker: RegExp,
  writer: Writer,
  starts?: RegExp,
): Reading<RegExpExecArray | undefined> {
  const request = new Marker(marker, false, writer, starts);
  yield request;
  return request.match;
}

/** A short text, such as a name, up to a marker that must come. It is trimmed. */
export function* headerUntil(marker: RegExp): Reading<string> {
  let header = '';
  const write = (text: string): void => void (header += header.length > MAX_HEADER_LENGTH ? '' : text);
  if (!(yield* textUntil(marker, { write })) || header.length > MAX_HEADER_LENGTH) throw MALFORMED;
  // The marker was left out, and this one is a later call's.
  if (header.includes('{')) throw MALFORMED;
  return header.trim();
}

/** Writes one value as JSON, or as much of it as is sound. True if it is whole. */
export function* attemptValue(
  writer: Writer,
  spelling: Spelling,
  options: ValueOptions = {},
): Reading<boolean> {
  const request = new Value(writer, spelling, options);
  yield request;
  return request.isWhole;
}

/** Writes one value, which must be whole, as JSON. */
export function* value(writer: Writer, spelling: Spelling): Reading {
  if (!(yield* attemptValue(writer, spelling))) throw MALFORMED;
}

/** Collects what is written. */
export class Collector extends TextBuffer implements Writer {
  write(text: string): void {
    this.append(text);
  }

  rewrite(text: string): void {
    this.take();
    this.append(text);
  }
}
