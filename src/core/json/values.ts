/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `JSON.stringify` for a user's value: it keeps what that would drop or throw on. */
export function toJson(value: unknown): string | undefined {
  const path: [source: unknown, written: unknown][] = [];
  return JSON.stringify(value, function (this: unknown, _key, field: unknown) {
    if (typeof field === 'bigint') return `${field}`;
    if (typeof field !== 'object' || field === null) return field;
    while (path.length && path.at(-1)![1] !== this) path.pop();
    if (path.some(([source]) => source === field)) return '[circular]';
    const written = plainForm(field);
    path.push([field, written]);
    return written;
  });
}

function plainForm(value: object): object {
  if (value instanceof Error) return Object.assign({ name: value.name, message: value.message }, value);
  if (value instanceof Set) return [...(value as Set<unknown>)];
  if (!(value instanceof Map)) return value;
  const entries = [...(value as Map<unknown, unknown>)];
  return entries.every(([key]) => typeof key === 'string')
    ? (Object.fromEntries(entries) as object)
    : entries;
}

export function mapValues(
  record: Record<string, unknown>,
  change: (value: unknown, key: string) => unknown,
): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}

/** A deep copy of arrays and plain objects. Unlike `structuredClone`, it does not copy the text in them. */
export function copyOf<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(copyOf) as Value;
  if (!isPlainObject(value)) return value;
  const copy: Record<string, unknown> = { ...value };
  for (const key of Object.keys(copy)) if (typeof copy[key] === 'object') copy[key] = copyOf(copy[key]);
  return copy as Value;
}

/** Whether two values hold the same data, in any order of keys. */
export function isSameData(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  if (Array.isArray(one) && Array.isArray(other))
    return one.length === other.length && one.every((item, index) => isSameData(item, other[index]));
  if (!isPlainObject(one) || !isPlainObject(other)) return false;
  const keys = Object.keys(one);
  return (
    keys.length === Object.keys(other).length &&
    keys.every((key) => Object.hasOwn(other, key) && isSameData(one[key], other[key]))
  );
}

/** An object literal, and no instance of a class. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && Object.getPrototypeOf(value) === Object.prototype;
}
