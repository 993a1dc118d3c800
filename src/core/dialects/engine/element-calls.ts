import { escapeJson } from '../../json/escapes.js';
import { type JsonSchema, propertiesOf, typesOf, variantsOf } from '../../json/schema.js';
import type { Calls } from './calls.js';
import { regex } from './pattern.js';
import { asTyped, RawArguments } from './raw-values.js';
import { Collector, directly, MALFORMED, type Reading, required, type Writer } from './read-requests.js';

const MAX_DEPTH = 64;
/** What an element with no content means where it cannot be a string. */
const EMPTY_VALUES = Object.entries({ array: '[]', object: '{}', null: 'null' });

/** The text of a value, as it arrives. */
export interface TextWriter extends Writer {
  /** Takes back the line break that was written last, if any. */
  takeLineBreak(): string;
}

/** How a family writes arguments as elements, each named after its key. */
export interface Elements {
  /** An opening or a closing tag. Its groups are the slash, if any, and the name. */
  tag: RegExp;
  /** What begins a tag, up to its name or slash. */
  tagStart: RegExp;
  /** Its tags cannot be text, so an element may hold others though no schema says so. */
  hasOwnTags?: boolean;
  /** Reads the text of the element `key`, and its closer. `parent` is the name of the element around it. */
  readText(writer: TextWriter, key: string, parent: string): Reading;
}

/** The text of a value inside a list or an object, which is typed once it is whole. */
class NestedText extends Collector implements TextWriter {
  #lineBreak = '';

  override write(piece: string): void {
    const text = this.#lineBreak + piece;
    this.#lineBreak = /\r?\n$|\r$/.exec(text.slice(-2))?.[0] ?? '';
    this.append(text.slice(0, text.length - this.#lineBreak.length));
  }

  takeLineBreak(): string {
    const lineBreak = this.#lineBreak === '\r' ? '' : this.#lineBreak;
    if (lineBreak) this.#lineBreak = '';
    return lineBreak;
  }

  toJson(types: string[]): string {
    const text = this.text + this.#lineBreak;
    return asTyped(text.trim(), types) ?? `"${escapeJson(text)}"`;
  }
}

/** Reads one call whose arguments are elements. The schema gives each its type, at any depth. */
export class ElementCall {
  readonly #calls: Calls;
  readonly #elements: Elements;
  readonly #name: string;
  readonly #root: JsonSchema;
  readonly #beforeChild: RegExp;
  readonly #closer: RegExp;

  constructor(calls: Calls, elements: Elements, name: string) {
    this.#calls = calls;
    this.#elements = elements;
    this.#name = name;
    this.#root = calls.toolNamed(name)?.function.parameters ?? {};
    this.#beforeChild = regex`(?=\s*${elements.tagStart}[^/])`;
    this.#closer = regex`(?=\s*${elements.tagStart}\/([^<>]+)>)`;
  }

  /** Reads from after the call's opener, to the closer of the element `outer`. */
  *read(outer: string): Reading {
    const args = new RawArguments(this.#calls, this.#name);
    const properties = propertiesOf(variantsOf(this.#root, this.#root), this.#root);
    for (let key; (key = yield* this.#nextChild(outer)) !== undefined;) {
      if (args.repeats(key)) throw MALFORMED;
      const variants = properties.get(key) ?? [];
      const start = yield* this.#startOf(key, variants);
      if (start === 'text') {
        args.open(key);
        yield* this.#elements.readText(args, key, outer);
        args.close();
      } else {
        args.writeKey(key);
        yield* this.#readNested(key, variants, start, 1);
      }
    }
    args.end();
    this.#calls.ready();
  }

  /** The name of the next element, or undefined at the closer of `parent`. */
  *#nextChild(parent: string): Reading<string | undefined> {
    const [, slash, name] = yield* required(this.#elements.tag);
    if (slash && name !== parent) throw MALFORMED;
    return slash ? undefined : name;
  }

  /** What the element that has just opened holds. */
  *#startOf(key: string, variants: JsonSchema[]): Reading<'text' | 'children' | 'nothing'> {
    const types = typesOf(variants);
    const isStructured = !types.includes('string') && EMPTY_VALUES.some(([type]) => types.includes(type));
    if (isStructured && (yield* directly(this.#closer))?.[1] === key) return 'nothing';
    const mayNest = isStructured || this.#elements.hasOwnTags;
    return mayNest && (yield* directly(this.#beforeChild)) ? 'children' : 'text';
  }

  *#readNested(key: string, variants: JsonSchema[], start: 'children' | 'nothing', depth: number): Reading {
    const calls = this.#calls;
    const types = typesOf(variants);
    const first = yield* this.#nextChild(key);
    if (start === 'nothing') return calls.write(EMPTY_VALUES.find(([type]) => types.includes(type))![1]);
    if (depth > MAX_DEPTH) throw MALFORMED;
    const isList =
      types.includes('array') === types.includes('object') ? first === 'item' : types.includes('array');
    const properties = propertiesOf(variants, this.#root);
    const given = new Set<string>();
    for (let child = first, index = 0; child !== undefined; child = yield* this.#nextChild(key), index++) {
      if (isList ? child !== first : given.has(child)) throw MALFORMED;
      given.add(child);
      calls.write(index ? ',' : isList ? '[' : '{');
      if (!isList) calls.write(`"${escapeJson(child)}":`);
      const inner = isList
        ? this.#itemOf(variants, index)
        : (properties.get(child) ?? this.#otherPropertyOf(variants));
      const innerStart = yield* this.#startOf(child, inner);
      if (innerStart === 'text') {
        const text = new NestedText();
        yield* this.#elements.readText(text, child, key);
        calls.write(text.toJson(typesOf(inner)));
      } else yield* this.#readNested(child, inner, innerStart, depth + 1);
    }
    calls.write(isList ? ']' : '}');
  }

  #itemOf(variants: JsonSchema[], index: number): JsonSchema[] {
    return variants.flatMap(({ items, prefixItems = items }) =>
      variantsOf((Array.isArray(prefixItems) && prefixItems[index]) || items, this.#root),
    );
  }

  #otherPropertyOf(variants: JsonSchema[]): JsonSchema[] {
    return variants.flatMap(({ additionalProperties }) => variantsOf(additionalProperties, this.#root));
  }
}
