import { type JsonSchema, mapSchema, toDraft2020 } from '../../json/schema.js';

/** The schema with no object open to further properties, which the providers' JSON modes insist on. */
export function closedSchema(schema: JsonSchema): JsonSchema {
  return mapSchema(toDraft2020(schema), (inner) =>
    inner['properties'] ? { additionalProperties: false, ...inner } : inner,
  );
}

/** OpenAI's description of an answer's format, which must be an object. It is strict if it has no optional field. */
export function openaiFormat(output: JsonSchema | undefined): object | undefined {
  if (output?.['type'] !== 'object') return undefined;
  let strict = true;
  const schema = mapSchema(closedSchema(output), (inner) => {
    const { type, properties = {}, required = [], additionalProperties, oneOf, allOf } = inner;
    const hasOptional = Object.keys(properties as object).length > (required as string[]).length;
    if (oneOf || allOf || (type === 'object' && (hasOptional || additionalProperties !== false)))
      strict = false;
    return inner;
  });
  return { name: 'answer', schema, strict };
}
