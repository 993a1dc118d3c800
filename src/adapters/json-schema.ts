import { type OutputUnit, Validator } from '@cfworker/json-schema';
import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { invalid } from '../common/errors.js';
import { type JsonSchema, toDraft2020 } from '../json/schema.js';
import { isRecord } from '../json/values.js';

/** Errors under these keywords only say that something further in is wrong. */
const SUMMARIES = new Set(['properties', 'items', 'prefixItems', '$ref', 'allOf', 'false']);

function toIssue({ error, instanceLocation }: OutputUnit): StandardSchemaV1.Issue {
  const path = instanceLocation
    .split('/')
    .slice(1)
    .map((key) => decodeURIComponent(key).replaceAll('~1', '/').replaceAll('~0', '~'));
  return { message: error.replace(/\.$/, ''), path };
}

/** A JSON Schema as a Standard Schema, for `defineTool` and `output`. It validates, and fills in no defaults. */
export function fromJSONSchema<Value = unknown>(
  schema: object,
): StandardSchemaV1<Value> & StandardJSONSchemaV1<Value> {
  if (!isRecord(schema)) throw invalid('A JSON Schema must be an object');
  const copy = (): JsonSchema => JSON.parse(JSON.stringify(schema)) as JsonSchema;
  const isDraft4 = String(schema['$schema']).includes('draft-04');
  const validator = new Validator(isDraft4 ? copy() : toDraft2020(copy()), isDraft4 ? '4' : '2020-12');

  const validate = (value: unknown): StandardSchemaV1.Result<Value> => {
    const { valid, errors } = validator.validate(value);
    const causes = errors.filter(({ keyword }) => !SUMMARIES.has(keyword));
    return valid ? { value: value as Value } : { issues: (causes.length ? causes : errors).map(toIssue) };
  };
  return {
    '~standard': { version: 1, vendor: 'stepstream', validate, jsonSchema: { input: copy, output: copy } },
  };
}
