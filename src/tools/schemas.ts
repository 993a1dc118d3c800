import { jsonSchemaOf } from '../core/formats/validation.js';
import type { JsonSchema } from '../core/json/schema.js';
import type { DefinedTool } from '../protocol/tool.js';

/** The JSON Schemas that were made from a schema, and not given by a user. */
const DERIVED = new WeakSet<JsonSchema>();

/** The JSON Schema of a tool's input. A wrapper with a schema of its own does not keep that of the tool it wraps. */
export function parametersOf({ name, schema, parameters }: DefinedTool): JsonSchema | undefined {
  if (!schema || (parameters && !DERIVED.has(parameters))) return parameters;
  const derived = jsonSchemaOf(
    schema,
    `The schema of '${name}' cannot describe itself, so give "parameters"`,
  );
  DERIVED.add(derived);
  return derived;
}
