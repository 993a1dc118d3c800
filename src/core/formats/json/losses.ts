import type { Shape } from '../../json/shape.js';
import { isPlainObject, isRecord, parseJson } from '../../json/values.js';

/** A value that says nothing, as models write for a tool with no arguments. */
export function isBlank(value: unknown): boolean {
  return value === null || value === '' || (isPlainObject(value) && Object.keys(value).length === 0);
}

/** Whether a value is an object, or the JSON of one, with one of the shape's own keys. */
export function holdsFields(value: unknown, shape: Shape): boolean {
  const inner = typeof value === 'string' && value.startsWith('{') ? parseJson(value) : value;
  return isPlainObject(inner) && Object.keys(inner).some((key) => shape.keys.has(key));
}

/** Whether the shape's own fields stand under a key that it lacks. */
export function wrapsFields(value: unknown, shape: Shape): boolean {
  if (!isRecord(value) || shape.keys.size === 0) return false;
  const keys = Object.keys(value);
  const strays = keys.filter((key) => !shape.keys.has(key));
  return (
    !(shape.isOpen && strays.length < keys.length) && strays.some((key) => holdsFields(value[key], shape))
  );
}

/** Whether an object says something, and only under keys that the shape lacks. */
export function hasOnlyStrays(value: unknown, shape: Shape): boolean {
  if (!isRecord(value) || shape.keys.size === 0 || shape.isOpen) return false;
  for (const key in value) if (shape.keys.has(key)) return false;
  return !Object.values(value).every(isBlank);
}

/**
 * The path of a key in `written` that a validator has left out of `accepted`, where that is a loss: if it is all that its
 * object says, or with `isStrict` always.
 */
export function findLostKey(
  written: unknown,
  accepted: unknown,
  shape: Shape,
  isStrict: boolean,
): string | undefined {
  if (typeof written !== 'object' || written === null || written === accepted) return undefined;
  const kept = Object(accepted) as Record<string, unknown>;
  if (Array.isArray(written)) {
    for (let index = 0; index < written.length; index++) {
      const inner = findLostKey(written[index], kept[index], shape.item(index), isStrict);
      if (inner !== undefined) return `${index}.${inner}`;
    }
    return undefined;
  }
  // What a schema has turned into something else cannot be compared, and is known only by what it declares.
  const takesAny = shape.isOpen || (shape.keys.size === 0 && !isRecord(accepted));
  const mayLose = !takesAny && (isStrict || hasOnlyStrays(written, shape));
  // Of several kinds of object, the one that was matched may not be the one that declares a key.
  const keepsKeys =
    shape.isUnion && isRecord(accepted) && Object.keys(accepted).every((key) => shape.keys.has(key));
  for (const key in written) {
    const field = (written as Record<string, unknown>)[key];
    const isKept = !mayLose || (shape.keys.has(key) && !keepsKeys) || Object.hasOwn(kept, key);
    if (!isKept && !isBlank(field)) return key;
    const inner =
      typeof field === 'object' ? findLostKey(field, kept[key], shape.field(key), isStrict) : undefined;
    if (inner !== undefined) return `${key}.${inner}`;
  }
  return undefined;
}
