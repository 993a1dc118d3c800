import { FrameWriter } from '../stream/wire/frame-writer.js';
import { type Lease, leaseLost } from './lease.js';
import type { Settings } from './options.js';
import type { Batch, StoredPause } from './store.js';

/**
 * The writing end of a live run. This server's readers get its frames at once, and the store as fast as it takes them.
 * A client that is ahead of the store can still go on at another server, which waits for the store to catch up.
 */
export class RunLog {
  readonly writer = new FrameWriter(() => this.#flush());
  readonly #settings: Settings;
  readonly #lease: Lease;
  #stored = 0;
  #storing: Promise<void> | undefined;

  constructor(settings: Settings, lease: Lease) {
    this.#settings = settings;
    this.#lease = lease;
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
      const at = this.position();
      writeLast();
      this.writer.end();
      const batch = { at, text: this.writer.take() };
      await this.#storing;
      await lease.wrapUp();
      if (lease.fault) return;
      if (!(await this.#append(batch, pause))) throw leaseLost();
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

  /** All that comes while the store is busy goes in the next batch. */
  async #store(): Promise<void> {
    const lease = this.#lease;
    const { log } = lease.feed;
    try {
      do {
        const batch = { at: this.#stored, text: log.slice(this.#stored) };
        this.#stored = log.length;
        if (!(await this.#append(batch))) throw leaseLost();
      } while (this.#stored < log.length && !lease.fault);
    } catch (error) {
      lease.lose(error);
    }
    this.#storing = undefined;
  }

  #append(batch: Batch, pause?: StoredPause): Promise<boolean> {
    const { store, insist, limits } = this.#settings;
    const { key } = this.#lease;
    // This is paid for each token, and memory is never slow to answer.
    if (store.isInProcess) return store.append(key, batch, limits, pause);
    return insist(() => store.append(key, batch, limits, pause));
  }
}
