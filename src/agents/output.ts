import type { StandardSchemaV1 } from '@standard-schema/spec';
import { parseJson } from '../core/json/values.js';
import { checkSchema, describeIssues, jsonSchemaOf } from '../core/formats/validation.js';

const FENCED = /^```\w*\s([^]*)```$/;

/** Reads an answer as a value of a schema. */
export class OutputReader {
  /** The JSON Schema to ask the model for. */
  readonly schema: Record<string, unknown>;
  readonly #validator: StandardSchemaV1;

  constructor(validator: StandardSchemaV1) {
    checkSchema(validator, 'output');
    this.#validator = validator;
    this.schema = jsonSchemaOf(validator, 'output cannot describe itself. Use zod 4, or fromJSONSchema');
  }

  async read(answer: string): Promise<{ output: unknown } | { fault: string }> {
    const json = parseJson(FENCED.exec(answer)?.[1] ?? answer);
    const result = await this.#validator['~standard'].validate(json === undefined ? answer : json);
    if (!result.issues) return { output: result.value };
    return { fault: json === undefined ? 'It is not valid JSON' : describeIssues(result.issues) };
  }
}
