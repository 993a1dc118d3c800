import { stringifyExact, WrittenNumber } from '../json/exact.js';
import { isRecord } from '../json/values.js';
import type { Dialect } from '../../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import type { Family, PastCall } from './engine/family.js';
import { regex } from './engine/pattern.js';
import {
  ANY_MARKER,
  attempt,
  directly,
  MALFORMED,
  optional,
  type Reading,
  required,
  skipBrackets,
  value,
} from './engine/read-requests.js';

// [f(a="x"), g(n=1)], bare or in a wrapper

const NAME = /[\w.\u0080-\uffff-]+/;
const CALL = regex`(${NAME})\(`;
const NEXT_CALL = regex`,?\s*${CALL}`;
const KEYWORD_ARGUMENTS = /\(\s*(?:\)\s*[,\]]|[\w\u0080-\uffff]+\s*=[^=])/;
/** After a call, it is more of that call, whether it is a keyword or a key. */
const KEYWORD_ARGUMENT = regex`(?=\s*,\s*["']?${NAME}["']?\s*[:=])`;
/** Where a broken call ends, if another follows it, whole or broken. */
const AFTER_BROKEN_CALL = regex`,\s*(?=${NAME}${KEYWORD_ARGUMENTS})|\)\s*,\s*(?=${NAME}(?:\(| +\w+=))`;
const END_OF_BROKEN_CALL = regex`${ANY_MARKER}|${AFTER_BROKEN_CALL}`;
/** A whole item with no parenthesis. Unless it is a tool's name, it shows that a bare list is only code. */
const PLAIN_ITEM = /(?=,\s*([^,[\]()]*)[,[\]])/;

/** Whether what is left of the list begins with a call that breaks before its arguments. */
function* findBrokenCall(calls: Calls): Reading<boolean> {
  if (yield* directly(KEYWORD_ARGUMENT)) return false;
  const item = calls.context.isUnmarked ? (yield* optional(PLAIN_ITEM))?.[1] : undefined;
  if (item !== undefined && !calls.tools.some((tool) => item.startsWith(tool.function.name))) return false;
  return Boolean(yield* optional(/,\s*(?=[^\s\]<])/));
}

function* readCalls(calls: Calls): Reading {
  for (let name = (yield* required(CALL))[1]; name; name = (yield* optional(NEXT_CALL))?.[1]) {
    calls.ready();
    calls.begin(name.length + 1);
    calls.open(name);
    yield* value(calls, { isCall: true });
    if (!calls.context.isUnmarked) calls.ready();
  }
  if (!(yield* findBrokenCall(calls))) return;
  calls.ready();
  calls.begin();
  throw MALFORMED;
}

/** In a wrapper, each call is complete at its parenthesis. A bare one could be code until the next call or the list's end. */
function* readList(calls: Calls): Reading {
  const { isUnmarked } = calls.context;
  const hasBracket = yield* optional(/\[/);
  while (!(yield* attempt(readCalls(calls)))) {
    calls.giveUp();
    // Prose after a bare list must still be read, since it makes the earlier calls doubtful.
    if ((yield* skipBrackets('[]', 1, END_OF_BROKEN_CALL)) && isUnmarked) return;
    if (calls.isRunaway || !(yield* directly(AFTER_BROKEN_CALL))) throw MALFORMED;
    calls.begin();
  }
  if (hasBracket) yield* (isUnmarked ? required : optional)(/,?\s*\]/);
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
      read: readList,
    },
    { marker: regex`<function_calls>\s*(?=\[?${CALL})`, read: readList },
  ],
  unmarked: (name) => [
    {
      marker: regex`(?=\[\s*${name}${KEYWORD_ARGUMENTS})`,
      isUnmarked: true,
      read: readList,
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
