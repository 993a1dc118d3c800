import { Char } from '../../common/chars.js';
import { invalidInput } from '../../common/errors.js';
import { parseExact, stringifyExact, WrittenNumber } from '../../core/json/exact.js';
import { isRecord, parseJson } from '../../core/json/values.js';
import { Nesting } from '../../core/json/nesting.js';
import { isValidJson, repairJson } from '../../core/json/repair.js';
import { type Arguments, unclosedInput } from './arguments.js';

/** `{` and then a quoted key, a bare key or `}`; or `[` and then a string or an object. */
const STRUCTURED = /^(\{\s*(["'“‘}\\/]|[\w$\u0080-\uffff]+\s*:|$)|\[\s*["'“{])/;
const KEYWORDS = /^[\w\u0080-\uffff]+\s*[=:]/;
const WRAPPED_TEXT = /^\{\s*["'“]?input["'”]?\s*:/;
const IN_BACKTICKS = /^(`+)(?:json\b)?\s*([{[][^]*[}\]])\s*\1$/;
/** One pair of quotes with none of its kind inside, apostrophes within a word aside. */
const QUOTED = [/^"[^"]*"$/, /^`[^`]*`$/, /^“[^”]*”$/, /^'(?!.*(\B'|'\B).).*'$/s];

function isUnclosedObject(text: string): boolean {
  return text.startsWith('{') && new Nesting(Char.OpenBrace).find(text, 1, text.length) < 0;
}

function repaired(json: string | undefined): Arguments | undefined {
  return json === undefined ? undefined : { value: parseExact(json), repaired: json };
}

/** The input as JSON, with its numbers as written, repaired if it is a sloppy object or array. Undefined for other text. */
export function readJson(input: string): Arguments | undefined {
  const bare = IN_BACKTICKS.exec(input)?.[2] ?? input;
  if (isValidJson(bare)) return bare === input ? { value: parseExact(input) } : repaired(bare);
  if (!STRUCTURED.test(bare)) return undefined;
  const json = repairJson(bare);
  // An object that is cut off is half an instruction, even to a tool that takes text.
  if (json === undefined && isUnclosedObject(bare)) throw unclosedInput();
  return repaired(json);
}

/** The input as keyword arguments, such as `city="Oslo", days=3`. */
export function readKeywords(input: string): Arguments | undefined {
  return KEYWORDS.test(input) ? repaired(repairJson(input, true)) : undefined;
}

export function unquote(text: string): string {
  return QUOTED.some((pattern) => pattern.test(text)) ? text.slice(1, -1) : text;
}

/** The value under an object's only key, if that is `key`. */
export function soleValue(value: unknown, key?: string): unknown {
  const entries = isRecord(value) && !(value instanceof WrittenNumber) ? Object.entries(value) : [];
  return entries.length === 1 && (key ?? entries[0]![0]) === entries[0]![0] ? entries[0]![1] : undefined;
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : stringifyExact(value);
}

/** The text that a call gives as its one keyword argument, as in `weather(city="Oslo")`. */
export function readSoleKeyword(input: string): Arguments<string> | undefined {
  const value = /^\w+\s*=\s*["']/.test(input) ? soleValue(readKeywords(input)?.value) : undefined;
  return typeof value === 'string' ? { value, repaired: JSON.stringify(value) } : undefined;
}

/** What a tool with no schema receives. One that `readsJson` itself gets a sloppy object repaired. */
export function readText(input: string, isCall: boolean, readsJson: boolean): Arguments<string> {
  // Other text is the tool's own business, however like JSON it looks.
  const isForUs = readsJson || WRAPPED_TEXT.test(input);
  const json = isForUs ? readJson(input) : { value: parseJson(input) };
  if (input.startsWith('{') && STRUCTURED.test(input)) {
    if (isForUs && !json)
      throw invalidInput('The input is not valid JSON, and cannot be read without guessing');
    if (json?.value === undefined && isUnclosedObject(input)) throw unclosedInput();
  }
  if (typeof json?.value === 'string') return { value: json.value };
  const inner = soleValue(isForUs ? json?.value : undefined, 'input');
  if (inner !== undefined) return { ...json, value: asText(inner) };
  if (readsJson && json?.repaired) return { ...json, value: json.repaired };
  return (isCall ? readSoleKeyword(input) : undefined) ?? { value: unquote(input) };
}

/** Models wrap a text input under a likely key, as in `{"query": …}`, whatever they were told. */
export function textUnder(key: string, input: string): string {
  const value = (parseJson(input) as Record<string, unknown> | null | undefined)?.[key];
  return typeof value === 'string' ? value : input;
}

export function looksStructured(input: string): boolean {
  return STRUCTURED.test(input);
}
