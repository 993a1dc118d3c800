import type { Call } from './call.js';

const WARNING_THRESHOLD_MS = 100;

/** Adds up what a run would have saved if its tools that never said had `sideEffects: false`. */
export class UnmarkedDelay {
  readonly #names = new Set<string>();
  #ms = 0;

  /** Gives the warning, once. */
  add({ action, startedAt, endedAt }: Call, readyAt: number): string | undefined {
    if (startedAt === undefined || this.#ms > WARNING_THRESHOLD_MS) return undefined;
    // An earlier start hides no more of a call than it lasts.
    const lost = Math.min(startedAt - readyAt, endedAt! - startedAt);
    if (lost > 0) this.#names.add(action);
    this.#ms += lost;
    if (this.#ms <= WARNING_THRESHOLD_MS) return undefined;
    return `Waiting to start ${[...this.#names].join(', ')} has cost about ${this.#ms} ms. A tool that only reads starts early with sideEffects: false. Give the others sideEffects: true.`;
  }
}
