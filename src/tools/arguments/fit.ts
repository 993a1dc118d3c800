import { invalidInput } from '../../common/errors.js';
import { parseExact, WrittenNumber } from '../../core/json/exact.js';
import { type JsonSchema, jsonTypeOf, propertiesOf, typesOf, variantsOf } from '../../core/json/schema.js';
import { isRecord } from '../../core/json/values.js';

const MAX_DEPTH = 256;

/** The value as one of the types, if it is only that in another spelling. */
function coerce(value: unknown, types: string[]): unknown {
  if (Array.isArray(value)) return value.length === 1 ? value[0] : undefined;
  if (typeof value === 'number' || typeof value === 'boolean')
    return types.includes('string') ? String(value) : undefined;
  if (typeof value !== 'string') return undefined;
  const text = value.trim();
  const parsed = /^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : parseExact(text);
  const type = parsed instanceof WrittenNumber ? 'number' : jsonTypeOf(parsed);
  return type !== 'null' && types.includes(type) ? parsed : undefined;
}

/** Brings a parsed value into the shape that a JSON Schema asks for, changing spelling and never content. */
export class Fitter {
  /** Something was respelt. */
  hasChanged = false;
  readonly #root: JsonSchema;
  readonly #coerces: boolean;

  /** Without `coerces`, it only settles numbers that a double would not keep as they were written. */
  constructor(root: JsonSchema, coerces: boolean) {
    this.#root = root;
    this.#coerces = coerces;
  }

  fit(value: unknown, variants = variantsOf(this.#root, this.#root), depth = 0): unknown {
    if (depth > MAX_DEPTH) throw invalidInput('The input is nested too deeply');
    const types = typesOf(variants);
    if (value instanceof WrittenNumber) return this.#fitNumber(value, types);
    const coerced =
      this.#coerces && types.length && !types.includes(jsonTypeOf(value)) ? coerce(value, types) : undefined;
    if (coerced !== undefined) {
      this.hasChanged = true;
      return this.fit(coerced, variants, depth + 1);
    }
    if (Array.isArray(value)) return this.#fitItems(value, variants, depth + 1);
    return isRecord(value) ? this.#fitFields(value, variants, depth + 1) : value;
  }

  #fitNumber({ text, value }: WrittenNumber, types: string[]): unknown {
    const takesText = types.includes('string');
    if (value !== undefined && (types.includes('number') || !takesText || !this.#coerces)) return value;
    if (types.length && !takesText)
      throw invalidInput(`The number ${text.slice(0, 40)} is too large to be taken exactly`);
    this.hasChanged = true;
    return text;
  }

  #fitItems(items: unknown[], variants: JsonSchema[], depth: number): unknown[] {
    const variantsAt = (index: number): JsonSchema[] =>
      variants.flatMap(({ items: any, prefixItems }) =>
        variantsOf((prefixItems as unknown[] | undefined)?.[index] ?? any, this.#root),
      );
    const shared = variants.some(({ prefixItems }) => prefixItems) ? undefined : variantsAt(0);
    return items.map((item, index) => this.fit(item, shared ?? variantsAt(index), depth));
  }

  #fitFields(
    fields: Record<string, unknown>,
    variants: JsonSchema[],
    depth: number,
  ): Record<string, unknown> {
    const declared = propertiesOf(variants, this.#root);
    const others = variants.flatMap(({ additionalProperties }) =>
      variantsOf(additionalProperties, this.#root),
    );
    const entries = Object.entries(fields).flatMap(([key, field]): [string, unknown][] => {
      const own = declared.get(key) ?? others;
      const types = this.#coerces && field === null ? typesOf(own) : [];
      const isLeftOut = types.length > 0 && !types.includes('null');
      this.hasChanged ||= isLeftOut;
      return isLeftOut ? [] : [[key, this.fit(field, own, depth)]];
    });
    return Object.fromEntries(entries);
  }
}
