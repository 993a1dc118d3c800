import type { FrameSource } from '../stream/wire/event-stream.js';
import { FrameReader } from '../stream/wire/frame-reader.js';
import { errorFrames } from '../stream/wire/frames.js';
import { eventIdPrefix } from './event-id.js';
import type { Feed } from './feed.js';
import type { Settings } from './options.js';
import type { RunKey } from './store.js';

/** One client's place in a run's feed. */
export class FeedReader implements FrameSource {
  readonly #wake: () => void;
  readonly #settings: Settings;
  readonly #key: RunKey;
  #feed: Feed | undefined;
  #reader: FrameReader;
  #timer: ReturnType<typeof setInterval> | undefined;
  #isClosed = false;
  /** The client has asked for frames since the last tick, or still waits for some. */
  #isWanted = true;

  constructor(settings: Settings, key: RunKey, after: number, wake: () => void) {
    this.#settings = settings;
    this.#key = key;
    this.#wake = wake;
    this.#reader = this.#join(after);
  }

  take(): string | undefined {
    if (this.#isClosed) return undefined;
    this.#isWanted = true;
    const reader = this.#reader;
    const frames = reader.take();
    if (reader.isOver) return this.#end(frames);
    if (frames) return frames;
    if (!this.#feed) {
      this.#reader = this.#join(reader.position);
      return this.take();
    }
    const { end } = this.#feed;
    return end ? this.#end(end.fault ? errorFrames(this.#settings, end.fault, reader.position > 0) : '') : '';
  }

  cancel(): void {
    this.#isClosed = true;
    this.#leave();
  }

  /** A client that has stalled is no reader, and does not keep the run going. */
  #tick(): void {
    if (!this.#isWanted) return this.#leave();
    this.#isWanted = false;
    this.#feed!.poll();
    this.#wake();
  }

  #join(after: number): FrameReader {
    this.#feed = this.#settings.feeds.join(this.#key, this.#wake);
    this.#timer = setInterval(() => this.#tick(), this.#settings.limits.tick);
    return new FrameReader(this.#feed.log, after, eventIdPrefix(this.#key.run));
  }

  #leave(): void {
    clearInterval(this.#timer);
    if (this.#feed) this.#settings.feeds.leave(this.#feed, this.#wake);
    this.#feed = undefined;
  }

  #end(lastFrames: string): string | undefined {
    this.cancel();
    // If this fails, the reply is replayed once more.
    this.#settings.store.markSeen(this.#key).catch(() => {});
    return lastFrames || undefined;
  }
}
