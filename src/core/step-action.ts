import type { Action, Listener, StepEvent } from '../protocol/step.js';
import type { Fault } from './problems.js';
import type { OpenAction } from './sink.js';
import { Field } from './text/field.js';

/** What an action asks of the step that holds it. */
export interface ActionOwner {
  readonly listener: Listener | undefined;
  noteReady(): void;
  report(fault: Fault): void;
  /** Reports the fault for which an action will not run. */
  lose(action: StepAction, fault: Fault): void;
  remove(action: StepAction): void;
  replace(action: StepAction): StepAction;
}

/** One action from its name to its end, and the events that tell of it. */
export class StepAction implements OpenAction {
  readonly name: string;
  readonly id: string;
  /** Its place among the step's actions, from 0. */
  readonly order: number;
  state: 'open' | 'ready' | 'cancelled' = 'open';
  readonly #owner: ActionOwner;
  #input: Field | undefined;
  #isUnclosed = false;
  #isCall = false;
  #isDoubtful = false;

  constructor(owner: ActionOwner, name: string, id: string, order: number) {
    this.#owner = owner;
    this.name = name;
    this.id = id;
    this.order = order;
    owner.listener?.({ type: 'actionStart', id, action: name });
  }

  get input(): string | null {
    return this.#input?.text ?? null;
  }

  get settled(): Action {
    const action: Action = { id: this.id, action: this.name, input: this.input };
    if (this.#isDoubtful) action.doubtful = true;
    return action;
  }

  openInput(): Field {
    if (this.state !== 'open') return new Field();
    return (this.#input = new Field(true, this.#owner.listener, 'actionInputDelta', this.id));
  }

  markUnclosed(): void {
    this.#isUnclosed = true;
    if (this.state === 'open') this.#owner.report('unclosed_input');
  }

  markCall(): void {
    this.#isCall = true;
  }

  markDoubtful(): void {
    this.#isDoubtful = true;
  }

  ready(): void {
    if (this.state !== 'open') return;
    this.state = 'ready';
    this.#input?.close();
    const event: StepEvent = { type: 'actionReady', id: this.id, action: this.name, input: this.input };
    if (this.#isUnclosed) event.unclosed = true;
    if (this.#isCall) event.isCall = true;
    this.#owner.listener?.(event);
    this.#owner.noteReady();
  }

  withdraw(fault: Fault): void {
    if (this.state === 'cancelled') return;
    this.#owner.lose(this, fault);
    this.cancel();
  }

  restart(): OpenAction {
    return this.state === 'cancelled' ? this : this.#owner.replace(this);
  }

  cancel(): void {
    if (this.state === 'cancelled') return;
    this.state = 'cancelled';
    this.#input?.close();
    this.#input?.mute();
    this.#owner.remove(this);
    this.#owner.listener?.({ type: 'actionCancelled', id: this.id, action: this.name });
  }
}
