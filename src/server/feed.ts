import { StepstreamError } from '../common/errors.js';
import { endsLog, FrameLog } from '../stream/wire/frame-log.js';
import type { Ask } from './patience.js';
import type { Batch, ChatStore, RunKey, Unsubscribe } from './store.js';

export interface FeedReader {
  /** The feed has more, or has ended. */
  wake(): void;
  tick(): void;
}

/** One run's frames, held once for all of its readers on this server. */
export class Feed {
  readonly log = new FrameLog();
  readonly readers = new Set<FeedReader>();
  /** Set once no more will come. `fault` is why the run's own last frames will not. */
  end: { fault?: unknown } | undefined;

  append(text: string): void {
    if (this.end) return;
    this.log.append(text);
    for (const reader of this.readers) reader.wake();
  }

  /** Adds what is new in the batch. False if there is a gap before it. */
  add({ at, text }: Batch): boolean {
    const known = this.log.length - at;
    if (known < 0) return false;
    if (known < text.length) this.append(text.slice(known));
    if (endsLog(text)) this.close();
    return true;
  }

  close(fault?: unknown): void {
    this.end ??= { fault };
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
): { tick(): void; stop(): void } {
  let isBehind = false;
  let isReading = false;
  let isStopped = false;

  const catchUp = async (): Promise<void> => {
    isBehind = true;
    if (isReading) return;
    isReading = true;
    try {
      while (isBehind && !isStopped && !feed.end) {
        isBehind = false;
        const page = await ask(() => store.read(key, feed.log.length));
        if (page) feed.add(page);
        if (!page?.isLive && !feed.end)
          throw new StepstreamError('run_lost', 'The server that ran this reply has stopped');
      }
    } catch (error) {
      report(error);
      feed.close(error);
    }
    isReading = false;
  };
  const notice = (batch?: Batch): void => {
    if (!batch || !feed.add(batch)) void catchUp();
  };
  const listening: Promise<Unsubscribe | void> = ask(() => store.onBatch(key, notice)).catch(report);
  void listening.then(catchUp);

  return {
    tick: () => void catchUp(),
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
    return this.#make(key, true);
  }

  join(key: RunKey, reader: FeedReader): Feed {
    const open = this.#open.get(key.chat + key.run);
    const isShared = open && !open.end?.fault;
    const feed = isShared ? open : this.#make(key, false);
    feed.readers.add(reader);
    return feed;
  }

  leave(feed: Feed, reader: FeedReader): void {
    feed.readers.delete(reader);
    this.tidy(feed);
  }

  tidy(feed: Feed): void {
    this.#tidiers.get(feed)?.();
  }

  #make(key: RunKey, isHosted: boolean): Feed {
    const name = key.chat + key.run;
    const feed = new Feed();
    const filler = isHosted ? undefined : fillFromStore(this.#source, key, feed);
    const timer = setInterval(() => {
      for (const reader of feed.readers) reader.tick();
      filler?.tick();
    }, this.#source.tick);
    this.#open.set(name, feed);
    this.#tidiers.set(feed, () => {
      if (feed.readers.size || (isHosted && !feed.end)) return;
      clearInterval(timer);
      filler?.stop();
      this.#tidiers.delete(feed);
      if (this.#open.get(name) === feed) this.#open.delete(name);
    });
    return feed;
  }
}
