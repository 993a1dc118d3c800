import type { Dialect } from '../../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import type { Family } from './engine/family.js';
import { readNamedCall } from './engine/json-calls.js';
import { optional, type Reading, required } from './engine/read-requests.js';

// <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>f<｜tool▁sep｜>{"a": "x"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>

function* readCall(calls: Calls): Reading {
  const [, name = ''] = yield* required(/([^<>{\n]+)<[｜|]tool▁sep[｜|]>/);
  if (yield* optional(/(?=\{)/)) return yield* readNamedCall(calls, name.trim());
  // Before V3.1, the word "function" comes first, and the name and a fence after it.
  yield* readNamedCall(calls, (yield* required(/([^<>{`\n]+)\s*```(?:json)?\s*(?=\{)/))[1]!.trim());
  yield* optional(/```/);
}

export const DEEPSEEK: Family = {
  name: 'deepseek',
  openers: [{ marker: /(?:<[｜|]tool▁calls▁begin[｜|]>\s*)?<[｜|]tool▁call▁begin[｜|]>/, read: readCall }],
  markers: /<[｜|]tool▁(?:calls?▁begin|sep)[｜|]>/,
  closers: /<[｜|]tool▁calls?▁end[｜|]>/,
  noise: /<[｜|]tool▁calls▁end[｜|]>/,
  writeCalls: (calls) =>
    `<｜tool▁calls▁begin｜>${calls.map(({ name, json }) => `<｜tool▁call▁begin｜>${name}<｜tool▁sep｜>${json}<｜tool▁call▁end｜>`).join('')}<｜tool▁calls▁end｜>`,
};

/** DeepSeek V3, V3.1 and R1, and Cogito. */
export function deepseek(options?: DialectOptions): Dialect {
  return dialectOf([DEEPSEEK], options);
}
