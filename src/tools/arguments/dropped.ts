import { type JsonSchema, propertiesOf, variantsOf } from '../../core/json/schema.js';
import { isRecord } from '../../core/json/values.js';

/** A value that says nothing, as models write for a tool with no arguments. */
export function isBlank(value: unknown): boolean {
  return value === null || value === '' || (isRecord(value) && Object.keys(value).length === 0);
}

/** The path of the first argument in `written` that the schema does not declare, and has left out of `accepted`. */
export function findDropped(
  written: unknown,
  accepted: unknown,
  root: JsonSchema,
  variants = variantsOf(root, root),
): string | undefined {
  if (typeof written !== 'object' || written === null) return undefined;
  const isList = Array.isArray(written);
  const kept = Object(accepted) as Record<string, unknown>;
  const declared = propertiesOf(variants, root);
  const others = variants.flatMap(({ additionalProperties, items, prefixItems }) =>
    [isList ? [items, prefixItems] : additionalProperties]
      .flat(2)
      .flatMap((inner) => variantsOf(inner, root)),
  );
  // What a schema has turned into something else cannot be compared, and is known only by what it declares.
  const isOpaque = declared.size === 0 && !isRecord(accepted);
  const takesAny = isList || isOpaque || variants.some(({ additionalProperties }) => additionalProperties);
  // Of several shapes, the one that was matched may not be the one that declares a key.
  const isUnion = variants.filter(({ properties }) => properties).length > 1;
  const keepsKeys = isUnion && isRecord(accepted) && Object.keys(accepted).every((key) => declared.has(key));

  for (const [key, field] of Object.entries(written)) {
    const isTaken = Object.hasOwn(kept, key) || takesAny || (declared.has(key) && !keepsKeys);
    if (!isTaken && !isBlank(field)) return key;
    const inner = findDropped(field, kept[key], root, declared.get(key) ?? others);
    if (inner !== undefined) return `${key}.${inner}`;
  }
  return undefined;
}
