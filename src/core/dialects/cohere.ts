import type { Dialect } from '../../protocol/step.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import type { Family, PastCall } from './engine/family.js';
import { readCallObjects } from './engine/json-calls.js';
import { PLAIN_JSON } from './json.js';

// <|START_ACTION|>[{"tool_call_id": "0", "tool_name": "f", "parameters": {"a": "x"}}]<|END_ACTION|>

function writeCall({ name, json }: PastCall, index: number): string {
  return `{"tool_call_id": "${index}", "tool_name": ${JSON.stringify(name)}, "parameters": ${json}}`;
}

export const COHERE: Family = {
  name: 'cohere',
  openers: [{ marker: /<\|START_ACTION\|>\s*(?=\[?\s*\{)/, read: (calls) => readCallObjects(calls) }],
  markers: /<\|START_ACTION\|>/,
  closers: /<\|END_ACTION\|>/,
  noise: /<\|(?:START|END)_(?:RESPONSE|TEXT)\|>/,
  reasoning: [/<\|START_THINKING\|>/, /<\|END_THINKING\|>/],
  writeCalls: (calls) => `<|START_ACTION|>[${calls.map(writeCall).join(', ')}]<|END_ACTION|>`,
};

/** Cohere's Command R7B, Command A and North. */
export function cohere(options?: DialectOptions): Dialect {
  return dialectOf([COHERE, PLAIN_JSON], options);
}
