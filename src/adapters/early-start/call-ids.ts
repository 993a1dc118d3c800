import type { EarlyCall } from './early-call.js';

/** Bounds the memory of an `earlyStart` that lives as long as the process. An id that recurs is never the oldest. */
const MAX_IDS = 10_000;

/**
 * Finds an early call by its provider's id. Some providers give every reply the same ids, so an id is good for one use:
 * once it has come again, or the framework has called with it, it could be anyone's.
 */
export class CallIds {
  /** Every id that has been seen, oldest first. */
  readonly #ids = new Map<string, EarlyCall | 'writing' | 'used'>();

  /** A reply has begun to write a call with this id. */
  see(id: string): void {
    if (this.#ids.has(id)) this.take(id)?.drop();
    else this.#set(id, 'writing');
  }

  /** Starts the call, if its id is still that call's alone. */
  start(id: string, start: () => EarlyCall): EarlyCall | undefined {
    if (this.#ids.get(id) !== 'writing') return undefined;
    const call = start();
    this.#ids.set(id, call);
    return call;
  }

  /** Uses the id up, and gives its early call if it has one. */
  take(id: string): EarlyCall | undefined {
    const call = this.#ids.get(id);
    this.#set(id, 'used');
    return typeof call === 'object' ? call : undefined;
  }

  #set(id: string, state: 'writing' | 'used'): void {
    this.#ids.delete(id);
    this.#ids.set(id, state);
    if (this.#ids.size > MAX_IDS) this.#ids.delete(this.#ids.keys().next().value!);
  }
}
