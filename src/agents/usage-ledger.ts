import type { TapObserver } from 'rxjs';
import type { ModelChunk, Usage } from '../protocol/model.js';
import type { RunState } from '../protocol/run.js';
import { addUsage, ZERO_USAGE } from '../protocol/usage.js';

/** Adds each request's usage to a run's state as soon as any of it is known. */
export class UsageLedger {
  readonly #state: RunState;
  /** For each open request, whether more usage is still to come. */
  readonly #open = new Set<() => boolean>();

  constructor(state: RunState) {
    this.#state = state;
  }

  open(): Partial<TapObserver<string | ModelChunk>> {
    let counted: Usage | undefined;
    let isKnown = false;
    /** A model that gives bare strings never reports usage, so nothing is missing. */
    let givesStrings = false;
    const isOwed = (): boolean => !isKnown && (counted !== undefined || !givesStrings);

    const meter = (usage: Usage, isFinal = false): void => {
      if (counted) addUsage(this.#state.usage, counted, -1);
      addUsage(this.#state.usage, (counted = usage));
      isKnown = isFinal;
    };
    const next = (chunk: string | ModelChunk): void => {
      if (typeof chunk === 'string') givesStrings = true;
      else if (chunk?.type === 'usage') meter(chunk.usage, chunk.final);
      else if (chunk?.type === 'finish' && chunk.usage) meter({ ...ZERO_USAGE, ...chunk.usage }, true);
    };
    const finalize = (): void => {
      this.#open.delete(isOwed);
      if (isOwed()) this.#state.usageIncomplete = true;
    };
    this.#open.add(isOwed);
    return { next, finalize };
  }

  /** The run is ending, with whatever requests are still open. */
  close(): void {
    if ([...this.#open].some((isOwed) => isOwed())) this.#state.usageIncomplete = true;
  }
}
