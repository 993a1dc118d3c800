import { isHighSurrogate } from '../../common/chars.js';
import type { SideEffect } from '../../protocol/model.js';
import { wordingOf } from '../loop/prompts.js';
import type { AgentOptions } from '../options.js';

/** Characters of a side effect's input, and of its result, in a list of them. */
const BRIEF_LENGTH = 300;

function shorten(text: string): string {
  if (text.length <= BRIEF_LENGTH) return text;
  const end = BRIEF_LENGTH - 1;
  return `${text.slice(0, isHighSurrogate(text.charCodeAt(end - 1)) ? end - 1 : end)}…`;
}

/** As much of a side effect as the result of a sub-agent's call keeps. */
export function briefEffect({ key, action, input, result, isUnknown, wasHeld }: SideEffect): SideEffect {
  return {
    key,
    action,
    input: input && shorten(input),
    result: shorten(result),
    isUnknown,
    ...(wasHeld && { wasHeld }),
  };
}

/** Side effects, for a model that has not seen them. Empty if there are none. */
export function describeEffects(effects: SideEffect[], options: AgentOptions): string {
  const lines = effects
    .map(briefEffect)
    .map(({ action, input, result }) => `\n- ${action} ${input ?? ''}: ${result}`);
  return lines.length ? `${wordingOf(options).alreadyDone}:${lines.join('')}` : '';
}
