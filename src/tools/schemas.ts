import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { invalid, toError } from '../common/errors.js';

export function checkSchema(schema: unknown, subject: string): void {
  if (typeof (schema as Partial<StandardSchemaV1>)['~standard']?.validate === 'function') return;
  throw invalid(
    `${subject} must be a Standard Schema, such as zod's. Wrap a JSON Schema in fromJSONSchema, from stepstream/adapters`,
  );
}

/** Undefined for a library that has no JSON Schema at all, as zod 3. `complaint` is for a type that has none. */
export function jsonSchemaOf(
  schema: StandardSchemaV1,
  complaint: string,
): Record<string, unknown> | undefined {
  const { jsonSchema } = schema['~standard'] as Partial<StandardJSONSchemaV1.Props>;
  if (!jsonSchema) return undefined;
  let converted: Record<string, unknown>;
  try {
    converted = jsonSchema.input({ target: 'draft-2020-12' });
  } catch {
    try {
      converted = jsonSchema.input({ target: 'draft-07' });
    } catch (error) {
      throw invalid(`${complaint}: ${toError(error).message}`);
    }
  }
  const { $schema: _dialect, ...parameters } = converted;
  return parameters;
}

export function describeIssues(issues: readonly StandardSchemaV1.Issue[]): string {
  const describe = ({ path = [], message }: StandardSchemaV1.Issue): string => {
    const field = path.map((part) => String(typeof part === 'object' ? part.key : part)).join('.');
    return field ? `${field}: ${message}` : message;
  };
  return issues.slice(0, 10).map(describe).join('; ');
}
