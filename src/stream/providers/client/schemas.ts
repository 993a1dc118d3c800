// Schemas as the providers take them. These may allow more than the originals, which still check what the model writes.
import { canonicalJson } from '../../../core/json/canonical.js';
import { type JsonSchema, mapSchema, toDraft2020, variantsOf } from '../../../core/json/schema.js';
import { isRecord } from '../../../core/json/values.js';

const MAX_DEPTH = 8;
// prettier-ignore
const STRICT_KEYWORDS = new Set([
  'type', 'properties', 'required', 'additionalProperties', 'items', 'enum', 'const', 'anyOf', '$defs', 'title',
  'description', 'pattern', 'format', 'minLength', 'maxLength', 'minItems', 'maxItems', 'multipleOf', 'minimum',
  'maximum', 'exclusiveMinimum', 'exclusiveMaximum',
]);
const STRICT_FORMATS = /^(date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid)$/;

export function withNote(schema: JsonSchema, rules: JsonSchema): JsonSchema {
  const note = `Must also fit: ${JSON.stringify(rules)}`;
  return { ...schema, description: [schema['description'], note].filter(Boolean).join('\n\n') };
}

export function targetOf({ $ref }: JsonSchema, root: JsonSchema): unknown {
  if (typeof $ref !== 'string') return undefined;
  const path = $ref.split('/').slice(1);
  return path.reduce<unknown>((inner, key) => (inner as JsonSchema | undefined)?.[key], root);
}

/** The properties that every value of the schema has. */
function requiredBy(schema: unknown, root: JsonSchema, depth = MAX_DEPTH): string[] {
  if (!isRecord(schema) || depth === 0) return [];
  const {
    required = [],
    allOf = [],
    anyOf = [],
    oneOf = [],
  } = schema as Record<string, unknown[] | undefined>;
  const of = (inner: unknown): string[] => requiredBy(inner, root, depth - 1);
  const common = ([first = [], ...others]: string[][]): string[] =>
    first.filter((name) => others.every((names) => names.includes(name)));
  const inherited = [...allOf, targetOf(schema, root)].flatMap(of);
  return [...(required as string[]), ...inherited, ...common(anyOf.map(of)), ...common(oneOf.map(of))];
}

/** A tool's parameters with no alternatives at the root, where Anthropic and OpenAI refuse them. */
export function objectSchema(schema: JsonSchema): JsonSchema {
  const { anyOf, oneOf, allOf, not, ...rest } = schema;
  if (!(anyOf ?? oneOf ?? allOf ?? not)) return schema['type'] ? schema : { type: 'object', ...schema };

  const forms = new Map<string, Map<string, unknown>>();
  for (const { properties = {} } of variantsOf(schema, schema))
    for (const [name, form] of Object.entries(properties as JsonSchema))
      forms.set(name, (forms.get(name) ?? new Map<string, unknown>()).set(canonicalJson(form), form));
  const properties = Object.fromEntries(
    [...forms].map(([name, each]) => [
      name,
      each.size > 1 ? { anyOf: [...each.values()] } : [...each.values()][0],
    ]),
  );
  const required = [...new Set(requiredBy(schema, schema))];
  const rules = { anyOf, oneOf, allOf, not };

  let isReferredTo = false;
  const follow = (inner: JsonSchema): JsonSchema => {
    const { $ref } = inner;
    if (typeof $ref !== 'string' || !/^#\/(any|one|all)Of\//.test($ref)) return inner;
    isReferredTo = true;
    return { ...inner, $ref: `#/$defs/alternatives${$ref.slice(1)}` };
  };
  const flat = mapSchema(withNote({ ...rest, type: 'object', properties, required }, rules), follow);
  if (!isReferredTo) return flat;
  return { ...flat, $defs: { ...(flat['$defs'] as object), alternatives: mapSchema(rules, follow) } };
}

/** Whether OpenAI's strict mode takes one level of a schema. It refuses the whole request otherwise. */
function suitsStrictMode(schema: JsonSchema): boolean {
  const { type, properties = {}, required = [], format, pattern, $ref } = schema;
  const keywords = Object.keys(schema);
  const types = [type].flat();
  if ($ref) return keywords.length === 1;
  if (!keywords.every((keyword) => STRICT_KEYWORDS.has(keyword))) return false;
  if (typeof format === 'string' && !STRICT_FORMATS.test(format)) return false;
  if (typeof pattern === 'string' && /\(\?<?[=!]/.test(pattern)) return false;
  if (types.includes('array') && !isRecord(schema['items'])) return false;
  if (!types.includes('object')) return Boolean(type ?? schema['anyOf'] ?? schema['enum']);
  const hasOptional = Object.keys(properties as object).length > (required as string[]).length;
  return !hasOptional && schema['additionalProperties'] === false;
}

/** OpenAI's description of an answer's format, which must be an object. It is strict where that mode can express it. */
export function openaiFormat(output: JsonSchema | undefined): object | undefined {
  if (output?.['type'] !== 'object') return undefined;
  let strict = true;
  const schema = mapSchema(objectSchema(toDraft2020(output)), (open) => {
    const inner = open['properties'] ? { additionalProperties: false, ...open } : open;
    strict &&= suitsStrictMode(inner);
    return inner;
  });
  return { name: 'answer', schema, strict };
}
