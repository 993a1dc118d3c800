import { type JsonSchema, mapSchema, toDraft2020 } from '../../../core/json/schema.js';
import { isRecord } from '../../../core/json/values.js';
import { targetOf, withNote } from '../client/schemas.js';

// prettier-ignore
const KEYWORDS = new Set([
  'type', 'properties', 'required', 'additionalProperties', 'items', 'enum', 'const', 'anyOf', 'allOf', '$ref', '$defs',
  'title', 'description',
]);
const FORMATS = /^(date-time|time|date|duration|email|hostname|uri|ipv4|ipv6|uuid)$/;
const MAX_OPTIONAL = 24;
const MAX_UNIONS = 16;

function isSupported([keyword, value]: [string, unknown]): boolean {
  if (keyword === 'format') return FORMATS.test(String(value));
  if (keyword === 'minItems') return value === 0 || value === 1;
  if (keyword === 'enum' || keyword === 'const')
    return ![value].flat().some((each) => each instanceof Object);
  return KEYWORDS.has(keyword);
}

function isRecursive(root: JsonSchema): boolean {
  const path = new Set<unknown>();
  const cleared = new Set<unknown>();
  const loops = (node: unknown): boolean => {
    if (typeof node !== 'object' || node === null || cleared.has(node)) return false;
    if (path.has(node)) return true;
    path.add(node);
    if ([...Object.values(node as JsonSchema), targetOf(node as JsonSchema, root)].some(loops)) return true;
    cleared.add(node);
    return false;
  };
  return loops(root);
}

/** Whether Anthropic's mode would forbid a value that the schema allows: it knows no open object, tuple or "anything". */
function isInexpressible({
  type,
  properties,
  additionalProperties: more,
  prefixItems,
  ...rest
}: JsonSchema): boolean {
  if (prefixItems ?? rest['patternProperties']) return true;
  if ([type].flat().includes('object')) return more === undefined ? !properties : more !== false;
  return !type && !['anyOf', 'allOf', '$ref', 'enum', 'const'].some((keyword) => keyword in rest);
}

/**
 * An answer's schema for Anthropic's JSON mode, with the keywords that it refuses moved into descriptions. Undefined if
 * the mode cannot express it, which leaves it to the prompt.
 */
export function outputSchema(output: JsonSchema): JsonSchema | undefined {
  let isExpressible = true;
  let optional = 0;
  let unions = 0;
  const schema = mapSchema(toDraft2020(output), ({ oneOf, ...given }) => {
    if (oneOf) given['anyOf'] ??= oneOf;
    if (typeof given['$ref'] === 'string') given['$ref'] = given['$ref'].replaceAll('/oneOf/', '/anyOf/');
    const { type, anyOf, properties, required = [] } = given;
    if (isInexpressible(given)) isExpressible = false;
    if (anyOf ?? Array.isArray(type)) unions++;
    if (isRecord(properties)) {
      optional += Object.keys(properties).length - (required as string[]).length;
      given['additionalProperties'] = false;
    }
    const entries = Object.entries(given);
    const refused = entries.filter((entry) => !isSupported(entry));
    const kept = Object.fromEntries(entries.filter(isSupported));
    return refused.length ? withNote(kept, Object.fromEntries(refused)) : kept;
  });
  return isExpressible && optional <= MAX_OPTIONAL && unions <= MAX_UNIONS && !isRecursive(schema)
    ? schema
    : undefined;
}
