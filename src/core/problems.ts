import type { Problem, ProblemCode } from '../protocol/step.js';
import type { LabelNames } from './labels/vocabulary.js';

/** `ACTION`, `INPUT` and `ANSWER` stand for the labels in use. No message quotes the model. */
const MESSAGES: Record<ProblemCode, string> = {
  no_label: 'The reply has no label. Write ACTION and INPUT, or ANSWER.',
  no_action: 'The reply has no action and no answer. Write ACTION and INPUT, or ANSWER.',
  missing_action_name: 'ACTION names no tool.',
  input_without_action: 'INPUT must follow its own ACTION.',
  unclosed_input: 'The input has an unclosed brace, bracket or quote.',
  ambiguous_input:
    'An input was ambiguous, and did not run. Write it as valid JSON, with inner quotes and backslashes escaped.',
  malformed_call: 'A tool call was malformed or unfinished, and did not run. Write it again.',
  unclosed_reasoning: 'The reply ends before </think>.',
  invented_observation: 'Do not write the observation. Stop after INPUT.',
  extra_action: 'Further actions were ignored. Write one at a time.',
  action_overruled: 'The reply has an action and an answer. Write only one.',
  cut_short: 'The reply was cut short.',
};

/** Faults that need other words than their code's. */
const VARIANTS = {
  empty_reply: ['no_action', 'The reply is empty. Call a tool, or answer.'],
  nameless_call: ['missing_action_name', 'A tool call names no tool.'],
  stray_markup: [
    'malformed_call',
    'The reply holds a malformed tool call, which did not run. Write it in the given form, or put markup that you only mention in backticks.',
  ],
  surplus_action: ['extra_action', 'Further actions were ignored. Ask for them again if they are needed.'],
} as const;

export type Fault = ProblemCode | keyof typeof VARIANTS;

export function describeProblem(fault: Fault, offset: number, names: LabelNames): Problem {
  const [code, message] =
    fault in VARIANTS
      ? VARIANTS[fault as keyof typeof VARIANTS]
      : [fault as ProblemCode, MESSAGES[fault as ProblemCode]];
  const named = message.replace(/ACTION|INPUT|ANSWER/g, (field) => `"${names[field as keyof LabelNames]}:"`);
  return { code, offset, message: named };
}
