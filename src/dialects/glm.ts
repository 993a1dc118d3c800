import type { Dialect } from '../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import { type Family, NAME, type PastCall } from './engine/family.js';
import { regex } from './engine/pattern.js';
import { rawValue } from './engine/prompt.js';
import { RawArguments } from './engine/raw-values.js';
import {
  Collector,
  directly,
  headerUntil,
  MALFORMED,
  optional,
  type Reading,
  required,
  textUntil,
} from './engine/wants.js';

// <tool_call>f<arg_key>a</arg_key><arg_value>x</arg_value></tool_call>

/** A value can hold its own closing tag, so that counts only before another tag. */
const VALUE_CLOSER = /(?:<\/arg_value>){1,2}\s*(?=<arg_key>|<\/tool_call>)/;
const NEXT_PAIR = /(?=<arg_key>[^<>]+<\/arg_key>\s*<arg_value>)/;
const VALUE_END = regex`${VALUE_CLOSER}|${NEXT_PAIR}|(<\/tool_call>)`;
const CLOSER_OR_CALL = regex`(${VALUE_CLOSER})|(?=<tool_call>${NAME}\s*<arg_key>)`;

/** Gives the text after the call if the value ended that too, which it does if no closing tag of its own follows. */
function* readValue(args: RawArguments, key: string): Reading<string | undefined> {
  args.open(key);
  if (yield* optional(/<arg_value>/)) yield* directly(/<arg_value>/);
  const end = yield* textUntil(VALUE_END, args);
  if (!end) throw MALFORMED;
  const rest = new Collector();
  const endsCall = end[1] !== undefined && !(yield* textUntil(CLOSER_OR_CALL, rest))?.[1];
  if (end[1] && !endsCall) args.write(end[1] + rest.text);
  args.close();
  return endsCall ? rest.text : undefined;
}

function* readCall(calls: Calls, name: string, firstKey?: string): Reading {
  const args = new RawArguments(calls, name);
  let rest = firstKey === undefined ? undefined : yield* readValue(args, firstKey);
  while (rest === undefined && (yield* required(/(<arg_key>)|<\/tool_call>/))[1]) {
    const key = yield* headerUntil(/<\/arg_key>/);
    yield* directly(/<\/arg_key>/);
    rest = yield* readValue(args, key.replace('<arg_key>', ''));
  }
  args.ready();
  if (rest) calls.prose(rest);
}

/** With `<arg_key>` left out, the key follows the name on the next line, or is stuck to it. */
function* readGlued(calls: Calls, [, word = '', key]: RegExpExecArray): Reading {
  const names = calls.tools
    .map((tool) => tool.function.name)
    .filter((name) => word.startsWith(name) && word !== name);
  if (!key && names.length !== 1) throw MALFORMED;
  yield* readCall(calls, key ? word : names[0]!, key ?? word.slice(names[0]!.length));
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
      marker: regex`(?:<tool_call>){1,2}\s*(${NAME})(?=\s*<arg_key>)`,
      read: (calls, [, name]) => readCall(calls, name!),
    },
    // No space may lead here, or "<tool_call> and </tool_call>" would be a call.
    {
      marker: regex`<tool_call>\n?(${NAME})(?=\s*<\/tool_call>)`,
      read: (calls, [, name]) => readCall(calls, name!),
    },
    { marker: regex`<tool_call>(${NAME})(?:\n(${NAME}))?<\/arg_key>`, read: readGlued },
  ],
  closers: /<\/tool_call>/,
  writeCalls: (calls) => calls.map(writeCall).join('\n'),
};

/** GLM-4.5 and later. */
export function glm(options?: DialectOptions): Dialect {
  return dialectOf([GLM], options);
}
