import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { invalid, toError } from '../../common/errors.js';
import type { JsonSchema } from '../json/schema.js';

type Verdict = StandardSchemaV1.Result<unknown>;

/** Work that has values validated on the way. It yields each with its schema, so it can be run with or without waiting. */
export type Validating<Result> = Generator<[StandardSchemaV1, unknown], Result, Verdict>;

/**
 * zod's standard `validate` tries a schema synchronously first, and drops the promise of an async `refine`, whose rejection
 * then ends the process. It also turns whatever is thrown into a promise. Its own methods do neither.
 */
interface Zod {
  safeParse(value: unknown): ZodResult;
  safeParseAsync(value: unknown): Promise<ZodResult>;
}
interface ZodResult {
  data?: unknown;
  error?: { issues: StandardSchemaV1.Issue[] };
}

const ASYNC_SCHEMA =
  'The schema is asynchronous, so end() and read() cannot use it. Use readFields, or an agent';

function isZod(schema: StandardSchemaV1): schema is StandardSchemaV1 & Zod {
  return schema['~standard'].vendor === 'zod' && 'safeParseAsync' in schema;
}

function verdictOf({ data, error }: ZodResult): Verdict {
  return error ? { issues: error.issues } : { value: data };
}

export async function validate(schema: StandardSchemaV1, value: unknown): Promise<Verdict> {
  return isZod(schema) ? verdictOf(await schema.safeParseAsync(value)) : schema['~standard'].validate(value);
}

function validateNow(schema: StandardSchemaV1, value: unknown): Verdict {
  try {
    const verdict = isZod(schema) ? verdictOf(schema.safeParse(value)) : schema['~standard'].validate(value);
    if (!(verdict instanceof Promise)) return verdict;
    verdict.catch(() => {});
  } catch (error) {
    if (!/during synchronous parse/.test(toError(error).message)) throw error;
  }
  throw invalid(ASYNC_SCHEMA);
}

export function runNow<Result>(work: Validating<Result>): Result {
  let step = work.next();
  while (!step.done) step = work.next(validateNow(...step.value));
  return step.value;
}

/** It gives a promise only if there is something to validate. */
export function runAsync<Result>(work: Validating<Result>, step = work.next()): Result | Promise<Result> {
  return step.done
    ? step.value
    : validate(...step.value).then((verdict) => runAsync(work, work.next(verdict)));
}

export function checkSchema(schema: unknown, subject: string): void {
  if (typeof (schema as Partial<StandardSchemaV1> | null)?.['~standard']?.validate === 'function') return;
  throw invalid(
    `${subject} must be a Standard Schema, such as zod's. Wrap a JSON Schema in fromJSONSchema, from stepstream/adapters`,
  );
}

const JSON_SCHEMAS = /* @__PURE__ */ new WeakMap<StandardSchemaV1, JsonSchema>();

/** Refuses a schema that cannot describe itself, as zod 3's cannot, since its fields would be unknown. */
export function jsonSchemaOf(schema: StandardSchemaV1, complaint: string): JsonSchema {
  if (!JSON_SCHEMAS.has(schema)) JSON_SCHEMAS.set(schema, describe(schema, complaint));
  return JSON_SCHEMAS.get(schema)!;
}

function describe(schema: StandardSchemaV1, complaint: string): JsonSchema {
  const { jsonSchema } = schema['~standard'] as Partial<StandardJSONSchemaV1.Props>;
  if (!jsonSchema) throw invalid(complaint);
  let converted: JsonSchema;
  try {
    converted = jsonSchema.input({ target: 'draft-2020-12' });
  } catch {
    try {
      converted = jsonSchema.input({ target: 'draft-07' });
    } catch (error) {
      throw invalid(`${complaint} (${toError(error).message})`);
    }
  }
  const { $schema: _dialect, ...parameters } = converted;
  return parameters;
}

export function describeIssues(issues: readonly StandardSchemaV1.Issue[]): string {
  const describeOne = ({ path = [], message }: StandardSchemaV1.Issue): string => {
    const field = path.map((part) => String(typeof part === 'object' ? part.key : part)).join('.');
    return field ? `${field}: ${message}` : message;
  };
  return issues.slice(0, 10).map(describeOne).join('; ');
}
