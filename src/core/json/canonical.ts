import { parseExact } from './exact.js';
import { isRecord, toJson } from './values.js';

function withSortedKeys(_key: string, value: unknown): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)));
}

/** JSON that is the same for equal values, in whatever order their keys were written. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(JSON.parse(toJson(value) ?? 'null'), withSortedKeys);
}

/** The same for two inputs that say the same, however they are spaced and ordered. */
export function canonicalInput(text: string): string {
  try {
    return canonicalJson(parseExact(text) ?? text);
  } catch {
    // It is nested too deeply to be written out again.
    return text;
  }
}
