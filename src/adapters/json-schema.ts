import { type OutputUnit, Validator } from '@cfworker/json-schema';
import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { invalid } from '../common/errors.js';
import { type JsonSchema, mapSchema, toDraft2020 } from '../core/json/schema.js';
import { isRecord } from '../core/json/values.js';
import { toUnicodeMode } from './patterns.js';

/** Errors under these keywords only say that something further in is wrong. */
const SUMMARIES = new Set(['properties', 'items', 'prefixItems', '$ref', 'allOf', 'false']);

function toIssue({ error, instanceLocation }: OutputUnit): StandardSchemaV1.Issue {
  const path = instanceLocation
    .split('/')
    .slice(1)
    .map((key) => decodeURIComponent(key).replaceAll('~1', '/').replaceAll('~0', '~'));
  return { message: error.replace(/\.$/, ''), path };
}

type Standard<Value> = StandardSchemaV1<Value> & StandardJSONSchemaV1<Value>;
type PatternReader = (pattern: string) => string | undefined;

/** One subschema with its patterns as `read` gives them. One that it cannot read is not checked. */
function withPatterns(schema: JsonSchema, read: PatternReader): JsonSchema {
  const { pattern, patternProperties } = schema;
  if (typeof pattern === 'string') schema['pattern'] = read(pattern);
  if (!isRecord(patternProperties)) return schema;
  const entries = Object.entries(patternProperties).map(([key, inner]) => [read(key), inner] as const);
  // Any key may be one that an unread pattern allows.
  const allowed = entries.map(([key, inner]) => (key === undefined ? ['(?:)', true] : [key, inner]));
  return { ...schema, patternProperties: Object.fromEntries(allowed) };
}

function toStandard<Value>(schema: object, read: PatternReader): Standard<Value> {
  if (!isRecord(schema)) throw invalid('A JSON Schema must be an object');
  const copy = (): JsonSchema => JSON.parse(JSON.stringify(schema)) as JsonSchema;
  const isDraft4 = String(schema['$schema']).includes('draft-04');
  const readable = mapSchema(copy(), (inner) => withPatterns(inner, read));
  const validator = new Validator(isDraft4 ? readable : toDraft2020(readable), isDraft4 ? '4' : '2020-12');

  const validate = (value: unknown): StandardSchemaV1.Result<Value> => {
    const { valid, errors } = validator.validate(value);
    const causes = errors.filter(({ keyword }) => !SUMMARIES.has(keyword));
    return valid ? { value: value as Value } : { issues: (causes.length ? causes : errors).map(toIssue) };
  };
  return {
    '~standard': { version: 1, vendor: 'stepstream', validate, jsonSchema: { input: copy, output: copy } },
  };
}

/** A JSON Schema as a Standard Schema, for `defineTool` and `output`. It validates, and fills in no defaults. */
export function fromJSONSchema<Value = unknown>(schema: object): Standard<Value> {
  return toStandard(schema, (pattern) => {
    const read = toUnicodeMode(pattern);
    if (read === undefined) throw invalid(`The pattern ${pattern} is no regular expression in JavaScript`);
    return read;
  });
}

/** For a schema that the user cannot mend: a pattern that JavaScript cannot read is left to the tool. */
export function fromForeignSchema<Value = unknown>(schema: object): Standard<Value> {
  return toStandard(schema, toUnicodeMode);
}
