import { StepstreamError } from '../common/errors.js';
import { endsLog, FrameLog } from '../stream/wire/frame-log.js';
import type { Limits } from './limits.js';
import type { WithRetry } from './retry.js';
import type { FrameBatch, ChatStore, RunKey, Unsubscribe } from './store.js';

interface FeedSource {
  store: ChatStore;
  withRetry: WithRetry;
  limits: Limits;
  report: (error: unknown) => void;
}

/** One run's frames, held once for all of its readers on this server. */
export class Feed {
  readonly key: RunKey;
  readonly log = new FrameLog();
  /** Each is called when the feed has more, or has ended. */
  readonly readers = new Set<() => void>();
  /** Set once no more will come. `fault` says why the run's own last frames are missing. */
  end: { fault?: unknown } | undefined;
  /** Before this time, the store is not polled. A run of this process keeps postponing it. */
  nextPollAt = 0;
  /** Set if the store's notices fill the feed, and not a run of this process. */
  subscription: Promise<Unsubscribe | void> | undefined;
  readonly #source: FeedSource;
  #isBehind = false;
  #isReading = false;

  constructor(source: FeedSource, key: RunKey) {
    this.#source = source;
    this.key = key;
  }

  append(text: string): void {
    if (this.end) return;
    this.log.append(text);
    for (const wake of this.readers) wake();
  }

  /** Adds what is new in the batch. False if there is a gap before it. */
  add({ at, text }: FrameBatch): boolean {
    const known = this.log.length - at;
    if (known < 0) return false;
    if (known < text.length) this.append(text.slice(known));
    if (endsLog(text)) this.close();
    return true;
  }

  close(fault?: unknown): void {
    this.end ??= { fault };
    for (const wake of this.readers) wake();
  }

  subscribe(): void {
    const { store, withRetry, report } = this.#source;
    const notice = (batch?: FrameBatch): void => {
      if (!batch || !this.add(batch)) void this.#catchUp();
    };
    this.subscription = withRetry(() => store.onBatch(this.key, notice)).catch(report);
    void this.subscription.then(() => this.#catchUp());
  }

  /** Finds what notices have missed, and whether the run has died. */
  poll(): void {
    if (performance.now() >= this.nextPollAt) void this.#catchUp();
  }

  async #catchUp(): Promise<void> {
    const { store, withRetry, limits, report } = this.#source;
    this.#isBehind = true;
    if (this.#isReading) return;
    this.#isReading = true;
    this.nextPollAt = performance.now() + limits.tick * 0.9;
    try {
      while (this.#isBehind && !this.end) {
        this.#isBehind = false;
        const page = await withRetry(() => store.read(this.key, this.log.length));
        if (page) this.add(page);
        if (!page?.isLive)
          throw new StepstreamError('run_lost', 'The server that ran this reply has stopped');
      }
    } catch (error) {
      if (!this.end) report(error);
      this.close(error);
    }
    this.#isReading = false;
  }
}

/** The feeds of one handler. A feed lasts while it has a reader, or while its run goes on in this process. */
export class Feeds {
  readonly #source: FeedSource;
  readonly #open = new Map<string, Feed>();

  constructor(source: FeedSource) {
    this.#source = source;
  }

  /** The feed of a run of this process, which fills it and calls `dropIfUnused` after its end. */
  host(key: RunKey): Feed {
    // A serverless host can end a run with no notice.
    const silentSince = performance.now() - this.#source.limits.lease;
    for (const [run, feed] of this.#open)
      if (!feed.readers.size && feed.nextPollAt < silentSince) this.#open.delete(run);
    return this.#add(key);
  }

  join(key: RunKey, wake: () => void): Feed {
    let feed = this.#open.get(key.chat + key.run);
    if (!feed || feed.end?.fault) (feed = this.#add(key)).subscribe();
    feed.readers.add(wake);
    return feed;
  }

  leave(feed: Feed, wake: () => void): void {
    feed.readers.delete(wake);
    this.dropIfUnused(feed);
  }

  dropIfUnused(feed: Feed): void {
    if (feed.readers.size || (!feed.subscription && !feed.end)) return;
    feed.close();
    void feed.subscription?.then((unsubscribe) => unsubscribe?.());
    const name = feed.key.chat + feed.key.run;
    if (this.#open.get(name) === feed) this.#open.delete(name);
  }

  #add(key: RunKey): Feed {
    const feed = new Feed(this.#source, key);
    feed.nextPollAt = performance.now();
    this.#open.set(key.chat + key.run, feed);
    return feed;
  }
}
