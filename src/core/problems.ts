import type { ProblemCode } from '../protocol/step.js';

/** `ACTION`, `INPUT` and `ANSWER` stand for the labels in use. */
const MESSAGES = {
  no_label: 'The reply has no label. Write ACTION and INPUT, or ANSWER.',
  no_action: 'The reply has no action and no answer. Write ACTION and INPUT, or ANSWER.',
  missing_action_name: 'ACTION names no tool.',
  input_without_action: 'INPUT must follow its own ACTION.',
  unclosed_input: 'The input has an unclosed brace, bracket or quote.',
  unclosed_reasoning: 'The reply ends before </think>.',
  invented_observation: 'Do not write the observation. Stop after INPUT.',
  extra_action: 'Further actions were ignored. Write one at a time.',
  action_overruled: 'The reply has an action and an answer. Write only one.',
  cut_short: 'The reply was cut short.',
};

export function describeProblem(code: ProblemCode, labelNames: Record<string, string>): string {
  return MESSAGES[code].replace(/ACTION|INPUT|ANSWER/g, (name) => `"${labelNames[name]}:"`);
}
