import { idLine } from './event-id.js';
import { type Lease, leaseLost } from './lease.js';
import type { Settings } from './options.js';
import type { StoredPause } from './store.js';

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
      if (!lease.fault) await this.#append(true, pause);
      this.#settings.feeds.tidy(lease.feed);
    } catch (error) {
      lease.lose(error);
    }
  }

  /** Frames of one turn of the event loop go together, and so does all that comes while the store is busy. */
  async #flush(): Promise<void> {
    await Promise.resolve();
    try {
      while (this.#unstored && !this.#isEnding && !this.#lease.fault) await this.#append(false);
    } catch (error) {
      this.#lease.lose(error);
    }
    this.#flushing = undefined;
  }

  async #append(isFinal: boolean, pause?: StoredPause): Promise<void> {
    const { store, insist, limits } = this.#settings;
    const { key, feed } = this.#lease;
    const batch = { first: this.#stored + 1, last: this.#written, text: this.#unstored, isFinal };
    this.#stored = this.#written;
    this.#unstored = '';
    if (!(await insist(() => store.append(key, batch, limits, pause)))) throw leaseLost();
    feed.add(batch);
  }
}
