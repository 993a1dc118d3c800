import { stringifyExact, WrittenNumber } from '../json/exact.js';
import { isRecord } from '../json/values.js';
import type { Dialect } from '../../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import type { Family, PastCall } from './engine/family.js';
import { regex } from './engine/pattern.js';
import { optional, type Reading, required, value } from './engine/wants.js';

// [f(a="x"), g(n=1)], bare or in a wrapper

const CALL = /([\w.\u0080-\uffff-]+)\(/;
const NEXT_CALL = regex`,?\s*${CALL}`;

/** In a wrapper, each call is complete at its parenthesis. A bare list is known for one only at its bracket. */
function* readList(calls: Calls, isWrapped: boolean): Reading {
  const hasBracket = yield* optional(/\[/);
  for (let name = (yield* required(CALL))[1]; name; name = (yield* optional(NEXT_CALL))?.[1]) {
    calls.begin(name.length + 1);
    calls.open(name);
    yield* value(calls, { isCall: true });
    if (isWrapped) calls.ready();
  }
  if (hasBracket) yield* (isWrapped ? optional : required)(/,?\s*\]/);
  calls.ready();
}

function toPython(field: unknown): string {
  if (Array.isArray(field)) return `[${field.map(toPython).join(', ')}]`;
  if (field === null || typeof field === 'boolean') return field === null ? 'None' : field ? 'True' : 'False';
  if (!isRecord(field) || field instanceof WrittenNumber) return stringifyExact(field);
  return `{${Object.entries(field)
    .map(([key, inner]) => `${JSON.stringify(key)}: ${toPython(inner)}`)
    .join(', ')}}`;
}

function writeCall({ name, args }: PastCall): string {
  return `${name}(${Object.entries(args)
    .map(([key, field]) => `${key}=${toPython(field)}`)
    .join(', ')})`;
}

export const PYTHONIC: Family = {
  name: 'pythonic',
  openers: [
    {
      marker: /(?:<\|(?:python|tool_call)_start\|>){1,2}\s*(?=[^\s<])/,
      read: (calls) => readList(calls, true),
    },
    { marker: regex`<function_calls>\s*(?=\[?${CALL})`, read: (calls) => readList(calls, true) },
  ],
  unmarked: (name) => [
    {
      marker: regex`(?=\[\s*${name}\(\s*(?:\)\s*[,\]]|[\w\u0080-\uffff]+\s*=[^=]))`,
      isUnmarked: true,
      read: (calls) => readList(calls, false),
    },
  ],
  markers: /<\|(?:python|tool_call)_start\|>|<function_calls>/,
  closers: /<\|(?:python|tool_call)_end\|>|<\/function_calls>/,
  writeCalls: (calls) => `[${calls.map(writeCall).join(', ')}]`,
};

/** Llama 3.2 and 4, LFM2, OLMo 3. */
export function pythonic(options?: DialectOptions): Dialect {
  return dialectOf([PYTHONIC], options);
}
