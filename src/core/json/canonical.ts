import { parseExact, WrittenNumber } from './exact.js';
import { isRecord, toJson } from './values.js';

function withSortedKeys(_key: string, value: unknown): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)));
}

/** JSON that is the same for equal values, in whatever order their keys were written. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(JSON.parse(toJson(value) ?? 'null'), withSortedKeys);
}

/** A number by its value. An integer that a double cannot hold keeps its digits. */
function withPlainNumbers(key: string, value: unknown): unknown {
  if (!(value instanceof WrittenNumber)) return withSortedKeys(key, value);
  return value.value ?? value.text.replace(/\.0*$/, '');
}

/** The same for two inputs that say the same, however they are spaced and ordered and their numbers are spelt. */
export function canonicalInput(text: string): string {
  try {
    return JSON.stringify(parseExact(text) ?? text, withPlainNumbers);
  } catch {
    // It is nested too deeply to be written out again.
    return text;
  }
}
