import type { Dialect } from '../../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import type { Family, PastCall } from './engine/family.js';
import { regex } from './engine/pattern.js';
import { rawValue } from './engine/prompt.js';
import { TaggedCalls } from './engine/tagged-calls.js';
import type { Reading } from './engine/read-requests.js';

// <function_calls><invoke name="f"><parameter name="a">x</parameter></invoke></function_calls>

/** From V4.1, a space follows the bars. */
const DSML = /[｜|]{1,2}DSML[｜|]{1,2} ?/;
/** What may come before a tag's name. */
const PREFIX = regex`(?:[a-z]{1,12}:|${DSML})?`;
const WRAPPER = regex`(?:${PREFIX}(?:function_calls|tool_?calls?)|${DSML}calls)>`;
/** Step 3 wraps its calls in special tokens. */
const STEP_START =
  /(?:<[｜|]tool_calls_begin[｜|]>\s*)?<[｜|]tool_call_begin[｜|]>(?:function<[｜|]tool_sep[｜|]>)?/;
const CALL = regex`<${PREFIX}invoke name=["']([^"'<>\n]+)["']\s*>`;
export const INVOKE_CALL = regex`(?:(?:<${WRAPPER}|${STEP_START})\s*)?${CALL}`;
export const WRAPPER_END = regex`<\/${WRAPPER}|<[｜|]tool_calls?_end[｜|]>`;
const CALL_END = regex`<\/${PREFIX}invoke>`;

const TAGGED = new TaggedCalls({
  key: regex`<${PREFIX}parameter name=["']([^"'<>\n]+)["'](?: string=["'](true|false)["'])?\s*>`,
  valueStart: regex`<${PREFIX}parameter(?:[= ][^<>]*[^<>/])?>`,
  valueEnd: regex`<\/${PREFIX}parameter>`,
  callStart: regex`<${PREFIX}invoke[ >]`,
  callEnd: CALL_END,
  otherEnd: regex`(?=${WRAPPER_END})`,
  nextCall: regex`(?=<${PREFIX}invoke )`,
});

export function readInvoke(calls: Calls, [, name = '']: RegExpExecArray): Reading {
  return TAGGED.read(calls, name.trim());
}

function writeCall({ name, args }: PastCall): string {
  const parameters = Object.entries(args).map(
    ([key, field]) => `<parameter name="${key}">${rawValue(field)}</parameter>\n`,
  );
  return `<invoke name="${name}">\n${parameters.join('')}</invoke>\n`;
}

export const INVOKE: Family = {
  name: 'invoke',
  openers: [
    { marker: regex`(?:<${WRAPPER}|${STEP_START})\s*${CALL}`, read: readInvoke },
    { marker: regex`${CALL}(?=\s*[<{])`, isInner: true, read: readInvoke },
  ],
  markers: regex`<${WRAPPER}|<${PREFIX}invoke[ >]|<｜tool_calls?_begin｜>`,
  parts: regex`<${PREFIX}parameter name=|<\/${PREFIX}parameter>|<\/?[｜|]{1,2}DSML[｜|]`,
  closers: regex`${WRAPPER_END}|${CALL_END}`,
  writeCalls: (calls) => `<function_calls>\n${calls.map(writeCall).join('')}</function_calls>`,
  resultTag: 'result',
};

/** MiniMax M2, DeepSeek V3.2 to V4.1 (DSML), Step 3, and prompts in the style of Anthropic. */
export function invoke(options?: DialectOptions): Dialect {
  return dialectOf([INVOKE], options);
}
