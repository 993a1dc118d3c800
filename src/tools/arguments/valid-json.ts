import { Char, isSpace } from '../../common/chars.js';
import { MAX_DEPTH } from '../../core/json/handler.js';
import type { Shape } from '../../core/json/shape.js';
import { parseJson } from '../../core/json/values.js';

/** At least the number of keys in valid JSON: the colons that follow an unescaped quote. */
function countKeyEnds(json: string): number {
  let count = 0;
  for (let colon = json.indexOf(':'); colon >= 0; colon = json.indexOf(':', colon + 1)) {
    let quote = colon - 1;
    while (isSpace(json.charCodeAt(quote))) quote--;
    if (json.charCodeAt(quote) !== Char.Quote) continue;
    let start = quote;
    while (json.charCodeAt(start - 1) === Char.Backslash) start--;
    if ((quote - start) % 2 === 0) count++;
  }
  return count;
}

/** The number of keys in a value, or NaN if it does not fit, is too deep, or has a number that may have been rounded. */
function countKeys(value: unknown, shape: Shape, depth: number): number {
  if (!shape.admits(value)) return NaN;
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? 0 : NaN;
  if (typeof value !== 'object' || value === null) return 0;
  if (depth === MAX_DEPTH) return NaN;
  let count = 0;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++)
      count += countKeys(value[index], shape.item(index), depth + 1);
    return count;
  }
  const object = value as Record<string, unknown>;
  for (const key in object) count += 1 + countKeys(object[key], shape.field(key), depth + 1);
  return shape.isComplete(object) ? count : NaN;
}

/** The value of an input that is sure to need no repair, at the speed of `JSON.parse`. Undefined for any other. */
export function parseIfValid(input: string, shape: Shape): unknown {
  const value = parseJson(input);
  return value !== undefined && countKeys(value, shape, 0) === countKeyEnds(input) ? value : undefined;
}
