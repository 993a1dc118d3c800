import { isRecord, mapValues } from './json.js';

export type JsonSchema = Record<string, unknown>;

// prettier-ignore
const HOLDS_SCHEMAS = new Set([
  'items', 'prefixItems', 'additionalItems', 'additionalProperties', 'propertyNames', 'contains',
  'anyOf', 'oneOf', 'allOf', 'not', 'if', 'then', 'else',
]);
const HOLDS_NAMED_SCHEMAS = new Set(['properties', 'patternProperties', '$defs', 'definitions']);

/** A copy in which `change` has been applied to every subschema, innermost first. */
export function mapSchema(schema: JsonSchema, change: (schema: JsonSchema) => JsonSchema): JsonSchema {
  const visit = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit);
    return isRecord(value) ? mapSchema(value, change) : value;
  };
  return change(
    mapValues(schema, (value, keyword) => {
      if (HOLDS_NAMED_SCHEMAS.has(keyword) && isRecord(value)) return mapValues(value, visit);
      return HOLDS_SCHEMAS.has(keyword) ? visit(value) : value;
    }),
  );
}

/** Draft-07's tuples and definitions as 2020-12 spells them. */
export function toDraft2020(schema: JsonSchema): JsonSchema {
  return mapSchema(schema, ({ $schema: _draft, definitions, additionalItems, ...rest }) => {
    if (isRecord(definitions)) rest['$defs'] = { ...definitions, ...(rest['$defs'] as object) };
    if (typeof rest['$ref'] === 'string')
      rest['$ref'] = rest['$ref'].replace(/^#\/definitions\//, () => '#/$defs/');
    if (!Array.isArray(rest['items'])) return rest;
    const { items: prefixItems, ...others } = rest;
    return { ...others, prefixItems, ...(additionalItems !== undefined && { items: additionalItems }) };
  });
}
