import type { Dialect } from '../../protocol/step.js';
import type { Calls } from './engine/calls.js';
import { dialectOf, type DialectOptions } from './engine/define.js';
import type { Family } from './engine/family.js';
import { readNamedCall } from './engine/json-calls.js';
import { regex } from './engine/pattern.js';
import { headerUntil, optional, type Reading } from './engine/read-requests.js';
import { INVOKE_CALL, readInvoke, WRAPPER_END } from './invoke.js';

// <|channel|>commentary to=functions.f <|constrain|>json<|message|>{"a": "x"}<|call|>

const MESSAGE_END = /<\|(?:end|call|return|eom)\|>/;
const ANALYSIS_END = regex`${MESSAGE_END}|(?=<\|start\|>assistant)`;

/** gpt-oss writes the arguments as JSON, and Muse Glimmer writes whole calls in tags. */
function* readBody(calls: Calls, recipient: string): Reading {
  let call = yield* optional(INVOKE_CALL);
  if (!call) return yield* readNamedCall(calls, recipient);
  for (; call; call = yield* optional(INVOKE_CALL)) {
    calls.begin(call[0].length);
    yield* readInvoke(calls, call);
  }
  yield* optional(WRAPPER_END);
}

/** A header says whom the message is for, or else on which channel it is. */
function* readMessage(calls: Calls): Reading {
  const header = yield* headerUntil(/<\|message\|>/);
  const recipient = /(?:^|[\s>])to=(?!(?:assistant|user)(?:$|[\s<]))(?:functions\.)?([^\s<]+)/.exec(
    header,
  )?.[1];
  const isAnalysis = !recipient && header.split('<|channel|>').at(-1)!.startsWith('analysis');
  if (isAnalysis || recipient === 'self') calls.reasoningUntil = ANALYSIS_END;
  else if (recipient) yield* readBody(calls, recipient);
}

export const HARMONY: Family = {
  name: 'harmony',
  openers: [
    { marker: /(?=<\|start\|>assistant|<\|channel\|>\w)/, read: readMessage },
    { marker: /(?=to=(?:functions\.|[\w.-]+\s*<\|))/, atStartOnly: true, read: readMessage },
  ],
  closers: MESSAGE_END,
  markers: /<\|(?:message|constrain|channel)\|>/,
  noise: /<\|(?:end|eom)\|>(?=\s*<\|(?:start|channel)\|>)/,
  writeCalls: (calls) =>
    calls
      .map(
        ({ name, json }) =>
          `<|channel|>commentary to=functions.${name} <|constrain|>json<|message|>${json}<|call|>`,
      )
      .join('<|start|>assistant'),
};

/** gpt-oss and Muse Glimmer. */
export function harmony(options?: DialectOptions): Dialect {
  return dialectOf([HARMONY], options);
}
