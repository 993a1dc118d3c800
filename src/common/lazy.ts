/** Gives an object a property whose value is made when it is first read, and which is a plain one from then on. */
export function withLazy<Target extends object, Name extends string, Value>(
  target: Target,
  name: Name,
  make: () => Value,
): Target & Record<Name, Value> {
  const set = (value: Value): void => void Reflect.defineProperty(target, name, { value, writable: true });
  const get = (): Value => {
    const value = make();
    set(value);
    return value;
  };
  return Object.defineProperty(target, name, { enumerable: true, configurable: true, get, set }) as Target &
    Record<Name, Value>;
}

/** The property has been neither read nor set. */
export function isStillLazy(target: object, name: string): boolean {
  return Object.getOwnPropertyDescriptor(target, name)?.get !== undefined;
}
