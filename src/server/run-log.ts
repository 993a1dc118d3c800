import { StepstreamError } from '../common/errors.js';
import { idLine } from './event-id.js';
import type { Limits } from './limits.js';
import type { ChatStore, RunKey } from './store.js';

/** Why a run must stop. All but the first are faults. */
export type Interruption = 'cancelled' | StepstreamError;

function leaseLost(): StepstreamError {
  return new StepstreamError('incomplete_stream', 'The run lost its hold on the chat');
}

/** The writing end of a live run: it numbers and stores the frames, and keeps the lease. */
export class RunLog {
  readonly #store: ChatStore;
  readonly #key: RunKey;
  readonly #limits: Limits;
  readonly #interrupt: (why: Interruption) => void;
  readonly #timer: ReturnType<typeof setInterval>;
  readonly #stopListening: Promise<(() => void) | void>;
  #written = 0;
  #stored = 0;
  #unstored = '';
  #ending: { pause: string | undefined } | undefined;
  #isStoring = false;
  #isClosed = false;
  #reads = 0;
  #readAt = performance.now();

  constructor(store: ChatStore, key: RunKey, limits: Limits, interrupt: (why: Interruption) => void) {
    this.#store = store;
    this.#key = key;
    this.#limits = limits;
    this.#interrupt = interrupt;
    this.#timer = setInterval(() => void this.#renew().catch(this.#fail), limits.tick);
    this.#stopListening = store.onCancel(key, () => interrupt('cancelled')).catch(this.#fail);
    // A cancellation may have come before anyone listened.
    this.#stopListening.then(() => this.#renew()).catch(this.#fail);
  }

  write(frame: string): void {
    if (this.#isClosed) return;
    this.#unstored += idLine(this.#key.run, ++this.#written) + frame;
    if (this.#isStoring) return;
    // Frames of one turn of the event loop go together, and so does all that comes while the store is busy.
    this.#isStoring = true;
    queueMicrotask(() => void this.#flush().catch(this.#fail));
  }

  /** Call it with the last frames, so that no client can see them before the chat is free and the pause stored. */
  end(pause?: string): void {
    this.#ending = { pause };
  }

  async #flush(): Promise<void> {
    while (this.#unstored) {
      const isFinal = this.#ending !== undefined;
      const batch = { first: this.#stored + 1, last: this.#written, text: this.#unstored, isFinal };
      [this.#stored, this.#unstored] = [this.#written, ''];
      if (isFinal) clearInterval(this.#timer);
      if (!(await this.#store.append(this.#key, batch, this.#limits, this.#ending?.pause))) throw leaseLost();
      if (isFinal) this.#close();
    }
    this.#isStoring = false;
  }

  async #renew(): Promise<void> {
    const standing = await this.#store.renew(this.#key, this.#limits);
    if (this.#ending) return;
    if (!standing) throw leaseLost();
    if (standing.reads !== this.#reads) [this.#reads, this.#readAt] = [standing.reads, performance.now()];
    if (standing.isCancelled || performance.now() - this.#readAt > this.#limits.unread)
      this.#interrupt('cancelled');
  }

  readonly #fail = (error: unknown): void => {
    if (this.#isClosed) return;
    this.#close();
    this.#interrupt(error as StepstreamError);
  };

  #close(): void {
    this.#isClosed = true;
    this.#unstored = '';
    clearInterval(this.#timer);
    void this.#stopListening.then((stop) => stop?.());
  }
}
