import { Char } from '../../../common/chars.js';
import { escapeJson, escapeToken } from '../../json/escapes.js';
import { tryRepair } from '../../json/repair.js';
import { translateJson } from '../../json/translator.js';
import { JSON_NUMBER } from '../../json/words.js';
import { TextBuffer } from '../../../common/text-buffer.js';
import type { Calls } from './calls.js';
import { declaredBy } from './declared.js';
import { type Flow, type Writer } from './read-requests.js';

/** No null, boolean or number that a string might be mistaken for is longer. */
const MAX_SCALAR_LENGTH = 64;
const TAG = /<\/?([^\s<>/]{1,64})>/g;
const LAST_CLOSER = /<\/([^\s<>]{1,64})>?$/;
const ANY_BUT_STRING = ['null', 'boolean', 'number', 'array', 'object'];

/** The text as JSON of one of these types, if it is that. */
export function asTyped(text: string, types: string[]): string | undefined {
  const word = text.length <= 5 ? text.toLowerCase() : '';
  if (word === 'null' || text === 'None') return types.includes('null') ? 'null' : undefined;
  if (word === 'true' || word === 'false') return types.includes('boolean') ? word : undefined;
  if (JSON_NUMBER.test(text)) return types.includes('number') ? text : undefined;
  const type = text.startsWith('{') ? 'object' : text.startsWith('[') ? 'array' : '';
  if (!types.includes(type)) return undefined;
  return translateJson(text) ?? (types.includes('string') ? undefined : tryRepair(text));
}

function count(text: string, part: string): number {
  return text.split(part).length - 1;
}

/** Whether the text closes more tags of this name than it opens, or the other way round, as 1, 0 or -1. */
function surplusOf(text: string, name: string): number {
  const closers = count(text, `</${name}>`);
  const bare = count(text, `<${name}>`);
  return closers < bare ? -1 : Number(closers > bare + count(text, `<${name} `) + count(text, `<${name}\n`));
}

/** Writes a call whose values are raw text between tags, giving each the type that the tool's schema allows. */
export class RawArguments implements Writer {
  /** A value has ended with no closer of its own. */
  lacksCloser = false;
  /** A value holds a closer that ends its line, so the key after that may have been left out. */
  mayLackKey = false;
  readonly #calls: Calls;
  readonly #given = new Set<string>();
  readonly #declared: ReadonlyMap<string, string[]>;
  readonly #held = new TextBuffer();
  /** The value is known to be a string, and streams as one. */
  #isDirect = false;
  /** The line break at the text's end, which is layout if the value ends there. */
  #lineBreak = '';
  #heldLength = 0;
  #types: string[] = [];
  #separator = '{';

  constructor(calls: Calls, name: string) {
    calls.open(name);
    this.#calls = calls;
    this.#declared = declaredBy(calls.toolNamed(name));
  }

  /** Whether this key would replace a value. `isAllowed` lets it, but only in a sound call to a tool with no known schema. */
  repeats(key: string, isAllowed = false): boolean {
    return this.#given.has(key) && (!isAllowed || this.lacksCloser || this.#declared.size > 0);
  }

  /** Whether this key could be the call's next. */
  expects(key: string): boolean {
    return !this.#given.has(key) && (this.#declared.size === 0 || this.#declared.has(key));
  }

  /** Begins a value that the caller writes as JSON. */
  writeKey(key: string): void {
    this.#given.add(key);
    this.#calls.write(`${this.#separator}"${escapeJson(key)}":`);
    this.#separator = ',';
  }

  /** Begins a value. `isString` is for a dialect that says so itself. */
  open(key: string, isString?: boolean): void {
    this.writeKey(key);
    this.#types = isString === undefined ? (this.#declared.get(key) ?? []) : isString ? [] : ANY_BUT_STRING;
    this.#heldLength = 0;
    if (this.#types.every((type) => type === 'string')) this.#beginString();
  }

  get flow(): Flow | undefined {
    return this.#isDirect && !this.#lineBreak.startsWith('\r') ? this : undefined;
  }

  skim(token: string): string | undefined {
    const json = escapeToken(token, Char.LessThan, Char.Return);
    const beginsLine = this.#lineBreak.length !== 0;
    if (json === undefined || (json.length === token.length && !beginsLine)) return json;
    if (token.length === 0) return json;
    const endsLine = token.charCodeAt(token.length - 1) === Char.LineFeed;
    this.#lineBreak = endsLine ? '\n' : '';
    const line = endsLine ? json.slice(0, -2) : json;
    return beginsLine ? `\\n${line}` : line;
  }

  write(piece: string): void {
    const text = this.#lineBreak + piece;
    let end = text.length;
    if (text.charCodeAt(end - 1) === Char.LineFeed) end--;
    if (end > 0 && text.charCodeAt(end - 1) === Char.Return) end--;
    this.#lineBreak = text.slice(end);
    this.#add(text.slice(0, end));
  }

  /** Takes back the line break that was written last, if any. */
  takeLineBreak(): string {
    const lineBreak = this.#lineBreak;
    if (lineBreak === '\r') return '';
    this.#lineBreak = '';
    return lineBreak;
  }

  #add(text: string): void {
    if (this.#isDirect) return this.#calls.write(escapeJson(text));
    this.#held.append(text);
    const wasShort = this.#heldLength <= MAX_SCALAR_LENGTH;
    if ((this.#heldLength += text.length) <= MAX_SCALAR_LENGTH || !wasShort) return;
    if (/^\s*[^\s\d{[-]\s*\S[^]{4}\s*\S/.test(this.#held.text.slice(0, MAX_SCALAR_LENGTH)))
      this.#beginString();
  }

  close(): void {
    this.#add(this.#lineBreak);
    this.#lineBreak = '';
    const json = this.#isDirect ? undefined : asTyped(this.#held.text.trim(), this.#types);
    if (json === undefined && !this.#isDirect) this.#beginString();
    this.#held.take();
    this.#calls.write(json ?? '"');
    this.#isDirect = false;
  }

  /** The last value has closed. */
  end(): void {
    this.#calls.write(this.#separator === '{' ? '{}' : '}');
  }

  /** Whether the ended call shows that a key was left out, or swallowed by a value. */
  get hasLostKey(): boolean {
    const lacksKey = this.mayLackKey && [...this.#declared.keys()].some((key) => !this.#given.has(key));
    return lacksKey || this.#holdsMarkup(this.#calls.text);
  }

  /** Whether a value has swallowed a tag that was meant as the call's own: one named after a key, or a misspelt closer. */
  #holdsMarkup(json: string): boolean {
    const keyTags = (text: string): Set<string> => {
      const names = new Set<string>();
      for (const [, name = ''] of text.matchAll(TAG))
        if (this.#given.has(name) || this.#declared.has(name)) names.add(name);
      return names;
    };
    if (!json.includes('<') || (!this.lacksCloser && keyTags(json).size === 0)) return false;
    return Object.entries(JSON.parse(json) as object).some(([key, text]: [string, unknown]) => {
      if (typeof text !== 'string') return false;
      const last = this.lacksCloser ? LAST_CLOSER.exec(text.trimEnd().slice(-67))?.[1] : undefined;
      if (last && !text.includes(`<${last}`)) return true;
      return [...keyTags(text)].some((name) =>
        name === key
          ? surplusOf(text, name) > 0
          : this.expects(name) && (this.lacksCloser || surplusOf(text, name) !== 0),
      );
    });
  }

  #beginString(): void {
    this.#isDirect = true;
    this.#calls.write(`"${escapeJson(this.#held.take())}`);
  }
}
