import { decodeString, hasLooseBackslash } from '../json/backslashes.js';
import { Char } from '../../common/chars.js';
import { parseJson } from '../json/values.js';
import type { OpenAction, Sink } from '../sink.js';
import { Field } from '../text/field.js';

const NO_ACTION = /^(none|n\/a)($|[\s.,;:!(])/i;
const ANSWER_ACTION = /^final[ _]?answer$/i;
const FINISH = /^finish$/i;
const ANSWER_ARGUMENT = /^(?:\w+\s*=\s*)?(["'])([^]*)\1$/;

/** The answer in what `finish` was given, unless that is a tool's arguments. */
function answerIn(value: string): string | undefined {
  if (!value.startsWith('{')) {
    const quoted = ANSWER_ARGUMENT.exec(value)?.[2];
    return quoted === undefined || hasLooseBackslash(quoted) ? (quoted ?? value) : decodeString(quoted);
  }
  const {
    answer,
    final_answer: text = answer,
    return_type: _type,
    ...others
  } = (parseJson(value) ?? {}) as Record<string, unknown>;
  return typeof text === 'string' && !Object.keys(others).length ? text : undefined;
}

/** What the latest `Action:` is turning out to be: an action, a way to write the answer, or neither. */
export class ActionCandidate {
  expectsAnswer = false;
  readonly #sink: Sink;
  readonly #hasFinishTool: boolean;
  #action: OpenAction | undefined;
  /** `finish` may be a tool or the answer, and only its whole value tells which. */
  #finish: { name: string; value?: Field; isUnclosed?: boolean } | undefined;

  constructor(sink: Sink, hasFinishTool = false) {
    this.#sink = sink;
    this.#hasFinishTool = hasFinishTool;
  }

  /** Takes a name as the model wrote it, and the bracket that follows it, if any. */
  name(name: string, bracket?: Char): void {
    const isFinish = name.length === 6 && FINISH.test(name);
    this.expectsAnswer =
      (isFinish && bracket === Char.OpenBracket) || (name.length > 10 && ANSWER_ACTION.test(name));
    if (!name) this.#sink.report('missing_action_name');
    else if (this.expectsAnswer || NO_ACTION.test(name)) return;
    else if (isFinish && !this.#hasFinishTool) this.#finish = { name };
    else this.#action = this.#sink.openAction(name);
    if (bracket === Char.OpenParen) this.#action?.markCall();
  }

  openValue(): Field {
    if (this.#finish) return (this.#finish.value = new Field(true));
    return this.expectsAnswer ? this.#sink.openAnswer() : (this.#action?.openInput() ?? new Field());
  }

  markUnclosed(): void {
    this.#sink.report('unclosed_input');
    if (this.#finish) this.#finish.isUnclosed = true;
    this.#action?.markUnclosed();
  }

  markAmbiguous(): void {
    this.#action?.withdraw('ambiguous_input');
  }

  markExtraAction(): void {
    this.#sink.report('extra_action');
  }

  /** Takes up an action again whose input has turned out to go on. */
  reopen(action: OpenAction): Field {
    this.#action = action.restart();
    return this.openValue();
  }

  /** The action or answer being read, if any, is whole. Gives the action. */
  complete(): OpenAction | undefined {
    if (this.#finish && !this.#sink.hasAnswer) this.#resolveFinish();
    const action = this.#action;
    this.expectsAnswer = false;
    this.#action = this.#finish = undefined;
    this.#sink.closeAnswer();
    action?.ready();
    return action;
  }

  #resolveFinish(): void {
    const { name, value, isUnclosed } = this.#finish!;
    value?.close();
    const answer = value?.text ? answerIn(value.text) : undefined;
    if (answer !== undefined) return this.#sink.openAnswer().write(answer, true);
    this.#action = this.#sink.openAction(name);
    if (value) this.#action?.openInput().write(value.text, true);
    if (isUnclosed) this.#action?.markUnclosed();
  }
}
