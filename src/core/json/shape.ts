import type { JsonSchema } from './schema.js';
import { isRecord } from './values.js';

/** Bit flags. */
export const enum Type {
  Null = 1,
  Boolean = 2,
  Integer = 4,
  Fraction = 8,
  Number = Integer | Fraction,
  String = 16,
  List = 32,
  Object = 64,
  Any = 127,
}

const TYPES: Record<string, number> = {
  null: Type.Null,
  boolean: Type.Boolean,
  integer: Type.Integer,
  number: Type.Number,
  string: Type.String,
  array: Type.List,
  object: Type.Object,
};
/** Past these limits, a part of a schema is taken to allow anything, and is left to its validator. */
const MAX_ALTERNATIVES = 1024;
const MAX_INDIRECTIONS = 16;

export function typeOf(value: unknown): Type {
  if (typeof value === 'string') return Type.String;
  if (typeof value === 'number') return Number.isInteger(value) ? Type.Integer : Type.Fraction;
  if (typeof value === 'boolean') return Type.Boolean;
  return value === null ? Type.Null : Array.isArray(value) ? Type.List : Type.Object;
}

/** One of a union's alternatives, as the schemas that must all hold. */
type Alternative = JsonSchema[];

const membersOf = (schema: JsonSchema): unknown[] | undefined =>
  'const' in schema ? [schema['const']] : (schema['enum'] as unknown[] | undefined);
const propertiesOf = ({ properties }: JsonSchema): JsonSchema => (isRecord(properties) ? properties : {});
const keysOf = (alternative: Alternative): string[] =>
  alternative.flatMap((part) => Object.keys(propertiesOf(part)));
const requiredBy = (alternative: Alternative): string[] =>
  alternative.flatMap(({ required }) => (Array.isArray(required) ? (required as string[]) : []));
const tupleOf = ({ prefixItems, items }: JsonSchema): unknown[] =>
  [prefixItems, items].find(Array.isArray) ?? [];

function typesOf(alternative: Alternative): number {
  let types: number = Type.Any;
  for (const part of alternative) {
    const names = [part['type'] ?? []].flat() as string[];
    const own = names.length ? names.map((name) => TYPES[name] ?? Type.Any) : membersOf(part)?.map(typeOf);
    if (own) types &= own.reduce((all, type) => all | type, part['nullable'] ? Type.Null : 0);
  }
  return types;
}

function itemOf(part: JsonSchema, index: number): unknown {
  return tupleOf(part)[index] ?? (Array.isArray(part['items']) ? part['additionalItems'] : part['items']);
}

function fieldOf(part: JsonSchema, key: string | undefined): unknown {
  const properties = propertiesOf(part);
  if (key !== undefined && Object.hasOwn(properties, key)) return properties[key];
  return part['patternProperties'] ? true : part['additionalProperties'];
}

/** Makes the shapes of one JSON Schema, each only once, so that a recursive one has finitely many. */
class Shapes {
  readonly #root: JsonSchema;
  readonly #ids = new Map<JsonSchema, number>();
  readonly #made = new Map<string, Shape>();

  constructor(root: JsonSchema) {
    this.#root = root;
  }

