import type { StandardSchemaV1 } from '@standard-schema/spec';
import { jsonrepair } from 'jsonrepair';
import { invalidInput } from '../common/errors.js';
import { parseJson } from '../common/json.js';
import { Nesting } from '../core/text/nesting.js';
import { describeIssues } from './schemas.js';
import type { Arguments } from './stages.js';

/** Repair is not linear in every case, so it is kept to inputs of an ordinary size. */
const MAX_REPAIR_LENGTH = 65_536;
/** `{` and then a quoted key, a bare key or `}`. */
const OBJECT_LIKE = /^\{\s*(["'}]|[\w$]+\s*:|$)/;
/** One pair of quotes with none of its kind inside, apostrophes within a word aside. */
const QUOTED = [/^"[^"]*"$/, /^`[^`]*`$/, /^“[^”]*”$/, /^'(?!.*(\B'|'\B).).*'$/s];

/** The input as JSON, repaired if it is a sloppy object. Undefined for other text. */
export function readJson(input: string): Arguments | undefined {
  const value = parseJson(input);
  if (value !== undefined) return { value };
  if (!OBJECT_LIKE.test(input)) return undefined;
  // A repair would complete a truncated object, and the tool would act on half an instruction.
  const close = new Nesting(input.charCodeAt(0)).find(input, 1, input.length);
  if (close < 0) throw invalidInput('The input is an object that is never closed. Write it again in full.');
  if (close < input.length - 1 || input.length > MAX_REPAIR_LENGTH) return undefined;
  try {
    const repaired = jsonrepair(input);
    return { value: JSON.parse(repaired) as unknown, repaired };
  } catch {
    return undefined;
  }
}

function unquote(text: string): string {
  return QUOTED.some((pattern) => pattern.test(text)) ? text.slice(1, -1) : text;
}

function unwrap(json: Arguments | undefined): Arguments | undefined {
  const value = json?.value;
  const isWrapper = typeof value === 'object' && value && 'input' in value && Object.keys(value).length === 1;
  return isWrapper ? { ...json, value: value.input } : undefined;
}

/** What a tool with no schema receives. */
export function readText(input: string): Arguments<string> {
  const json = readJson(input);
  if (typeof json?.value === 'string') return { value: json.value };
  const inner = unwrap(json);
  if (!inner) return { value: unquote(input) };
  return { ...inner, value: typeof inner.value === 'string' ? inner.value : JSON.stringify(inner.value) };
}

/** Models wrap a text input under a likely key, as in `{"query": …}`, whatever they were told. */
export function textUnder(key: string, input: string): string {
  const value = (readJson(input)?.value as Record<string, unknown> | null | undefined)?.[key];
  return typeof value === 'string' ? value : input;
}

/** The first reading of the input that the schema accepts: JSON, the value in `{"input": …}`, or text. */
export async function readWithSchema(input: string, schema: StandardSchemaV1): Promise<Arguments> {
  const json = input ? readJson(input) : { value: {} };
  const isStructured = input !== '' && typeof json?.value === 'object';
  const readings = [json, unwrap(json), isStructured ? undefined : { value: unquote(input) }];
  let issues: readonly StandardSchemaV1.Issue[] | undefined;
  for (const reading of readings) {
    if (!reading) continue;
    const result = await schema['~standard'].validate(reading.value);
    if (!result.issues) return { ...reading, value: result.value };
    issues ??= result.issues;
  }
  const hint = json ? '' : ' The input is not valid JSON.';
  throw invalidInput(`Invalid input. ${describeIssues(issues!)}.${hint}`);
}
