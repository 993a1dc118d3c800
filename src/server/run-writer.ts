import { FrameWriter } from '../stream/wire/frame-writer.js';
import { type Lease, leaseLost } from './lease.js';
import type { Settings } from './options.js';
import type { FrameBatch, StoredPause } from './store.js';

/** Milliseconds between batches while nobody reads the run from the store. */
const BATCH_EVERY = 250;

/**
 * The writing end of a live run. This server's readers get its frames at once, and the store gets them in batches. When
 * a client goes on at another server, that one's first read brings the store up to date, and no frame waits after that.
 */
export class RunWriter {
  readonly writer = new FrameWriter(() => this.#flush());
  readonly #settings: Settings;
  readonly #lease: Lease;
  #stored = 0;
  #storing: Promise<void> | undefined;
  #isUrgent = false;
  #endWait: (() => void) | undefined;

  constructor(settings: Settings, lease: Lease) {
    this.#settings = settings;
    this.#lease = lease;
    void lease.readElsewhere.then(() => this.#stopWaiting());
  }

  /** The offset after all that has been sent to the writer. */
  position(): number {
    this.#flush();
    return this.#lease.feed.log.length;
  }

  /** No client sees what `writeLast` writes before the chat is free and the pause stored. It never rejects. */
  async end(writeLast: () => void, pause: StoredPause | undefined): Promise<void> {
    const lease = this.#lease;
    try {
      this.#stopWaiting();
      const at = this.position();
      writeLast();
      this.writer.end();
      const batch = { at, text: this.writer.take() };
      await this.#storing;
      await lease.stopRenewing();
      if (lease.fault) return;
      await this.#append(batch, pause);
      lease.feed.add(batch);
      this.#settings.feeds.dropIfUnused(lease.feed);
    } catch (error) {
      lease.lose(error);
    }
  }

  #flush(): void {
    const { feed, fault } = this.#lease;
    const text = this.writer.take();
    if (fault || !text) return;
    feed.append(text);
    this.#storing ??= this.#store();
  }

  async #store(): Promise<void> {
    const lease = this.#lease;
    const { log } = lease.feed;
    try {
      do {
        const batch = { at: this.#stored, text: log.slice(this.#stored) };
        this.#stored = log.length;
        await this.#append(batch);
        if (!this.#isUrgent) await this.#wait();
      } while (this.#stored < log.length && !lease.fault);
    } catch (error) {
      lease.lose(error);
    }
    this.#storing = undefined;
  }

  async #append(batch: FrameBatch, pause?: StoredPause): Promise<void> {
    const { store, retryWithinLease, limits } = this.#settings;
    if (!(await retryWithinLease(() => store.append(this.#lease.key, batch, limits, pause))))
      throw leaseLost();
  }

  #wait(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, BATCH_EVERY);
      this.#endWait = () => resolve(clearTimeout(timer));
    });
  }

  #stopWaiting(): void {
    this.#isUrgent = true;
    this.#endWait?.();
  }
}
