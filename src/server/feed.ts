import { StepstreamError } from '../common/errors.js';
import type { Ask } from './patience.js';
import type { Batch, ChatStore, RunKey, Unsubscribe } from './store.js';

/** The most batches in one read of the store. */
const PAGE_SIZE = 256;

export interface Reader {
  /** The feed has more, or has ended. */
  wake(): void;
  /** Called each tick. */
  look(): void;
}

/** One run's frames past `after`, held once for all of its readers on this server. */
export class Feed {
  readonly after: number;
  readonly batches: Batch[] = [];
  readonly readers = new Set<Reader>();
  /** The number of the latest frame. */
  last: number;
  /** Set once no more will come. `fault` is why the run's own last frames will not. */
  ending: { fault?: unknown } | undefined;

  constructor(after: number) {
    this.after = this.last = after;
  }

  /** False if there is a gap before the batch. */
  add(batch: Batch): boolean {
    if (batch.first > this.last + 1) return false;
    if (this.ending) return true;
    if (batch.last > this.last) {
      this.batches.push(batch);
      this.last = batch.last;
    }
    if (batch.isFinal) this.ending = {};
    for (const reader of this.readers) reader.wake();
    return true;
  }

  end(fault?: unknown): void {
    this.ending ??= { fault };
    for (const reader of this.readers) reader.wake();
  }
}

interface Source {
  store: ChatStore;
  ask: Ask;
  tick: number;
  report: (error: unknown) => void;
}

/** Fills a feed from the store. Notices bring new frames at once, and a read each tick mends what they missed. */
function fillFromStore(
  { store, ask, report }: Source,
  key: RunKey,
  feed: Feed,
): { look(): void; stop(): void } {
  let isBehind = false;
  let isReading = false;
  let isStopped = false;

  const catchUp = async (): Promise<void> => {
    isBehind = true;
    if (isReading) return;
    isReading = true;
    try {
      while (isBehind && !isStopped && !feed.ending) {
        isBehind = false;
        const page = await ask(() => store.read(key, feed.last, PAGE_SIZE));
        for (const batch of page?.batches ?? []) feed.add(batch);
        if (page?.batches.length === PAGE_SIZE) isBehind = true;
        else if (page?.isOver) feed.end();
        else if (!page?.isLive && !feed.ending)
          throw new StepstreamError('run_lost', 'The server that ran this reply has stopped');
      }
    } catch (error) {
      report(error);
      feed.end(error);
    }
    isReading = false;
  };
  const notice = (batch?: Batch): void => {
    if (!batch || !feed.add(batch)) void catchUp();
  };
  const listening: Promise<Unsubscribe | void> = ask(() => store.onBatch(key, notice)).catch(report);
  void listening.then(catchUp);

  return {
    look: () => void catchUp(),
    stop() {
      isStopped = true;
      void listening.then((unsubscribe) => unsubscribe?.());
    },
  };
}

/** The feeds of one handler. A feed lasts while it has a reader, or while its run goes on in this process. */
export class Feeds {
  readonly #source: Source;
  readonly #open = new Map<string, Feed>();
  /** For each feed that is open: closes it if nothing needs it. */
  readonly #tidiers = new Map<Feed, () => void>();

  constructor(source: Source) {
    this.#source = source;
  }

  /** The feed of a run of this process, which fills it and calls `tidy` after its end. */
  host(key: RunKey): Feed {
    return this.#make(key, 0, true);
  }

  join(key: RunKey, after: number, reader: Reader): Feed {
    const open = this.#open.get(key.chat + key.run);
    const isShared = open && open.after <= after && !open.ending?.fault;
    const feed = isShared ? open : this.#make(key, after, false);
    feed.readers.add(reader);
    return feed;
  }

  leave(feed: Feed, reader: Reader): void {
    feed.readers.delete(reader);
    this.tidy(feed);
  }

  tidy(feed: Feed): void {
    this.#tidiers.get(feed)?.();
  }

  #make(key: RunKey, after: number, isHosted: boolean): Feed {
    const name = key.chat + key.run;
    const feed = new Feed(after);
    const filler = isHosted ? undefined : fillFromStore(this.#source, key, feed);
    const timer = setInterval(() => {
      for (const reader of feed.readers) reader.look();
      filler?.look();
    }, this.#source.tick);
    this.#open.set(name, feed);
    this.#tidiers.set(feed, () => {
      if (feed.readers.size || (isHosted && !feed.ending)) return;
      clearInterval(timer);
      filler?.stop();
      this.#tidiers.delete(feed);
      if (this.#open.get(name) === feed) this.#open.delete(name);
    });
    return feed;
  }
}
