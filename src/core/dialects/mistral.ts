import type { Dialect } from '../../protocol/step.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import { type Family, NAME } from './engine/family.js';
import { BEFORE_NAMED_OBJECT, readCallObjects, readNamedCall } from './engine/json-calls.js';
import { regex } from './engine/pattern.js';
import { directly } from './engine/read-requests.js';
import { PLAIN_JSON } from './json.js';

// [TOOL_CALLS]f[ARGS]{"a": "x"}, or in older models [TOOL_CALLS][{"name": "f", "arguments": {"a": "x"}}]

export const MISTRAL: Family = {
  name: 'mistral',
  openers: [
    { marker: /\[TOOL_CALLS\]\s*(?=\[?\s*\{)/, read: (calls) => readCallObjects(calls) },
    {
      marker: regex`\[TOOL_CALLS\]\s*(${NAME})(?:\[CALL_ID\][\w-]*)?(?:\[ARGS\]|\s*(?=\{))`,
      *read(calls, [, name]) {
        yield* readNamedCall(calls, name!);
        // No closer ends the call, so one in the older form can follow it directly.
        if (yield* directly(BEFORE_NAMED_OBJECT)) yield* readCallObjects(calls);
      },
    },
  ],
  markers: /\[(?:TOOL_CALLS|ARGS|CALL_ID)\]/,
  separator: /\[TOOL_CALLS\]/,
  closers: /\[\/TOOL_CALLS\]/,
  reasoning: [/\[THINK\]/, /\[\/THINK\]/],
  hasPlainReasoningTags: true,
  writeCalls: (calls) => calls.map(({ name, json }) => `[TOOL_CALLS]${name}[ARGS]${json}`).join(''),
};

/** Mistral's models, old and new. */
export function mistral(options?: DialectOptions): Dialect {
  return dialectOf([MISTRAL, PLAIN_JSON], options);
}
