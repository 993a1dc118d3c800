import { stringifyExact, WrittenNumber } from '../json/exact.js';
import type { Spelling } from '../json/handler.js';
import { isRecord } from '../json/values.js';
import type { Dialect } from '../../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import { type Family, NAME } from './engine/family.js';
import { readObject } from './engine/json-calls.js';
import { regex } from './engine/pattern.js';
import { type Reading, required } from './engine/read-requests.js';

// <|tool_call>call:f{a:<|"|>x<|"|>}<tool_call|>

const DELIMITED = { delimiters: ['<|"|>', '<escape>'] };

function* readCall(calls: Calls, name: string, spelling: Spelling): Reading {
  calls.open(name);
  yield* readObject(calls, spelling);
  calls.ready();
}

function* readMarked(calls: Calls): Reading {
  const [, name] = yield* required(regex`(?:call:){1,2}(${NAME})\s*(?=\{)`);
  yield* readCall(calls, name!, DELIMITED);
}

function toGemma(field: unknown): string {
  if (typeof field === 'string') return `<|"|>${field}<|"|>`;
  if (Array.isArray(field)) return `[${field.map(toGemma).join(',')}]`;
  if (!isRecord(field) || field instanceof WrittenNumber) return stringifyExact(field);
  return `{${Object.entries(field)
    .map(([key, inner]) => `${key}:${toGemma(inner)}`)
    .join(',')}}`;
}

export const GEMMA: Family = {
  name: 'gemma',
  openers: [{ marker: /(?:<\|tool_call>|<start_function_call>){1,2}\s*(?=[^\s<])/, read: readMarked }],
  // A server that strips special tokens takes the strings' delimiters too.
  unmarked: (name) => [
    {
      marker: regex`call:(${name})(?=\{)`,
      isUnmarked: true,
      read: (calls, [, written]) => readCall(calls, written!, { ...DELIMITED, hasBareStrings: true }),
    },
  ],
  markers: /<\|tool_call>|<start_function_call>/,
  parts: /<\|"\|>/,
  closers: /<tool_call\|>|<end_function_call>/,
  noise: /<\|channel>(?=<\|channel>)|<\|tool_response>|<start_function_response>/,
  reasoning: [/<\|channel>(?:thought(?=[\s<])|(?=[^<]|<c))/, /<channel\|>/],
  writeCalls: (calls) =>
    calls.map(({ name, args }) => `<|tool_call>call:${name}${toGemma(args)}<tool_call|>`).join(''),
};

/** Gemma 4 and FunctionGemma. */
export function gemma(options?: DialectOptions): Dialect {
  return dialectOf([GEMMA], options);
}
