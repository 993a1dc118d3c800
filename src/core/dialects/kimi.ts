import type { Dialect } from '../../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import type { Family, PastCall } from './engine/family.js';
import { readNamedCall } from './engine/json-calls.js';
import { headerUntil, type Reading } from './engine/read-requests.js';

// <|tool_call_begin|>functions.f:0<|tool_call_argument_begin|>{"a": "x"}<|tool_call_end|>

function* readCall(calls: Calls): Reading {
  const id = yield* headerUntil(/<\|tool_call_argument_begin\|>/);
  const name = id.replace(/^functions\.|:\d+$/g, '');
  // The model imitates ids that a server has rewritten, such as functions_f_1.
  yield* readNamedCall(calls, calls.toolNamed(name) ? name : name.replace(/^functions_(.+)_\d+$/, '$1'));
}

function writeCall({ name, json }: PastCall, index: number): string {
  return `<|tool_call_begin|>functions.${name}:${index}<|tool_call_argument_begin|>${json}<|tool_call_end|>`;
}

export const KIMI: Family = {
  name: 'kimi',
  openers: [{ marker: /(?:<\|tool_calls_section_begin\|>\s*)?<\|tool_call_begin\|>/, read: readCall }],
  closers: /<\|tool_call_end\|>/,
  markers: /<\|tool_(?:calls_section|call_argument)_begin\|>/,
  noise: /<\|tool_calls_section_end\|>|<\|tool_calls_section_begin\|>(?=\s*<\|tool_calls_section_end)/,
  writeCalls: (calls) =>
    `<|tool_calls_section_begin|>${calls.map(writeCall).join('')}<|tool_calls_section_end|>`,
};

/** The Kimi K2 family. */
export function kimi(options?: DialectOptions): Dialect {
  return dialectOf([KIMI], options);
}
