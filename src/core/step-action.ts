import { annotate } from '../common/errors.js';
import type { Listener, StepEvent } from '../protocol/step.js';
import type { Fault } from './problems.js';
import type { OpenAction, Sink } from './sink.js';
import { Field } from './text/field.js';

/** What an action asks of the step that holds it. */
export interface ActionOwner extends Pick<Sink, 'report'> {
  readonly listener: Listener | undefined;
  noteReady(): void;
  remove(action: StepAction): void;
  replace(action: StepAction): StepAction;
}

/** One action from its name to its end, and the events that tell of it. */
export class StepAction implements OpenAction {
  readonly name: string;
  readonly id: string | undefined;
  state: 'open' | 'ready' | 'cancelled' = 'open';
  readonly #owner: ActionOwner;
  #input: Field | undefined;
  #isUnclosed = false;
  #isCall = false;

  constructor(owner: ActionOwner, name: string, id: string | undefined) {
    this.#owner = owner;
    this.name = name;
    this.id = id;
    this.#emit({ type: 'actionStart', action: name });
  }

  get input(): string | null {
    return this.#input?.text ?? null;
  }

  openInput(): Field {
    if (this.state !== 'open') return new Field();
    return (this.#input = new Field(true, this.#owner.listener, 'actionInputDelta', this.id));
  }

  markUnclosed(): void {
    this.#isUnclosed = true;
  }

  markCall(): void {
    this.#isCall = true;
  }

  ready(): void {
    if (this.state !== 'open') return;
    this.state = 'ready';
    this.#input?.close();
    const event: StepEvent = { type: 'actionReady', action: this.name, input: this.input };
    if (this.#isUnclosed) event.unclosed = true;
    this.#emit(this.#isCall ? annotate(event, 'isCall', true) : event);
    this.#owner.noteReady();
  }

  withdraw(fault: Fault): void {
    if (this.state === 'cancelled') return;
    this.#owner.report(fault);
    this.cancel();
  }

  restart(): OpenAction {
    return this.state === 'cancelled' ? this : this.#owner.replace(this);
  }

  cancel(): void {
    this.state = 'cancelled';
    this.#input?.close();
    this.#input?.mute();
    this.#owner.remove(this);
    this.#emit({ type: 'actionCancelled', action: this.name });
  }

  #emit(event: Extract<StepEvent, { action: string }>): void {
    if (this.id !== undefined) event.id = this.id;
    this.#owner.listener?.(event);
  }
}
