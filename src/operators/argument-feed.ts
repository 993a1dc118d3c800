import type { FieldEvent } from '../core/formats/types.js';
import { ANY_SHAPE } from '../core/json/shape.js';
import { parseJson } from '../core/json/values.js';
import { CallTracker, isCallEvent } from '../protocol/calls.js';
import { ArgumentReader } from '../tools/arguments/argument-reader.js';

export interface CallName {
  id: string;
  action: string;
}

export interface OpenCall extends CallName {
  reader: ArgumentReader;
}

/** Gives each call's input to a reader of its own. */
export class ArgumentFeed implements Iterable<OpenCall> {
  readonly #calls: CallTracker<OpenCall>;

  constructor(listener?: (event: FieldEvent & CallName) => void) {
    this.#calls = new CallTracker(({ id, action }) => ({
      id,
      action,
      reader: new ArgumentReader(ANY_SHAPE, listener && ((event) => listener({ ...event, id, action }))),
    }));
  }

  /** Gives the call that the event is about, if that is still open. */
  note(event: { type: string }): OpenCall | undefined {
    if (!isCallEvent(event)) return undefined;
    const call = this.#calls.follow(event);
    if (event.type === 'actionInputDelta') call?.reader.push(event.text);
    else if (event.type === 'actionReady') call?.reader.complete(event.input ?? '');
    else if (event.type === 'actionCancelled') call?.reader.fields.reset();
    else if (event.type === 'inputRepaired' && /^[{[]/.test(event.repaired))
      call?.reader.correct(parseJson(event.repaired));
    return call;
  }

  [Symbol.iterator](): Iterator<OpenCall> {
    return this.#calls[Symbol.iterator]();
  }
}
