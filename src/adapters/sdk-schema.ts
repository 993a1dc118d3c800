import type { StandardSchemaV1 } from '@standard-schema/spec';
import { invalid } from '../common/errors.js';
import { fromForeignSchema } from './json-schema.js';

/** What the AI SDK's `jsonSchema()` and `zodSchema()` make. */
interface SdkSchema {
  jsonSchema: object;
  validate?: (value: unknown) => SdkVerdict | PromiseLike<SdkVerdict>;
}

type SdkVerdict = { success: true; value: unknown } | { success: false; error: Error };

export type InputSchema = StandardSchemaV1 | SdkSchema | (() => SdkSchema);

/** Any schema that the AI SDK takes, or a JSON Schema, as a Standard Schema. */
export function fromSdkSchema(name: string, given: InputSchema | undefined): StandardSchemaV1 {
  if (given && '~standard' in given) return given;
  const schema = typeof given === 'function' ? given() : given;
  const { jsonSchema = schema, validate } = schema ?? {};
  if (!jsonSchema || 'then' in jsonSchema)
    throw invalid(`Tool '${name}' needs an inputSchema, and one that is no promise`);
  const standard = fromForeignSchema(jsonSchema)['~standard'];
  if (!validate) return { '~standard': standard };
  const check = async (value: unknown): Promise<StandardSchemaV1.Result<unknown>> => {
    const verdict = await validate(value);
    return verdict.success ? { value: verdict.value } : { issues: [{ message: verdict.error.message }] };
  };
  return { '~standard': { ...standard, validate: check } };
}
