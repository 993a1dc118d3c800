import type { Dialect } from '../../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import type { Family, PastCall } from './engine/family.js';
import { regex } from './engine/pattern.js';
import { rawValue } from './engine/prompt.js';
import { TaggedCalls, type Tags } from './engine/tagged-calls.js';
import { directly, optional, type Reading } from './engine/read-requests.js';
import { HERMES } from './hermes.js';
import { PLAIN_JSON } from './json.js';

// <tool_call><function=f><parameter=a>x</parameter></function></tool_call>

const FUNCTION = /<function=([^<>\n]+)>/;
const TAGS: Tags = {
  key: /<parameter=([^<>\n]+)>/,
  valueStart: /<parameter(?: [^<>]*[^<>/])?>/,
  valueEnd: /<\/parameter>/,
  callStart: /<function(?:[= ][^<>\n]*[^<>\n/])?>/,
  callEnd: /<\/function>/,
  otherEnd: /(?=<\/(?:seed:)?tool_call>)/,
  afterCall: /(?=\s*<(?:\/?(?:seed:)?tool_call>|function=|\|))/,
};
const PADDED = new TaggedCalls({ ...TAGS, isPadded: true, beforeValue: () => directly(/\r?\n/) });
const UNPADDED = new TaggedCalls(TAGS);

function* readFunctions(calls: Calls, first: string, tagged: TaggedCalls): Reading {
  yield* tagged.read(calls, first.trim());
  for (let next; (next = yield* optional(FUNCTION));) {
    calls.begin(next[0].length);
    yield* tagged.read(calls, next[1]!.trim());
  }
}

function writeCall({ name, args }: PastCall): string {
  const parameters = Object.entries(args).map(
    ([key, field]) => `<parameter=${key}>\n${rawValue(field)}\n</parameter>\n`,
  );
  return `<tool_call>\n<function=${name}>\n${parameters.join('')}</function>\n</tool_call>`;
}

export const QWEN_XML: Family = {
  name: 'qwen-xml',
  openers: [
    // Seed-OSS does not pad its values.
    {
      marker: regex`(?:<(seed:)?tool_call>\s*){1,2}${FUNCTION}`,
      read: (calls, [, seed, name]) => readFunctions(calls, name!, seed ? UNPADDED : PADDED),
    },
    {
      marker: regex`${FUNCTION}(?=\s*(?:<parameter=|<\/function>|\{))`,
      isInner: true,
      read: (calls, [, name]) => readFunctions(calls, name!, PADDED),
    },
  ],
  markers: /<seed:tool_call>|<function=/,
  parts: /<parameter=|<\/parameter>/,
  closers: /<\/(?:(?:seed:)?tool_call|function)>/,
  writeCalls: (calls) => calls.map(writeCall).join('\n'),
};

/** Qwen3-Coder, Qwen3.5 and later, Nemotron 3, Step 3.5, Seed-OSS. */
export function qwenXml(options?: DialectOptions): Dialect {
  return dialectOf([QWEN_XML, HERMES, PLAIN_JSON], options);
}
