import type { Listener, ParseOptions, Problem, ProblemCode, Step } from '../protocol/step.js';
import { describeProblem } from './problems.js';
import { Field } from './text/field.js';

const NO_ACTION = /^(none|n\/a)($|[\s.,;:!(])/i;
const ANSWER_ACTION = /^final[ _]answer$/i;

/** Holds the step so far, and decides which action and which answer count. */
export class StepBuilder {
  readonly thought: Field;
  /** The offset of the label being read, or of the text's end. */
  offset = 0;
  action: string | null = null;
  isReady = false;
  /** The action just named is a way to write the final answer. */
  expectsAnswer = false;
  isAnswered = false;
  settled: Step | undefined;
  readonly listener: Listener | undefined;
  readonly until: ParseOptions['until'];
  readonly #labelNames: Record<string, string>;
  readonly #problems: Problem[] = [];
  #input: Field | undefined;
  #answer: Field | undefined;

  constructor(
    listener: Listener | undefined,
    until: ParseOptions['until'],
    labelNames: Record<string, string>,
  ) {
    this.listener = listener;
    this.until = until;
    this.#labelNames = labelNames;
    this.thought = new Field(true, listener, 'thoughtDelta');
  }

  get hasAnswer(): boolean {
    return this.#answer !== undefined;
  }

  get step(): Step {
    return {
      thought: this.thought.text,
      action: this.action,
      action_input: this.#input?.text ?? null,
      final_answer: this.#answer?.text ?? null,
      is_final: this.hasAnswer,
    };
  }

  /** Keeps the first problem of each code, which bounds the list. */
  report(code: ProblemCode): void {
    if (!this.listener) return;
    for (const problem of this.#problems) if (problem.code === code) return;
    this.#problems.push({ code, offset: this.offset, message: describeProblem(code, this.#labelNames) });
  }

  /** Takes a name as the model wrote it, which may stand for no action or for the answer. */
  name(name: string, isAnswer = false): void {
    this.expectsAnswer = isAnswer || ANSWER_ACTION.test(name);
    if (!name) this.report('missing_action_name');
    else if (!this.expectsAnswer && !NO_ACTION.test(name)) this.startAction(name);
  }

  startAction(action: string): void {
    if (this.action !== null) return this.report('extra_action');
    this.action = action;
    this.listener?.({ type: 'actionStart', action });
  }

  /** The field for the input of the action just named. */
  openValue(): Field {
    if (this.expectsAnswer) return this.openAnswer();
    if (this.action === null || this.isReady) return new Field();
    return (this.#input = new Field(true, this.listener, 'actionInputDelta'));
  }

  openAnswer(): Field {
    const { action } = this;
    this.#input?.close();
    this.#input = undefined;
    this.action = null;
    if (action !== null) {
      this.report('action_overruled');
      this.listener?.({ type: 'actionCancelled', action });
    }
    return (this.#answer = new Field(true, this.listener, 'answerDelta'));
  }

  /** The action or answer being read, if any, is whole. */
  complete(): void {
    this.expectsAnswer = false;
    if (this.#answer && !this.isAnswered) {
      this.isAnswered = true;
      this.#answer.close();
      this.listener?.({ type: 'finalAnswer', text: this.#answer.text });
    } else if (this.action !== null && !this.isReady) {
      this.isReady = true;
      this.#input?.close();
      this.listener?.({ type: 'actionReady', action: this.action, input: this.#input?.text ?? null });
      if (this.until === 'action') this.settle();
    }
  }

  settle(): Step {
    if (!this.settled) {
      this.settled = this.step;
      this.listener?.({ type: 'settled', step: this.settled, problems: this.#problems });
    }
    return this.settled;
  }
}
