import { propertiesOf, typesOf, variantsOf } from '../../json/schema.js';
import { escapeJson, JSON_NUMBER, translateJson } from '../../json/translator.js';
import { TextBuffer } from '../../common/text-buffer.js';
import type { Calls } from './calls.js';
import { MALFORMED, type Reading, textUntil, type Writer } from './wants.js';

/** No null, boolean or number that a string might be mistaken for is longer. */
const MAX_SCALAR_LENGTH = 64;
const ANY_BUT_STRING = ['null', 'boolean', 'number', 'array', 'object'];

/** The text as JSON of one of these types, if it is that. */
function asTyped(text: string, types: string[]): string | undefined {
  const word = text.length <= 5 ? text.toLowerCase() : '';
  if (word === 'null' || (text === 'None' && !types.includes('string')))
    return types.includes('null') ? 'null' : undefined;
  if (word === 'true' || word === 'false') return types.includes('boolean') ? word : undefined;
  if (JSON_NUMBER.test(text)) return types.includes('number') ? text : undefined;
  const type = text.startsWith('{') ? 'object' : text.startsWith('[') ? 'array' : '';
  return types.includes(type) ? translateJson(text) : undefined;
}

/** Writes a call whose values are raw text between tags, giving each the type that the tool's schema allows. */
export class RawArguments implements Writer {
  /** The value is known to be a string, and streams as one. */
  isDirect = false;
  readonly #calls: Calls;
  readonly #declared = new Map<string, string[]>();
  readonly #held = new TextBuffer();
  #heldLength = 0;
  #types: string[] = [];
  #separator = '{';

  constructor(calls: Calls, name: string) {
    calls.open(name);
    this.#calls = calls;
    const schema = calls.tools.find((tool) => tool.function.name === name)?.function.parameters ?? {};
    for (const [key, variants] of propertiesOf(variantsOf(schema, schema), schema))
      this.#declared.set(key, typesOf(variants));
  }

  /** Begins a value. `isString` is for a dialect that says so itself. */
  open(key: string, isString?: boolean): void {
    this.#types = isString === undefined ? (this.#declared.get(key) ?? []) : isString ? [] : ANY_BUT_STRING;
    this.#calls.write(`${this.#separator}"${escapeJson(key)}":`);
    this.#separator = ',';
    this.#heldLength = 0;
    if (this.#types.every((type) => type === 'string')) this.#beginString();
  }

  write(text: string): void {
    if (this.isDirect) return this.#calls.write(escapeJson(text));
    this.#held.append(text);
    const wasShort = this.#heldLength <= MAX_SCALAR_LENGTH;
    if ((this.#heldLength += text.length) <= MAX_SCALAR_LENGTH || !wasShort) return;
    if (/^\s*[^\s\d{[-]\s*\S[^]{4}\s*\S/.test(this.#held.text.slice(0, MAX_SCALAR_LENGTH)))
      this.#beginString();
  }

  close(): void {
    const json = this.isDirect ? undefined : asTyped(this.#held.text.trim(), this.#types);
    if (json === undefined && !this.isDirect) this.#beginString();
    this.#held.take();
    this.#calls.write(json ?? '"');
    this.isDirect = false;
  }

  /** The call is complete. */
  ready(): void {
    this.#calls.write(this.#separator === '{' ? '{}' : '}');
    this.#calls.ready();
  }

  /** A whole value, up to a marker that must come. */
  *read(key: string, end: RegExp, isString?: boolean): Reading {
    this.open(key, isString);
    if (!(yield* textUntil(end, this))) throw MALFORMED;
    this.close();
  }

  #beginString(): void {
    this.isDirect = true;
    this.#calls.write(`"${escapeJson(this.#held.take())}`);
  }
}
