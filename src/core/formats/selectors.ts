import type { Key, Path } from './types.js';

const STAR = 0x2a;
const DOT = 0x2e;

/** Whether a selector, such as `products.*.name`, selects the part of a path from `from` on. A key may hold dots itself. */
export function selects(selector: string, path: Path, from = 0): boolean {
  if (selector === '') return path.length === from;
  let at = 0;
  for (let i = from; i < path.length; i++) {
    if (at > selector.length) return false;
    const isStar = selector.charCodeAt(at) === STAR;
    const segment = isStar ? '*' : `${path[i]}`;
    if (!isStar && !selector.startsWith(segment, at)) return false;
    at += segment.length + 1;
    if (at <= selector.length && selector.charCodeAt(at - 1) !== DOT) return false;
  }
  return at > selector.length;
}

/** The fields of a value under one key of a selector. */
type Child<Value, Name extends string> = unknown extends Value
  ? unknown
  : Value extends readonly unknown[]
    ? Name extends keyof Value & `${number}`
      ? Value[Name]
      : Name extends '*' | `${number}`
        ? Value[number]
        : never
    : Value extends object
      ? Exclude<Value[Name extends '*' ? keyof Value : Name & keyof Value], undefined>
      : never;

/** The type of the fields that a selector selects, or `never` if there are none. */
export type FieldAt<Value, Selector extends string> = string extends Selector
  ? unknown
  : Selector extends ''
    ? Value
    : Selector extends `${infer Name}.${infer Rest}`
      ? FieldAt<Child<Value, Name>, Rest>
      : Child<Value, Selector>;

type KeyOf<Value> = unknown extends Value
  ? Key
  : Value extends readonly unknown[]
    ? number
    : Value extends object
      ? string
      : never;

/** The paths of the fields that a selector selects. */
export type PathAt<Value, Selector extends string> = string extends Selector
  ? Path
  : Selector extends ''
    ? readonly []
    : Selector extends `${infer Name}.${infer Rest}`
      ? readonly [KeyOf<Value>, ...PathAt<Child<Value, Name>, Rest>]
      : readonly [KeyOf<Value>];

type NamesIn<Value> = Value extends readonly unknown[]
  ? '*'
  : Value extends object
    ? keyof Value & string
    : never;

/** The selectors that could have been meant, which an editor offers and the compiler's error lists. */
type Suggestions<Value, Selector extends string> = Selector extends `${infer Name}.${infer Rest}`
  ? [Child<Value, Name>] extends [never]
    ? NamesIn<Value>
    : `${Name}.${Suggestions<Child<Value, Name>, Rest>}`
  : NamesIn<Value>;

/** The selector itself, if `Value` has such a field, and that can be a `Wanted`. */
export type ValidSelector<Value, Selector extends string, Wanted = unknown> =
  unknown extends FieldAt<Value, Selector>
    ? Selector
    : [Extract<FieldAt<Value, Selector>, Wanted>] extends [never]
      ? Exclude<Suggestions<Value, Selector>, Selector>
      : Selector;
