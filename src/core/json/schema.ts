import { isRecord, mapValues } from './values.js';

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

export function jsonTypeOf(value: unknown): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
}

/** A schema and all that it refers to or offers as alternatives. */
export function variantsOf(schema: unknown, root: JsonSchema, depth = 6): JsonSchema[] {
  if (!isRecord(schema) || depth === 0) return [];
  const { anyOf, oneOf: alternatives, allOf, $ref } = schema;
  const path = typeof $ref === 'string' ? $ref.split('/').slice(1) : undefined;
  const target = path?.reduce<unknown>((inner, key) => (isRecord(inner) ? inner[key] : undefined), root);
  return [
    schema,
    ...[anyOf, alternatives, allOf, target].flat().flatMap((inner) => variantsOf(inner, root, depth - 1)),
  ];
}

/** The types that these variants allow, with `integer` as `number`. None means that they do not say. */
export function typesOf(variants: JsonSchema[]): string[] {
  return variants
    .flatMap(({ type = [], enum: values = [], const: only, nullable }) => [
      ...([type].flat() as string[]),
      ...[values, only === undefined ? [] : [only]].flat().map(jsonTypeOf),
      ...(nullable ? ['null'] : []),
    ])
    .map((name) => (name === 'integer' ? 'number' : name));
}

/** The variants of each property that these variants declare. */
export function propertiesOf(variants: JsonSchema[], root: JsonSchema): Map<string, JsonSchema[]> {
  const declared = new Map<string, JsonSchema[]>();
  for (const [key, schema] of variants.flatMap(({ properties = {} }) =>
    Object.entries(properties as JsonSchema),
  )) {
    declared.set(key, [...(declared.get(key) ?? []), ...variantsOf(schema, root)]);
  }
  return declared;
}
