import { stringifyExact } from '../../../core/json/exact.js';
import { malformed } from '../errors.js';

export interface PartialArg {
  jsonPath?: string;
  stringValue?: string;
  numberValue?: unknown;
  boolValue?: boolean;
  willContinue?: boolean;
}

type Key = string | number;

const SEGMENT = /\.([^.[]+)|\[(\d+)\]|\[(['"])((?:\\.|[^\\])*?)\3\]/gy;

function keysOf(path: string): Key[] {
  const segments = [...path.slice(1).matchAll(SEGMENT)];
  const isWhole =
    path.startsWith('$') && segments.length > 0 && segments.map(([text]) => text).join('') === path.slice(1);
  if (!isWhole) throw malformed('A streamed argument has a path that cannot be read');
  return segments.map(
    ([, name, index, , quoted]) => name ?? quoted?.replace(/\\(.)/g, '$1') ?? Number(index),
  );
}

/** Turns Gemini's values by JSON path, which come in document order, into JSON text that can stream. */
export class PartialArgs {
  /** The open objects and arrays, outermost first, each with the keys that it has had. */
  readonly #open: Set<Key>[] = [];
  #keys: Key[] = [];
  /** The path of the string that is still open. */
  #stringPath: string | undefined;

  /** The next part of the JSON. */
  add({ jsonPath = '', stringValue, numberValue, boolValue }: PartialArg): string {
    const piece = JSON.stringify(stringValue ?? '').slice(1, -1);
    if (jsonPath === this.#stringPath) return piece;
    const lead = this.#moveTo(keysOf(jsonPath));
    if (stringValue === undefined) return lead + stringifyExact(numberValue ?? boolValue ?? null);
    this.#stringPath = jsonPath;
    return `${lead}"${piece}`;
  }

  /** The rest of the JSON. */
  end(): string {
    return this.#open.length ? this.#closeTo(0) : '{}';
  }

  #moveTo(keys: Key[]): string {
    let shared = 0;
    while (shared < keys.length - 1 && shared < this.#keys.length - 1 && keys[shared] === this.#keys[shared])
      shared++;
    let json = this.#closeTo(shared + 1);
    for (let depth = shared; depth < keys.length; depth++) {
      const key = keys[depth]!;
      const isIndex = typeof key === 'number';
      if (depth === this.#open.length) this.#open.push(new Set());
      const seen = this.#open[depth]!;
      if (seen.has(key) || (isIndex && key !== seen.size))
        throw malformed('Streamed arguments came out of order');
      json += `${seen.size ? ',' : isIndex ? '[' : '{'}${isIndex ? '' : `${JSON.stringify(key)}:`}`;
      seen.add(key);
    }
    this.#keys = keys;
    return json;
  }

  #closeTo(depth: number): string {
    let json = this.#stringPath === undefined ? '' : '"';
    this.#stringPath = undefined;
    for (; this.#open.length > depth; this.#open.pop())
      json += typeof this.#keys[this.#open.length - 1] === 'number' ? ']' : '}';
    return json;
  }
}
