import type { FrameSource } from '../stream/wire/event-stream.js';
import { errorFrames } from '../stream/wire/frames.js';
import { idLine } from './event-id.js';
import type { Feed, Reader } from './feed.js';
import type { Settings } from './options.js';
import { indexAfter, type RunKey } from './store.js';

/** The most characters that a client is given at once, and so all that it holds of its own. */
const MOST_AT_ONCE = 32_768;

/** One client's place in a run's feed. */
export class Follower implements FrameSource, Reader {
  readonly wake: () => void;
  readonly #settings: Settings;
  readonly #key: RunKey;
  #feed: Feed | undefined;
  /** The number of the last frame that is sent, or is in `#unsent`. */
  #position: number;
  #unsent = '';
  #isOver = false;
  #isClosed = false;
  /** The client has asked for frames since the last tick, or still waits for some. */
  #isWanted = true;

  constructor(settings: Settings, key: RunKey, after: number, wake: () => void) {
    this.#settings = settings;
    this.#key = key;
    this.#position = after;
    this.wake = wake;
    this.#feed = settings.feeds.join(key, after, this);
  }

  take(): string | undefined {
    if (this.#isClosed) return undefined;
    this.#isWanted = true;
    if (!this.#unsent && !this.#isOver) this.#refill();
    let frames = this.#unsent;
    if (frames.length > MOST_AT_ONCE) {
      const splitsPair = frames.codePointAt(MOST_AT_ONCE - 1)! > 0xffff;
      frames = frames.slice(0, splitsPair ? MOST_AT_ONCE - 1 : MOST_AT_ONCE);
    }
    this.#unsent = this.#unsent.slice(frames.length);
    if (!this.#isOver || this.#unsent) return frames;

    this.cancel();
    // If this fails, the reply is replayed once more.
    this.#settings.store.markSeen(this.#key).catch(() => {});
    return frames || undefined;
  }

  cancel(): void {
    this.#isClosed = true;
    this.#leave();
  }

  /** A client that has stalled is no reader: it holds no feed, and does not keep the run going. */
  look(): void {
    if (!this.#isWanted) return this.#leave();
    this.#isWanted = false;
    this.wake();
  }

  #leave(): void {
    if (this.#feed) this.#settings.feeds.leave(this.#feed, this);
    this.#feed = undefined;
  }

  #refill(): void {
    const feed = (this.#feed ??= this.#settings.feeds.join(this.#key, this.#position, this));
    const { batches, ending } = feed;
    if (this.#position >= feed.last && !ending) return;
    for (let i = indexAfter(batches, this.#position); i < batches.length; i++) {
      const { first, last, text } = batches[i]!;
      // A slice of a long batch shares its memory, but a text that is joined to it would be a copy.
      if (this.#unsent && this.#unsent.length + text.length > MOST_AT_ONCE) return;
      this.#unsent +=
        first > this.#position ? text : text.slice(text.indexOf(idLine(this.#key.run, this.#position + 1)));
      this.#position = last;
    }
    if (!ending) return;
    if (ending.fault) this.#unsent += errorFrames(this.#settings, ending.fault, this.#position > 0);
    this.#isOver = true;
  }
}
