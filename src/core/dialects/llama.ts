import type { Dialect } from '../../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import type { Family } from './engine/family.js';
import { readCallObjects, readNamedCall, unmarkedJson, writeCallObject } from './engine/json-calls.js';
import { optional, type Reading, required, value } from './engine/read-requests.js';

// <|python_tag|>{"name": "f", "parameters": {"a": "x"}}, or <function=f>{"a": "x"}</function>

/** A built-in tool is called as Python. Any other code after the tag is no call that a tool could take. */
function* readTagged(calls: Calls): Reading {
  if (yield* optional(/(?=\[?\s*\{)/)) return yield* readCallObjects(calls);
  calls.open((yield* required(/(\w+)\.call\(/))[1]!);
  yield* value(calls, { isCall: true });
  calls.ready();
}

export const LLAMA: Family = {
  name: 'llama',
  openers: [
    { marker: /<\|python_tag\|>/, read: readTagged },
    {
      marker: /<function=([^<>\n]+)>\s*(?=\{)/,
      read: (calls, [, name]) => readNamedCall(calls, name!.trim()),
    },
  ],
  unmarked: unmarkedJson,
  markers: /<function=/,
  closers: /<\/function>/,
  writeCalls: (calls) => calls.map((call) => writeCallObject(call, 'parameters')).join('; '),
};

/** Llama 3.1 to 3.3, and Functionary 3.1. */
export function llama(options?: DialectOptions): Dialect {
  return dialectOf([LLAMA], options);
}
