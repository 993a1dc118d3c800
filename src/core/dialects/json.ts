import type { Dialect } from '../../protocol/step.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import type { Family } from './engine/family.js';
import { unmarkedJson, writeCallObject } from './engine/json-calls.js';

// {"name": "f", "arguments": {"a": "x"}}, alone, in an array or in a fence

export const PLAIN_JSON: Family = {
  name: 'json',
  openers: [],
  unmarked: unmarkedJson,
  closers: /<\/tool_call>/,
  writeCalls: (calls) => calls.map((call) => writeCallObject(call)).join('\n'),
};

/** xLAM, and any model that is asked to write its calls as JSON. */
export function json(options?: DialectOptions): Dialect {
  return dialectOf([PLAIN_JSON], options);
}
