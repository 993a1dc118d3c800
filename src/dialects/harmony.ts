import type { Dialect } from '../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import type { Family } from './engine/family.js';
import { readNamedCall } from './engine/json-calls.js';
import { regex } from './engine/pattern.js';
import { headerUntil, type Reading } from './engine/wants.js';

// <|channel|>commentary to=functions.f <|constrain|>json<|message|>{"a": "x"}<|call|>

const MESSAGE_END = /<\|(?:end|call|return)\|>/;
const ANALYSIS_END = regex`${MESSAGE_END}|(?=<\|start\|>assistant)`;

/** A header says whom the message is for, or else on which channel it is. */
function* readMessage(calls: Calls): Reading {
  const header = yield* headerUntil(/<\|message\|>/);
  const recipient = /(?:^|[\s>])to=(?!assistant\b)(?:functions\.)?([^\s<]+)/.exec(header)?.[1];
  if (recipient) yield* readNamedCall(calls, recipient);
  else if (header.split('<|channel|>').at(-1)!.startsWith('analysis')) calls.reasoningUntil = ANALYSIS_END;
}

export const HARMONY: Family = {
  name: 'harmony',
  openers: [
    { marker: /(?=<\|start\|>assistant|<\|channel\|>\w)/, read: readMessage },
    { marker: /(?=to=functions\.)/, atStartOnly: true, read: readMessage },
  ],
  closers: MESSAGE_END,
  noise: /<\|end\|>(?=\s*<\|(?:start|channel)\|>)/,
  writeCalls: (calls) =>
    calls
      .map(
        ({ name, json }) =>
          `<|channel|>commentary to=functions.${name} <|constrain|>json<|message|>${json}<|call|>`,
      )
      .join('<|start|>assistant'),
};

/** gpt-oss. */
export function harmony(options?: DialectOptions): Dialect {
  return dialectOf([HARMONY], options);
}
