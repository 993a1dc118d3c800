import { canonicalJson } from '../../core/json/canonical.js';
import { isRecord } from '../../core/json/values.js';

/** Whether its JSON tells all of it. A schema's transform can make an object whose fields are hidden. */
function isData(value: unknown): boolean {
  if (typeof value !== 'object') return typeof value !== 'function' && typeof value !== 'symbol';
  if (value === null || value instanceof Date || value instanceof URL) return true;
  const isPlain = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  return isPlain && Object.values(value).every(isData);
}

/** The same for equal values. Undefined for one that cannot be compared. */
export function keyOf(value: unknown): string | undefined {
  return isData(value) ? canonicalJson(value) : undefined;
}

/** A framework may pass on a copy of a context, which holds the same clients and connections. */
export function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!isRecord(a) || !isRecord(b) || a.constructor !== Object || b.constructor !== Object) return false;
  return Object.keys({ ...a, ...b }).every(
    (name) => a[name] === b[name] || (isData(a[name]) && keyOf(a[name]) === keyOf(b[name])),
  );
}
