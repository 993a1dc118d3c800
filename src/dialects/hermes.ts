import type { Dialect } from '../protocol/step.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import type { Family } from './engine/family.js';
import { readCallObjects, writeCallObject } from './engine/json-calls.js';

// <tool_call>{"name": "f", "arguments": {"a": "x"}}</tool_call>

export const HERMES: Family = {
  name: 'hermes',
  openers: [{ marker: /<tool_call>\s*(?=\[?\s*\{)/, read: (calls) => readCallObjects(calls) }],
  closers: /<\/tool_call>/,
  writeCalls: (calls) =>
    calls.map((call) => `<tool_call>\n${writeCallObject(call)}\n</tool_call>`).join('\n'),
};

/** Qwen2.5, Qwen3, QwQ, Hermes 2 and 3, Granite 4. */
export function hermes(options?: DialectOptions): Dialect {
  return dialectOf([HERMES], options);
}
