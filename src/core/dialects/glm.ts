import type { Dialect } from '../../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import { type Family, NAME, type PastCall } from './engine/family.js';
import { regex } from './engine/pattern.js';
import { rawValue } from './engine/prompt.js';
import { TaggedCalls } from './engine/tagged-calls.js';
import { directly, MALFORMED, optional, type Reading } from './engine/read-requests.js';
import { CALL_START, HERMES, spelt } from './hermes.js';
import { PLAIN_JSON } from './json.js';

// <tool_call>f<arg_key>a</arg_key><arg_value>x</arg_value></tool_call>

const KEY = spelt(/arg_key/);
const KEY_END = regex`<\/${KEY}>`;
const VALUE_START = regex`<${spelt(/arg_value/)}>`;
const CALL_END = regex`<\/${spelt(/tool_call/)}>`;
const SEPARATOR = regex`\s*<${spelt(/tool_sep/)}>`;

const TAGGED = new TaggedCalls({
  key: regex`(?:<${KEY}>){1,2}((?:[^<]|<[^/a-z])+)${KEY_END}`,
  valueEnd: regex`<\/${spelt(/arg_value/)}>`,
  callStart: regex`<${spelt(/tool_call/)}>`,
  callEnd: CALL_END,
  afterCall: regex`(?=\s*<(?:\/?${spelt(/tool_calls?/)}>|\|))`,
  misplaced: regex`${KEY_END}|${VALUE_START}|<arg_value(?=[^>:])`,
  isInline: true,
  mayRepeatKeys: true,
  *beforeValue({ lacksCloser }) {
    yield* directly(KEY_END);
    if (yield* optional(VALUE_START)) yield* directly(VALUE_START);
    else if (lacksCloser) throw MALFORMED;
  },
});

/** With `<arg_key>` left out, the key follows the name on the next line, or is stuck to it. */
function* readGlued(calls: Calls, [, word = '', key]: RegExpExecArray): Reading {
  const names = calls.tools
    .map((tool) => tool.function.name)
    .filter((name) => word.startsWith(name) && word !== name);
  if (!key && names.length !== 1) throw MALFORMED;
  yield* TAGGED.read(calls, key ? word : names[0]!, key ?? word.slice(names[0]!.length));
}

function writeCall({ name, args }: PastCall): string {
  const pairs = Object.entries(args).map(
    ([key, field]) => `<arg_key>${key}</arg_key>\n<arg_value>${rawValue(field)}</arg_value>\n`,
  );
  return `<tool_call>${name}\n${pairs.join('')}</tool_call>`;
}

export const GLM: Family = {
  name: 'glm',
  openers: [
    {
      marker: regex`${CALL_START}(${NAME})(?:${SEPARATOR}|(?=\s*(?:<${KEY}>|\{)))`,
      read: (calls, [, name]) => TAGGED.read(calls, name!),
    },
    // No space may lead here, or "<tool_call> and </tool_call>" would be a call.
    {
      marker: regex`<${spelt(/tool_call/)}>\n?(${NAME})(?=\s*${CALL_END})`,
      read: (calls, [, name]) => TAGGED.read(calls, name!),
    },
    { marker: regex`<tool_call>(${NAME})(?:\n(${NAME}))?<\/arg_key>`, read: readGlued },
  ],
  parts: regex`<\/?${spelt(/arg_key|arg_value|tool_sep/)}>`,
  closers: HERMES.closers,
  writeCalls: (calls) => calls.map(writeCall).join('\n'),
};

/** GLM-4.5 and later, Hunyuan 3, LongCat. */
export function glm(options?: DialectOptions): Dialect {
  return dialectOf([GLM, HERMES, PLAIN_JSON], options);
}
