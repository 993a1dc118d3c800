import type { Listener, Settled, Step } from '../protocol/step.js';
import type { LabelNames } from './labels/vocabulary.js';
import { maxActionsOf, readsLabels, SEVERAL_ACTIONS, type StepOptions } from './options.js';
import type { Fault, ProblemList } from './problems.js';
import type { Sink } from './sink.js';
import { type ActionOwner, StepAction } from './step-action.js';
import { Field } from './text/field.js';

/** Faults that mean that the model asked for something which is not among the actions. */
const UNREAD: Fault[] = ['malformed_call', 'stray_markup', 'nameless_call'];
const LOSSES: Fault[] = [...UNREAD, 'missing_action_name', 'input_without_action'];

/** Holds the step so far, and decides which actions and which answer count. */
export class StepBuilder implements Sink, ActionOwner {
  offset = 0;
  isOver = false;
  settled: Step | undefined;
  listener: Listener | undefined;
  readonly #options: StepOptions;
  readonly #names: LabelNames;
  readonly #problems: ProblemList | undefined;
  #maxActions: number;
  #actions: StepAction[] = [];
  /** How many more actions may start. */
  #room: number;
  #started = 0;
  /** How many actions had started when the first call was lost. */
  #lostAt = Infinity;
  #hasNativeCall = false;
  /** A call was attempted, whatever became of it. */
  #hasCalled = false;
  #thought: Field | undefined;
  #answer: Field | undefined;
  /** Text under no label that streams as the answer, and is that unless the reply turns out otherwise. */
  #prose: Field | undefined;
  /** How much of the prose has been taken back. */
  #retracted = 0;

  constructor(
    listener: Listener | undefined,
    options: StepOptions,
    names: LabelNames,
    problems?: ProblemList,
  ) {
    this.listener = listener;
    this.#options = options;
    this.#names = names;
    this.#problems = problems;
    this.#room = this.#maxActions = maxActionsOf(options);
  }

  get hasAction(): boolean {
    return this.#actions.length > 0;
  }

  get hasAnswer(): boolean {
    return this.#answer !== undefined;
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

  report(fault: Fault): void {
    this.#hasCalled ||= UNREAD.includes(fault);
    if (LOSSES.includes(fault)) this.#lostAt = Math.min(this.#lostAt, this.#started);
    if (this.listener) this.#problems?.add(fault, this.offset, this.#names);
  }

  openReasoning(): Field {
    return new Field(false, this.listener, 'reasoningDelta');
  }

  openText(): Field {
    const hasLabels = readsLabels(this.#options);
    if (hasLabels && !this.#options.acceptUnlabelled) return new Field(false, this.listener, 'textDelta');
    this.#prose ??= new Field(true, this.listener, 'answerDelta');
    this.#prose.keepsIndent = !hasLabels;
    // It may be a file, or hold one.
    this.#prose.keepsReturns = true;
    return this.#prose;
  }

  openThought(): Field {
    this.#dropProse();
    return (this.#thought ??= new Field(true, this.listener, 'thoughtDelta'));
  }

  openAction(name: string, isNative = false): StepAction | undefined {
    if (this.settled || (this.#hasNativeCall && !isNative)) return undefined;
    if (this.#answer) this.#overrule(name);
    else if (!name) this.report('nameless_call');
    else if (this.#room === 0) this.report(this.#maxActions > 1 ? 'surplus_action' : 'extra_action');
    else {
      this.#room--;
      return this.#start(name);
    }
    return undefined;
  }

  /** A native call is about to start. It wins over actions that were written in labels. */
  expectNativeCall(): void {
    if (this.#hasNativeCall || !readsLabels(this.#options) || this.#answer) return;
    this.#hasNativeCall = true;
    this.#cancel(() => true);
    this.#room = this.#maxActions = this.#options.maxActions ?? SEVERAL_ACTIONS;
    this.isOver = false;
  }

  noteReady(): void {
    if (this.#options.until !== 'action' || this.#actions.length < this.#maxActions) return;
    if (this.#actions.every(({ state }) => state === 'ready')) this.#endEarly();
  }

  lose(action: StepAction, fault: Fault): void {
    this.report(fault);
    this.#lostAt = Math.min(this.#lostAt, action.order);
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
    for (const { name } of this.#actions) this.#overrule(name);
    this.#cancel(() => true);
    this.#dropProse();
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
    if (fault !== 'no_label' && !this.#hasCalled && readsLabels(this.#options)) this.#dropProse();
    if (this.#prose && this.step.is_final) {
      this.#answer = this.#prose;
      this.closeAnswer();
    }
    if (!this.#hasCalled && !this.#answer) this.report(fault);
    return this.#settle();
  }

  /** Settles a reply that was cut short, if it has a whole action or answer. */
  cut(isByLength: boolean): boolean {
    const isWhole = this.#answer ? this.isOver : this.#actions.some(({ state }) => state === 'ready');
    if (!isWhole && !(isByLength && this.hasAction && this.#options.survivesCutCall)) return false;
    this.report('cut_short');
    this.#cancel(({ state }) => state === 'open');
    this.#settle();
    return true;
  }

  /** The provider could not parse a call, and has dropped it or the rest of it. */
  dropOpenCalls(): void {
    this.report('malformed_call');
    for (const action of this.#actions) if (action.state === 'open') action.withdraw('malformed_call');
  }

  #start(name: string): StepAction {
    this.#hasCalled = true;
    this.#retractProse();
    const order = this.#started++;
    const action = new StepAction(this, name, `${this.#options.idPrefix ?? 'call_'}${order + 1}`, order);
    this.#actions.push(action);
    return action;
  }

  #overrule(name: string): void {
    this.report('action_overruled');
    this.#options.onOverruled?.(name);
  }

  #retractProse(): void {
    const length = this.#prose?.text.length ?? 0;
    if (length === this.#retracted) return;
    this.#prose?.flush();
    this.#retracted = length;
    this.listener?.({ type: 'answerCancelled' });
  }

  /** A label has come, so the text before it was only a preamble. */
  #dropProse(): void {
    if (!this.#prose) return;
    this.#retractProse();
    this.#prose = undefined;
    this.#retracted = 0;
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
    if (!this.#answer) this.#retractProse();
    const { listener } = this;
    this.listener = undefined;
    const step = (this.settled = this.step);
    if (!listener) return step;
    const actions = this.#actions.map(({ settled }) => settled);
    const event: Settled = { type: 'settled', step, problems: this.#problems?.items ?? [], actions };
    const afterLoss = this.#actions.find(({ order }) => order >= this.#lostAt);
    if (afterLoss) event.lostBefore = afterLoss.id;
    listener(event);
    return step;
  }
}
