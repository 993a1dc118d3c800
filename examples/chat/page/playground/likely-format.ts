import type { ProblemCode } from 'stepstream/core';
import { guessDialect } from '#demo/guess-dialect';
import { DEFAULTS, type Form, readTools } from './form.js';
import { type Replay, replay } from './replay.js';
import type { Format } from './samples.js';

const has = ({ settled }: Replay, code: ProblemCode): boolean =>
  settled?.problems.some((problem) => problem.code === code) ?? false;

const answerLength = ({ settled }: Replay): number => settled?.step.final_answer?.length ?? Infinity;

function guessWithTools({ text, tools }: Form): Format | undefined {
  try {
    return guessDialect(text, { tools: readTools(tools) }) as Format | undefined;
  } catch {
    // No dialect can be read with these tools.
    return undefined;
  }
}

/** Another format that makes more of a text in which this one found no call. */
export function likelyFormat(form: Form, result: Replay): Format | undefined {
  const { format, text, tools } = form;
  const { settled } = result;
  if (!settled || settled.actions.length > 0) return undefined;
  if (format === 'labels' && settled.step.is_final) return undefined;
  const readAs = (other: Format): Replay =>
    replay({ ...DEFAULTS, text, tools, format: other, size: String(text.length) });
  if (format !== 'labels' && !has(readAs('labels'), 'no_label')) return 'labels';
  const guess = guessWithTools(form);
  if (!guess || guess === format) return undefined;
  const guessed = readAs(guess);
  if (guessed.settled?.actions.length) return guess;
  // A call that is broken in both is no reason to change.
  if (has(guessed, 'malformed_call')) return has(result, 'malformed_call') ? undefined : guess;
  return answerLength(guessed) < answerLength(result) ? guess : undefined;
}
