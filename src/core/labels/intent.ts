import type { OpenAction, Sink } from '../sink.js';
import { Field } from '../text/field.js';

const NO_ACTION = /^(none|n\/a)($|[\s.,;:!(])/i;
const ANSWER_ACTION = /^final[ _]answer$/i;

/** What the latest `Action:` is turning out to be: an action, a way to write the answer, or neither. */
export class Intent {
  expectsAnswer = false;
  readonly #sink: Sink;
  #action: OpenAction | undefined;

  constructor(sink: Sink) {
    this.#sink = sink;
  }

  /** Takes a name as the model wrote it. */
  name(name: string, isAnswer = false): void {
    this.expectsAnswer = isAnswer || ANSWER_ACTION.test(name);
    if (!name) this.#sink.report('missing_action_name');
    else if (!this.expectsAnswer && !NO_ACTION.test(name)) this.#action = this.#sink.openAction(name);
  }

  openValue(): Field {
    return this.expectsAnswer ? this.#sink.openAnswer() : (this.#action?.openInput() ?? new Field());
  }

  markUnclosed(): void {
    this.#sink.report('unclosed_input');
    this.#action?.markUnclosed();
  }

  /** The action or answer being read, if any, is whole. */
  complete(): void {
    this.expectsAnswer = false;
    this.#sink.closeAnswer();
    this.#action?.ready();
    this.#action = undefined;
  }
}
