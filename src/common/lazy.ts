/** Gives an object a plain-looking property whose value is made when it is first read. */
export function withLazy<Target extends object, Name extends string, Value>(
  target: Target,
  name: Name,
  make: () => Value,
): Target & Record<Name, Value> {
  let made: { value: Value } | undefined;
  return Object.defineProperty(target, name, {
    enumerable: true,
    configurable: true,
    get: () => (made ??= { value: make() }).value,
    set: (value: Value) => void (made = { value }),
  }) as Target & Record<Name, Value>;
}
