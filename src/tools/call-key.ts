import { fingerprint } from '../common/hash.js';
import { canonicalInput, canonicalJson } from '../core/json/canonical.js';

const OBJECT_OR_LIST = /^\s*[[{]/;

/** False for a value that has state which JSON does not show, such as an instance with private fields. */
function isPlainData(value: unknown, ancestors: unknown[] = []): boolean {
  if (typeof value !== 'object' || value === null) return typeof value !== 'function';
  if (typeof (value as { toJSON?: unknown }).toJSON === 'function') return true;
  const isPlain = Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value));
  if (!isPlain || ancestors.includes(value)) return false;
  const path = [...ancestors, value];
  return Object.values(value).every((field) => isPlainData(field, path));
}

function canonicalText(text: string): string {
  return OBJECT_OR_LIST.test(text) ? canonicalInput(text) : JSON.stringify(text);
}

/**
 * Two calls are the same if they have the same key. It is made from the tool's real name and the arguments that the
 * tool gets. `json` is what those were read from. Keys are stored with messages, so a change here needs a migration.
 */
export function callKey(tool: string, args: unknown, json: string | null): string {
  let canonical: string;
  if (typeof args === 'string' || args === null) canonical = canonicalText(args || '{}');
  else canonical = isPlainData(args) ? canonicalJson(args) : canonicalText(json || '{}');
  return fingerprint(JSON.stringify(tool) + canonical);
}
