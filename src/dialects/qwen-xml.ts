import type { Dialect } from '../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import type { Family, PastCall } from './engine/family.js';
import { regex } from './engine/pattern.js';
import { rawValue } from './engine/prompt.js';
import { RawArguments } from './engine/raw-values.js';
import { directly, optional, type Reading, required } from './engine/wants.js';

// <tool_call><function=f><parameter=a>x</parameter></function></tool_call>

const FUNCTION = /<function=([^<>\n]+)>/;
const AFTER_VALUE = /(?=<parameter=|<\/function>|<\/(?:seed:)?tool_call>)/;
/** A value can hold its own closing tag, so that counts only before another tag. It may also be left out. */
const VALUE_END = regex`<\/parameter>\s*${AFTER_VALUE}|\r?\n(?=<parameter=|<\/function>)`;
const PADDED_VALUE_END = regex`\r?\n<\/parameter>\s*${AFTER_VALUE}|${VALUE_END}`;

function* readFunctions(calls: Calls, first: string, isPadded: boolean): Reading {
  for (let name: string | undefined = first; name; name = (yield* optional(FUNCTION))?.[1]) {
    const args = new RawArguments(calls, name.trim());
    for (
      let key;
      (key = (yield* required(/<parameter=([^<>\n]+)>|<\/function>|<\/(?:seed:)?tool_call>/))[1]);
    ) {
      if (isPadded) yield* directly(/\r?\n/);
      yield* args.read(key.trim(), isPadded ? PADDED_VALUE_END : VALUE_END);
    }
    args.ready();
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
      marker: regex`<(seed:)?tool_call>\s*${FUNCTION}`,
      read: (calls, [, seed, name]) => readFunctions(calls, name!, !seed),
    },
    {
      marker: regex`${FUNCTION}(?=\s*(?:<parameter=|<\/function>))`,
      read: (calls, [, name]) => readFunctions(calls, name!, true),
    },
  ],
  closers: /<\/(seed:)?tool_call>/,
  writeCalls: (calls) => calls.map(writeCall).join('\n'),
};

/** Qwen3-Coder, Qwen3.5 and later, Nemotron 3, Step 3.5, Seed-OSS. */
export function qwenXml(options?: DialectOptions): Dialect {
  return dialectOf([QWEN_XML], options);
}
