import type { Dialect } from '../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import type { Family, PastCall } from './engine/family.js';
import { regex } from './engine/pattern.js';
import { rawValue } from './engine/prompt.js';
import { RawArguments } from './engine/raw-values.js';
import { type Reading, required } from './engine/wants.js';

// <function_calls><invoke name="f"><parameter name="a">x</parameter></invoke></function_calls>

/** What may come before a tag's name: a namespace, or DSML's bars. */
const PREFIX = /(?:[a-z]{1,12}:|[｜|]{1,2}DSML[｜|]{1,2})?/;
const WRAPPER = regex`${PREFIX}(?:function_calls|tool_calls?)>`;
const CALL = regex`<${PREFIX}invoke name=["']([^"'<>\n]+)["']\s*>`;
const PARAMETER = regex`<${PREFIX}parameter name=["']([^"'<>\n]+)["'](?: string=["'](true|false)["'])?\s*>`;
/** `</invoke>` is sometimes left out. */
const CALL_END = regex`<\/${PREFIX}invoke>|(?=<\/${WRAPPER}|<${PREFIX}invoke )`;
const PARAMETER_OR_END = regex`${PARAMETER}|${CALL_END}`;
const VALUE_END = regex`<\/${PREFIX}parameter>\s*(?=<${PREFIX}parameter |${CALL_END})`;

function* readCall(calls: Calls, [, name = '']: RegExpExecArray): Reading {
  const args = new RawArguments(calls, name.trim());
  for (;;) {
    const [, key, isString] = yield* required(PARAMETER_OR_END);
    if (!key) return args.ready();
    yield* args.read(key, VALUE_END, isString ? isString === 'true' : undefined);
  }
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
    { marker: regex`<${WRAPPER}\s*${CALL}`, read: readCall },
    { marker: regex`${CALL}(?=\s*<)`, read: readCall },
  ],
  closers: regex`<\/${WRAPPER}`,
  writeCalls: (calls) => `<function_calls>\n${calls.map(writeCall).join('')}</function_calls>`,
  resultTag: 'result',
};

/** MiniMax M2, DeepSeek V3.2 and V4 (DSML), and prompts in the style of Anthropic. */
export function invoke(options?: DialectOptions): Dialect {
  return dialectOf([INVOKE], options);
}
