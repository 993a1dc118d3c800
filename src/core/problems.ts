import { type Problem, type ProblemCode, UNREAD_CALL } from '../protocol/step.js';
import type { LabelNames } from './labels/vocabulary.js';

/** Faults that need other words than their code's. */
const CODES = {
  empty_reply: 'no_action',
  nameless_call: 'missing_action_name',
  stray_markup: 'malformed_call',
  surplus_action: 'extra_action',
} as const;

export type Fault = ProblemCode | keyof typeof CODES;

/** `ACTION`, `INPUT` and `ANSWER` stand for the labels in use. No message quotes the model. */
const MESSAGES: Record<Fault, string> = {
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
  empty_reply: 'The reply is empty. Call a tool, or answer.',
  nameless_call: 'A tool call names no tool.',
  stray_markup:
    'The reply holds a malformed tool call, which did not run. Write it in the given form, or put markup that you only mention in backticks.',
  surplus_action: 'Further actions were ignored. Ask for them again if they are needed.',
};

const MAX_PROBLEMS = 256;

/** Lists each broken call, and of other problems the first of each code, so that the list is bounded. */
export class ProblemList {
  readonly items: Problem[] = [];
  #latestOffsets: Map<ProblemCode, number> | undefined;

  add(fault: Fault, offset: number, names: LabelNames): void {
    const code = CODES[fault as keyof typeof CODES] ?? fault;
    const latest = (this.#latestOffsets ??= new Map<ProblemCode, number>()).get(code);
    const isFurtherCall = UNREAD_CALL.includes(fault as ProblemCode) && offset !== latest;
    if (latest !== undefined && !(isFurtherCall && this.items.length < MAX_PROBLEMS)) return;
    this.#latestOffsets.set(code, offset);
    const message = MESSAGES[fault].replace(
      /ACTION|INPUT|ANSWER/g,
      (field) => `"${names[field as keyof LabelNames]}:"`,
    );
    this.items.push({ code, offset, message });
  }
}
