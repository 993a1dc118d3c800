import type { Listener, Problem, Step, StepEvent } from '../protocol/step.js';
import type { LabelNames } from './labels/vocabulary.js';
import { maxActionsOf, readsLabels, type StepOptions } from './options.js';
import { describeProblem, type Fault } from './problems.js';
import type { Sink } from './sink.js';
import { type ActionOwner, StepAction } from './step-action.js';
import { Field } from './text/field.js';

/** Holds the step so far, and decides which actions and which answer count. */
export class StepBuilder implements Sink, ActionOwner {
  offset = 0;
  isOver = false;
  settled: Step | undefined;
  listener: Listener | undefined;
  readonly #options: StepOptions;
  readonly #names: LabelNames;
  readonly #maxActions: number;
  readonly #problems: Problem[] = [];
  #reported: Set<Fault> | undefined;
  #actions: StepAction[] = [];
  /** How many more actions may start. */
  #room: number;
  #started = 0;
  #hasNativeCall = false;
  /** A call was attempted, whatever became of it. */
  #hasCalled = false;
  #thought: Field | undefined;
  #answer: Field | undefined;
  /** With no labels: the answer, unless the reply makes a call. */
  #prose: Field | undefined;

  constructor(listener: Listener | undefined, options: StepOptions, names: LabelNames) {
    this.listener = listener;
    this.#options = options;
    this.#names = names;
    this.#room = this.#maxActions = maxActionsOf(options);
  }

  get hasAction(): boolean {
    return this.#actions.length > 0;
  }

  get hasAnswer(): boolean {
    return this.#answer !== undefined;
  }

  get #hasIds(): boolean {
    return this.#maxActions > 1 || this.#options.needsIds === true;
  }

  get step(): Step {
    const first = this.#actions[0];
    const answer = this.#answer ?? (this.#hasCalled || this.#prose?.isEmpty ? undefined : this.#prose);
    return {
      thought: (this.#hasCalled ? (this.#prose ?? this.#thought) : this.#thought)?.text ?? '',
      action: first?.name ?? null,
      action_input: first?.input ?? null,
      final_answer: answer?.text ?? null,
      is_final: answer !== undefined,
    };
  }

  /** Keeps the first problem of each code, which bounds the list. */
  report(fault: Fault): void {
    this.#hasCalled ||= fault === 'malformed_call' || fault === 'nameless_call';
    if (!this.listener || this.#reported?.has(fault)) return;
    (this.#reported ??= new Set()).add(fault);
    const problem = describeProblem(fault, this.offset, this.#names);
    if (!this.#problems.some(({ code }) => code === problem.code)) this.#problems.push(problem);
  }

  openReasoning(): Field {
    return new Field(false, this.listener, 'reasoningDelta');
  }

  openText(): Field {
    if (readsLabels(this.#options)) return new Field(false, this.listener, 'textDelta');
    return (this.#prose ??= new Field(true, this.listener, 'answerDelta'));
  }

  openThought(): Field {
    return (this.#thought ??= new Field(true, this.listener, 'thoughtDelta'));
  }

  openAction(name: string, isNative = false): StepAction | undefined {
    if (this.settled || (this.#hasNativeCall && !isNative && this.#options.prefersNative)) return undefined;
    if (this.#answer) this.report('action_overruled');
    else if (!name) this.report('nameless_call');
    else if (this.#room === 0) this.report(this.#maxActions > 1 ? 'surplus_action' : 'extra_action');
    else {
      this.#room--;
      return this.#start(name);
    }
    return undefined;
  }

  /** A native call is about to start. */
  expectNativeCall(): void {
    if (this.#hasNativeCall || !this.#options.prefersNative || this.#answer) return;
    this.#hasNativeCall = true;
    this.#cancel(() => true);
    this.#room = this.#maxActions;
    this.isOver = false;
  }

  noteReady(): void {
    if (this.#options.until !== 'action' || this.#actions.length < this.#maxActions) return;
    if (this.#actions.every(({ state }) => state === 'ready')) this.#endEarly();
  }

  remove(action: StepAction): void {
    this.#actions = this.#actions.filter((other) => other !== action);
  }

  replace(action: StepAction): StepAction {
    action.cancel();
    return this.#start(action.name);
  }

  observe(): void {
    this.report('invented_observation');
    if (!this.hasAction) return;
    // Later actions rest on what the model made up.
    this.#room = 0;
    if (this.#options.until === 'observation') this.#endEarly();
  }

  openAnswer(): Field {
    // Elsewhere an action that this very label ends is not started, only to be aborted.
    if (this.#options.until === 'action' && this.#room === 0) this.#actions.at(-1)?.ready();
    if (this.isOver) return new Field();
    if (this.hasAction) this.report('action_overruled');
    this.#cancel(() => true);
    return (this.#answer = new Field(true, this.listener, 'answerDelta'));
  }

  closeAnswer(): void {
    if (!this.#answer || this.isOver) return;
    this.isOver = true;
    this.#answer.close();
    this.listener?.({ type: 'finalAnswer', text: this.#answer.text });
  }

  /** Settles at the text's end. `fault` is the problem of a step that has nothing to act on. */
  end(fault: Fault): Step {
    if (this.settled) return this.settled;
    if (this.#prose && this.step.is_final) {
      this.#answer = this.#prose;
      this.closeAnswer();
    }
    if (!this.#hasCalled && !this.#answer) this.report(fault);
    return this.#settle();
  }

  /** Settles a reply that was cut short, if it has a whole action or answer. */
  cut(): boolean {
    const isWhole = this.#answer ? this.isOver : this.#actions.some(({ state }) => state === 'ready');
    if (!isWhole) return false;
    this.report('cut_short');
    this.#cancel(({ state }) => state === 'open');
    this.#settle();
    return true;
  }

  /** The provider could not parse a call, and has dropped it or the rest of it. */
  dropOpenCalls(): void {
    this.report('malformed_call');
    this.#cancel(({ state }) => state === 'open');
  }

  #start(name: string): StepAction {
    this.#hasCalled = true;
    const id = this.#hasIds ? `${this.#options.idPrefix ?? 'call_'}${++this.#started}` : undefined;
    const action = new StepAction(this, name, id);
    this.#actions.push(action);
    return action;
  }

  #cancel(isCancelled: (action: StepAction) => boolean): void {
    for (const action of this.#actions) if (isCancelled(action)) action.cancel();
  }

  #endEarly(): void {
    // The text is done with, but a real call may still follow it.
    if (this.#options.prefersNative && !this.#hasNativeCall) this.isOver = true;
    else this.#settle();
  }

  #settle(): Step {
    if (this.settled) return this.settled;
    this.isOver = true;
    const { listener } = this;
    this.listener = undefined;
    const step = (this.settled = this.step);
    const event: StepEvent = { type: 'settled', step, problems: this.#problems };
    if (this.#hasIds)
      event.actions = this.#actions.map(({ id, name, input }) => ({ id: id!, action: name, input }));
    listener?.(event);
    return step;
  }
}
