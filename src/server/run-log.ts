import { idLine } from './event-id.js';
import { type Lease, leaseLost } from './lease.js';
import type { Settings } from './options.js';
import type { Batch, StoredPause } from './store.js';

/** The writing end of a live run: it numbers the frames, stores them, and then gives them to this server's readers. */
export class RunLog {
  readonly #settings: Settings;
  readonly #lease: Lease;
  #written = 0;
  #stored = 0;
  #unstored = '';
  #flushing: Promise<void> | undefined;
  #isEnding = false;

  constructor(settings: Settings, lease: Lease) {
    this.#settings = settings;
    this.#lease = lease;
  }

  /** The number of frames so far. */
  get length(): number {
    return this.#written;
  }

  write(frame: string): void {
    if (this.#lease.fault) return;
    this.#unstored += idLine(this.#lease.key.run, ++this.#written) + frame;
    if (!this.#isEnding) this.#flushing ??= this.#flush();
  }

  /** No client sees what `writeLast` writes before the chat is free and the pause stored. It never rejects. */
  async end(writeLast: () => void, pause: StoredPause | undefined): Promise<void> {
    const lease = this.#lease;
    this.#isEnding = true;
    try {
      writeLast();
      await this.#flushing;
      await lease.wrapUp();
      const batch = this.#takeBatch(true);
      if (!lease.fault) this.#share(batch, await this.#store(batch, pause));
      this.#settings.feeds.tidy(lease.feed);
    } catch (error) {
      lease.lose(error);
    }
  }

  /** Frames of one turn of the event loop go together, and so does all that comes while the store is busy. */
  async #flush(): Promise<void> {
    await Promise.resolve();
    try {
      while (this.#unstored && !this.#isEnding && !this.#lease.fault) {
        const batch = this.#takeBatch(false);
        this.#share(batch, await this.#store(batch));
      }
    } catch (error) {
      this.#lease.lose(error);
    }
    this.#flushing = undefined;
  }

  #takeBatch(isFinal: boolean): Batch {
    const batch = { first: this.#stored + 1, last: this.#written, text: this.#unstored, isFinal };
    this.#stored = this.#written;
    this.#unstored = '';
    return batch;
  }

  #store(batch: Batch, pause?: StoredPause): Promise<boolean> {
    const { store, insist, limits } = this.#settings;
    const append = (): Promise<boolean> => store.append(this.#lease.key, batch, limits, pause);
    // This is paid for each token, and memory is never slow to answer.
    return store.isInProcess ? append() : insist(append);
  }

  #share(batch: Batch, isStored: boolean): void {
    if (!isStored) throw leaseLost();
    this.#lease.feed.add(batch);
  }
}
