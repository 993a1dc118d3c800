import type { Dialect } from '../../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import { type Family, NAME } from './engine/family.js';
import { readCallObjects, writeCallObject } from './engine/json-calls.js';
import { regex } from './engine/pattern.js';
import { directly, type Reading } from './engine/read-requests.js';

// <|message_model|>f<|content_invoke_tool_json|>{"name": "f", "args": {"a": "x"}}<|end_message|>

const CALL = /<\|content_invoke_tool_json\|>/;
const NEXT_CALL = regex`${NAME}${CALL}`;

/** A further call sometimes follows with no boundary between the messages. */
function* read(calls: Calls): Reading {
  do yield* readCallObjects(calls);
  while (yield* directly(NEXT_CALL));
}

export const INKLING: Family = {
  name: 'inkling',
  openers: [
    { marker: regex`<\|(?:message_model|content_text)\|>${NAME}${CALL}`, read },
    { marker: CALL, needsBoundary: true, read },
  ],
  // The prompt may have opened the first message, which then begins with the name.
  unmarked: (name) => [{ marker: regex`${name}${CALL}`, atStartOnly: true, read }],
  markers: /<\|(?:message_model|content_invoke_tool_(?:text|json))\|>/,
  closers: /<\|end_message\|>/,
  noise: /<\|message_model\|>(?=[\s<])|<\|(?:content_text|end_message|content_model_end_sampling)\|>/,
  reasoning: [/<\|content_thinking\|>/, /<\|end_message\|>/],
  writeCalls: (calls) =>
    calls
      .map(
        (call) =>
          `<|message_model|>${call.name}<|content_invoke_tool_json|>${writeCallObject(call, 'args')}<|end_message|>`,
      )
      .join(''),
};

/** Inkling. */
export function inkling(options?: DialectOptions): Dialect {
  return dialectOf([INKLING], options);
}
