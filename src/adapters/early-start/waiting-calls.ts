import type { EarlyCall, Entry } from './early-call.js';
import { keyOf } from './sameness.js';

/** How long the framework may stay away, once the reply and the calls that it did make have ended. */
const PATIENCE_MS = 1000;

/** Its schema is slow. Left alone, it would start after the framework's own call. */
const isStarting = ({ key, scene }: EarlyCall): boolean => key === undefined && !scene.isDropped;

/** The early calls of one reply that the framework has yet to come to. */
export class WaitingCalls {
  /** Of all the reply's calls, early or not. */
  readonly ids = new Set<string>();
  readonly #calls = new Set<EarlyCall>();
  readonly #signal: AbortSignal | undefined;
  /** The reply, and each call that the framework is waiting for. */
  #busy = 1;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isClosed = false;

  constructor(signal: AbortSignal | undefined) {
    this.#signal = signal;
  }

  get isOpen(): boolean {
    return !this.#isClosed && !this.#signal?.aborted;
  }

  /** The framework is still reading the reply, or running its calls. */
  get isBusy(): boolean {
    return this.#busy > 0 && this.isOpen;
  }

  add(call: EarlyCall): void {
    this.#calls.add(call);
    this.#signal?.addEventListener('abort', this.dropAll);
  }

  /** Answers the framework's call: with the early one that is the same, or else by running the tool. */
  answer(entry: Entry, params: unknown[]): unknown {
    const [call, signal] = this.#take(entry, params);
    this.#busy++;
    clearTimeout(this.#timer);
    if (call) return call.give({ params, signal, onEnd: this.release });
    let result: unknown;
    try {
      return (result = entry.run(params));
    } finally {
      if (result instanceof Promise) result.then(this.release, this.release);
      else this.release();
    }
  }

  /** The reply, or a call, has ended. */
  readonly release = (): void => {
    if (--this.#busy === 0 && this.#calls.size) this.#timer = setTimeout(this.dropAll, PATIENCE_MS);
  };

  readonly dropAll = (): void => {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    for (const call of this.#calls) {
      this.#remove(call);
      call.scene.drop();
    }
  };

  #take(entry: Entry, params: unknown[]): [EarlyCall?, AbortSignal?] {
    try {
      const { args, id, signal } = entry.framework.read(params);
      const key = keyOf(args);
      // Some wires have no ids, and some frameworks make their own.
      const isById = id !== undefined && this.ids.has(id);
      const calls = [...this.#calls].filter(
        (call) => call.entry === entry && (!isById || call.scene.id === id),
      );
      const isEqual = (call: EarlyCall): boolean => key !== undefined && call.key === key;
      const call = calls.find(isEqual) ?? (isById ? calls[0] : calls.find(isStarting));
      if (!call) return [];
      const isUsable = isEqual(call) && !signal?.aborted && call.scene.fits(params);
      this.#remove(call);
      if (isUsable) return [call, signal];
      call.scene.drop();
    } catch {
      // The framework's parameters are not as we know them, so its own call runs.
    }
    return [];
  }

  #remove(call: EarlyCall): void {
    this.#calls.delete(call);
    if (!this.#calls.size) this.#signal?.removeEventListener('abort', this.dropAll);
  }
}
