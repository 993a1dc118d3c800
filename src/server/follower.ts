import { StepstreamError } from '../common/errors.js';
import type { FrameSource } from '../wire/event-stream.js';
import { idLine } from './event-id.js';
import { type Batch, type ChatStore, PAGE_SIZE, type RunKey } from './store.js';

/** Past this many characters, a slow reader's frames are left in the store until it asks for them. */
const MAX_HELD = 65_536;

function serverGone(): StepstreamError {
  return new StepstreamError('incomplete_stream', 'The server that ran this reply has stopped');
}

/** The reading end of a run. Notices bring new frames at once, and a look at the store each tick mends what they missed. */
export class Follower implements FrameSource {
  readonly #store: ChatStore;
  readonly #key: RunKey;
  readonly #tick: number;
  readonly #wake: () => void;
  readonly #describe: (error: unknown, hasBegun: boolean) => string;
  /** The number of the last frame that is held or sent. */
  #position: number;
  #held = '';
  #isOver = false;
  /** The store may have frames of which no notice will come. */
  #isBehind = true;
  #isReading = false;
  /** The client has asked for frames since the last tick, or still waits for some. */
  #isWanted = true;
  #watch: { timer: ReturnType<typeof setInterval>; listening: Promise<(() => void) | void> } | undefined;

  /** `describe` gives the frames that end a stream with an error. */
  constructor(
    { store, key, after, tick }: { store: ChatStore; key: RunKey; after: number; tick: number },
    wake: () => void,
    describe: (error: unknown, hasBegun: boolean) => string,
  ) {
    this.#store = store;
    this.#key = key;
    this.#position = after;
    this.#tick = tick;
    this.#wake = wake;
    this.#describe = describe;
  }

  take(): string | undefined {
    const frames = this.#held;
    this.#held = '';
    this.#isWanted = true;
    if (this.#isOver) return frames || undefined;
    this.#watch ??= {
      timer: setInterval(() => this.#look(), this.#tick),
      listening: this.#store
        .onBatch(this.#key, (batch) => this.#notice(batch))
        .catch((error: unknown) => this.#fail(error)),
    };
    if (this.#isBehind) void this.#catchUp();
    return frames;
  }

  cancel(): void {
    this.#isOver = true;
    this.#unwatch();
  }

  #unwatch(): void {
    clearInterval(this.#watch?.timer);
    void this.#watch?.listening.then((stop) => stop?.());
    this.#watch = undefined;
  }

  /** A client that has stalled is no reader: it costs nothing, and does not keep the run going. */
  #look(): void {
    this.#isBehind = true;
    if (!this.#isWanted) return this.#unwatch();
    this.#isWanted = false;
    this.#wake();
  }

  #notice(batch: Batch): void {
    if (batch.first > this.#position + 1 || this.#held.length > MAX_HELD) this.#isBehind = true;
    else this.#hold(batch);
    this.#wake();
  }

  #hold({ first, last, text, isFinal }: Batch): void {
    if (this.#isOver || last <= this.#position) return;
    this.#held +=
      first > this.#position ? text : text.slice(text.indexOf(idLine(this.#key.run, this.#position + 1)));
    this.#position = last;
    if (isFinal) this.cancel();
  }

  async #catchUp(): Promise<void> {
    if (this.#isReading) return;
    this.#isReading = true;
    try {
      await this.#watch?.listening;
      this.#isBehind = false;
      const log = await this.#store.read(this.#key, this.#position);
      for (const batch of log?.batches ?? []) this.#hold(batch);
      if (log?.batches.length === PAGE_SIZE) this.#isBehind = true;
      else if (log?.isOver) this.cancel();
      else if (!log?.isLive) throw serverGone();
    } catch (error) {
      this.#fail(error);
    }
    this.#isReading = false;
    this.#wake();
  }

  #fail(error: unknown): void {
    if (this.#isOver) return;
    this.#held += this.#describe(error, this.#position > 0);
    this.cancel();
    this.#wake();
  }
}