  /** The shape of a value that fits all the schemas of some one of these lists. */
  of(choices: unknown[][]): Shape {
    const alternatives = choices.flatMap((schemas) => this.#expand({ allOf: schemas }, 0, false));
    const distinct = new Map(
      alternatives.map((parts) => [parts.map((part) => this.#idOf(part)).join(), parts]),
    );
    const id = [...distinct.keys()].map((key) => `(${key})`).join('');
    if (!this.#made.has(id)) this.#made.set(id, new Shape([...distinct.values()], this));
    return this.#made.get(id)!;
  }

  #idOf(schema: JsonSchema): number {
    return this.#ids.get(schema) ?? this.#ids.set(schema, this.#ids.size).size - 1;
  }

  #expand(schema: unknown, depth: number, keepsItself = true): Alternative[] {
    if (schema === false) return [];
    if (!isRecord(schema) || depth > MAX_INDIRECTIONS) return [[]];
    const { $ref, allOf, anyOf, oneOf } = schema;
    const demands = [[this.#resolve($ref)], ...[allOf ?? []].flat().map((each) => [each]), anyOf, oneOf];
    let alternatives: Alternative[] = [keepsItself ? [schema] : []];
    for (const choices of demands.filter(Array.isArray)) {
      const others = choices.flatMap((choice) => this.#expand(choice, depth + 1));
      if (alternatives.length * others.length > MAX_ALTERNATIVES) continue;
      alternatives = alternatives.flatMap((one) => others.map((other) => [...new Set([...one, ...other])]));
    }
    return alternatives;
  }

  #resolve(reference: unknown): unknown {
    if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return undefined;
    const keys = reference.split('/').map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
    return keys
      .slice(1)
      .reduce<unknown>((inner, key) => (inner as JsonSchema | undefined)?.[key], this.#root);
  }
}

/** What a JSON Schema asks of one field: its type, its required keys and its enum. The rest is for the validator. */
export class Shape {
  readonly types: number;
  /** The types of which any value will do, and not only the members of an enum. */
  readonly freeTypes: number;
  /** The keys that it declares. */
  readonly keys: ReadonlySet<string>;
  /** It says that it takes other keys too. */
  readonly isOpen: boolean;
  /** It is one of several kinds of object. */
  readonly isUnion: boolean;
  readonly #shapes: Shapes;
  readonly #members = new Set<unknown>();
  readonly #objects: Alternative[];
  readonly #lists: Alternative[];
  readonly #required: string[][];
  readonly #tupleLength: number;
  readonly #fields = new Map<string, Shape>();
  readonly #items: Shape[] = [];
  #otherFields: Shape | undefined;
  #kinds: Shape[] | undefined;

  constructor(alternatives: Alternative[], shapes: Shapes) {
    let [types, freeTypes] = [0, 0];
    for (const alternative of alternatives) {
      const own = typesOf(alternative);
      const members = alternative.map(membersOf).find(Boolean);
      types |= own;
      freeTypes |= members ? own & (Type.List | Type.Object | Type.Null) : own;
      for (const member of members ?? []) this.#members.add(member);
    }
    this.types = types;
    this.freeTypes = freeTypes;
    this.#shapes = shapes;
    this.#objects = alternatives.filter((each) => typesOf(each) & Type.Object);
    this.#lists = alternatives.filter((each) => typesOf(each) & Type.List);
    this.#required = this.#objects.map(requiredBy);
    this.#tupleLength = Math.max(0, ...this.#lists.flat().map((part) => tupleOf(part).length));
    this.keys = new Set(this.#objects.flatMap(keysOf));
    this.isOpen = this.#objects.flat().some((part) => fieldOf(part, undefined));
    this.isUnion = this.#objects.length > 1;
  }

  takes(type: Type): boolean {
    return (this.types & type) !== 0;
  }

  /** It names this type, and does not just take anything. */
  asksFor(type: Type): boolean {
    return this.types !== (Type.Any as number) && this.takes(type);
  }

  requires(key: string): boolean {
    return this.#required.every((keys) => keys.includes(key));
  }

  field(key: string): Shape {
    const known = this.#fields.get(key);
    if (known) return known;
    if (!this.keys.has(key)) return (this.#otherFields ??= this.#fieldIn(this.#objects, undefined));
    const declaring = this.#objects.filter((each) => keysOf(each).includes(key));
    return this.#fields.set(key, this.#fieldIn(declaring, key)).get(key)!;
  }

  item(index: number): Shape {
    const place = index < this.#tupleLength ? index : this.#tupleLength;
    return this.#items[place] ?? this.#addItem(place);
  }

  /** Whether a value has a type, and a place in an enum, that will do. It does not look inside. */
  admits(value: unknown): boolean {
    return (this.freeTypes & typeOf(value)) !== 0 || this.#members.has(value);
  }

  /** Whether an object has the required keys, and in a union the types and enums, of one and the same kind. */
  isComplete(object: Record<string, unknown>): boolean {
    if (this.isUnion)
      return this.#eachKind.some((kind) => kind.isComplete(object) && kind.#admitsFields(object));
    for (const key of this.#required[0] ?? []) if (!Object.hasOwn(object, key)) return false;
    return true;
  }

  /** In a union, the one kind of object that has this among the members of its field's enum, if only one can have it. */
  given(key: string, value: unknown): Shape {
    if (!this.field(key).#members.has(value)) return this;
    const kinds = this.#eachKind.filter((kind) => kind.field(key).admits(value));
    return kinds.length === 1 ? kinds[0]! : this;
  }

  fits(value: unknown): boolean {
    if (!this.admits(value)) return false;
    if (Array.isArray(value)) return value.every((item, index) => this.item(index).fits(item));
    if (!isRecord(value)) return true;
    return this.isComplete(value) && Object.keys(value).every((key) => this.field(key).fits(value[key]));
  }

  get #eachKind(): Shape[] {
    return (this.#kinds ??= this.#objects.map((alternative) => new Shape([alternative], this.#shapes)));
  }

  #admitsFields(object: Record<string, unknown>): boolean {
    for (const key of this.keys)
      if (Object.hasOwn(object, key) && !this.field(key).admits(object[key])) return false;
    return true;
  }

  #fieldIn(alternatives: Alternative[], key: string | undefined): Shape {
    return this.#shapes.of(alternatives.map((parts) => parts.map((part) => fieldOf(part, key))));
  }

  #addItem(place: number): Shape {
    return (this.#items[place] = this.#shapes.of(
      this.#lists.map((parts) => parts.map((part) => itemOf(part, place))),
    ));
  }
}

const SHAPES = /* @__PURE__ */ new WeakMap<JsonSchema, Shape>();

export function shapeOf(schema: JsonSchema): Shape {
  if (!SHAPES.has(schema)) SHAPES.set(schema, new Shapes(schema).of([[schema]]));
  return SHAPES.get(schema)!;
}

export const ANY_SHAPE = /* @__PURE__ */ shapeOf({});
/** Nothing fits it, at any depth. */
export const NO_SHAPE = /* @__PURE__ */ shapeOf({ anyOf: [] });
