import type { Dialect } from '../../protocol/step.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import type { Family } from './engine/family.js';
import { readCallObjects, writeCallObject } from './engine/json-calls.js';
import { regex } from './engine/pattern.js';
import { optional } from './engine/read-requests.js';
import { PLAIN_JSON } from './json.js';

// <tool_call>{"name": "f", "arguments": {"a": "x"}}</tool_call>

/** A tag's name as LongCat and Hunyuan also spell it. */
export const spelt = (name: RegExp): RegExp => regex`(?:longcat_)?${name}(?::[a-z]{1,12})?`;
export const CALL_START = regex`(?:<${spelt(/tool_calls?/)}>\s*){1,3}`;

export const HERMES: Family = {
  name: 'hermes',
  openers: [
    {
      marker: regex`${CALL_START}(${/```(?:json)?\s*/})?(?=\[?\s*\{)`,
      *read(calls, [, isFenced]) {
        yield* readCallObjects(calls);
        if (isFenced) yield* optional(/```/);
      },
    },
  ],
  markers: regex`<${spelt(/tool_calls?/)}[> ]`,
  separator: regex`<${spelt(/tool_call/)}>`,
  closers: regex`<(?:\/|end_of_)${spelt(/tool_calls?/)}>`,
  writeCalls: (calls) =>
    calls.map((call) => `<tool_call>\n${writeCallObject(call)}\n</tool_call>`).join('\n'),
};

/** Qwen2.5, Qwen3, QwQ, Hermes 2 and 3, Granite 4. */
export function hermes(options?: DialectOptions): Dialect {
  return dialectOf([HERMES, PLAIN_JSON], options);
}
