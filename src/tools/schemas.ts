import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { invalid, toError } from '../common/errors.js';
import type { JsonSchema } from '../core/json/schema.js';
import type { DefinedTool } from '../protocol/tool.js';

export function checkSchema(schema: unknown, subject: string): void {
  if (typeof (schema as Partial<StandardSchemaV1>)['~standard']?.validate === 'function') return;
  throw invalid(
    `${subject} must be a Standard Schema, such as zod's. Wrap a JSON Schema in fromJSONSchema, from stepstream/adapters`,
  );
}

/** The JSON Schemas that were made from a schema, and not given by a user. */
const DERIVED = new WeakSet<JsonSchema>();
const BY_SCHEMA = new WeakMap<StandardSchemaV1, JsonSchema>();

/** Refuses a schema that cannot describe itself, as zod 3's cannot, since the model would see no fields. */
export function jsonSchemaOf(schema: StandardSchemaV1, complaint: string): JsonSchema {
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

/** The JSON Schema of a tool's input. A wrapper with a schema of its own does not keep that of the tool it wraps. */
export function parametersOf({ name, schema, parameters }: DefinedTool): JsonSchema | undefined {
  if (!schema || (parameters && !DERIVED.has(parameters))) return parameters;
  let derived = BY_SCHEMA.get(schema);
  if (!derived) {
    derived = jsonSchemaOf(schema, `The schema of '${name}' cannot describe itself, so give "parameters"`);
    BY_SCHEMA.set(schema, derived);
    DERIVED.add(derived);
  }
  return derived;
}

export function describeIssues(issues: readonly StandardSchemaV1.Issue[]): string {
  const describe = ({ path = [], message }: StandardSchemaV1.Issue): string => {
    const field = path.map((part) => String(typeof part === 'object' ? part.key : part)).join('.');
    return field ? `${field}: ${message}` : message;
  };
  return issues.slice(0, 10).map(describe).join('; ');
}
