import { fingerprint } from '../common/hash.js';
import { readingOf } from '../core/formats/json/readings.js';
import { canonicalInput, canonicalJson } from '../core/json/canonical.js';
import { stringifyExact } from '../core/json/exact.js';
import type { JsonSchema } from '../core/json/schema.js';
import { shapeOf } from '../core/json/shape.js';
import { isRecord } from '../core/json/values.js';
import { readJson } from './arguments/read.js';
import type { ResolvedTool } from './tool-table.js';

/** Arguments that their tool parses itself, with what they will come to. */
export const PARSED_BY_TOOL = new WeakMap<object, unknown>();

const OBJECT_OR_LIST = /^\s*[[{]/;

/** False for a value that has state which JSON does not show, such as an instance with private fields. */
function isPlainData(value: unknown, ancestors: unknown[] = []): boolean {
  if (typeof value !== 'object' || value === null) return typeof value !== 'function';
  if (value instanceof Date || value instanceof URL) return true;
  const isPlain = Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value));
  if (!isPlain || ancestors.includes(value)) return false;
  const path = [...ancestors, value];
  return Object.values(value).every((field) => isPlainData(field, path));
}

function canonicalText(text: string): string {
  return OBJECT_OR_LIST.test(text) ? canonicalInput(text) : JSON.stringify(text);
}

/**
 * A hash of the tool's real name and the arguments that it gets. `json` is what those were read from. Keys are stored
 * with messages, so a change in this file needs a migration.
 */
export function callKey(tool: string, given: unknown, json: string | null): string {
  const args = PARSED_BY_TOOL.get(given as object) ?? given;
  let canonical: string;
  if (typeof args === 'string' || args === null) canonical = canonicalText(args || '{}');
  else canonical = isPlainData(args) ? canonicalJson(args) : canonicalText(json || '{}');
  return fingerprint(JSON.stringify(tool) + canonical);
}

/** Writing a field's default says no more than leaving the field out. */
function withoutDefaults(value: unknown, schema: unknown): unknown {
  const { properties, items } = isRecord(schema) ? schema : ({} as JsonSchema);
  if (Array.isArray(value)) return value.map((item) => withoutDefaults(item, items));
  if (!isRecord(value) || !isRecord(properties)) return value;
  const fields = Object.entries(value).flatMap(([key, field]) => {
    const own = properties[key];
    const isDefault =
      isRecord(own) && 'default' in own && canonicalJson(own['default']) === canonicalJson(field);
    return isDefault ? [] : [[key, withoutDefaults(field, own)] as const];
  });
  return Object.fromEntries(fields);
}

/** The text as JSON, with every slip in it repaired that a schema's tool would have repaired. */
function repairedJson(text: string, parameters: JsonSchema | undefined): string {
  try {
    const { value } = readJson(text) ?? {};
    if (typeof value !== 'object') return text;
    const reading = parameters && readingOf(value, shapeOf(parameters));
    return stringifyExact(
      withoutDefaults(reading?.fits && !reading.fault ? reading.value : value, parameters),
    );
  } catch {
    return text;
  }
}

/**
 * Two side effects are the same if they share a key: that of what the tool gets, or that of what the model meant. The
 * second is needed where a schema adds a random id or the time, and where a tool gets its text unrepaired.
 */
export function sideEffectKeys(
  name: string,
  tool: ResolvedTool,
  args: unknown,
  json: string | null,
): string[] {
  const text = tool.schema ? json : (args as string | null);
  const meant = repairedJson(text || '{}', tool.parameters);
  return [...new Set([callKey(name, args, json), callKey(name, meant, null)])];
}
