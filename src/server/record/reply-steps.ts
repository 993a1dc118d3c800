import type { Message } from '../../protocol/model.js';
import type { Checkpoint, RunEnd } from '../../protocol/run.js';
import type { Piece } from '../../stream/wire/pieces.js';
import type { Ending, StepEntry } from './entries.js';
import type { Turn } from './turns.js';

/** Turns a run's checkpoints into entries that hold only what is new. */
export class ReplySteps {
  /** The number of the turn's messages that came before this run. */
  readonly #before: number;
  /** The number of this run's messages that are final, and as JSON those of the step in progress. */
  #closed = 0;
  #open: string[];
  #hasActed: boolean;

  constructor({ messages, pause, hasActed }: Turn) {
    this.#before = pause?.after ?? messages.length;
    this.#open = messages.slice(this.#before).map((message) => JSON.stringify(message));
    this.#hasActed = hasActed;
  }

  noteSideEffect(): void {
    this.#hasActed = true;
  }

  checkpoint({ messages, open }: Checkpoint, pieces: Piece[]): StepEntry {
    // A side effect is recorded before it starts, and so before its event.
    return { ...this.#entry(messages, open, pieces), hasActed: this.#hasActed || open.length > 0 };
  }

  /** The step that waits is recorded as it will stand if the pause is dropped. */
  pause({ checkpoint }: RunEnd, pieces: Piece[]): StepEntry {
    const { messages, open, hasActed } = checkpoint!;
    this.#hasActed ||= hasActed;
    return { ...this.#entry(messages, open, pieces), end: { pausedAfter: this.#before + messages.length } };
  }

  /** If the run's `messages` do not close the step in progress, the model is told of it as the last checkpoint said. */
  end(messages: readonly Message[], pieces: Piece[], end: Ending): StepEntry {
    if (messages.length > this.#closed) return { ...this.#entry(messages, [], pieces), end };
    const keep = this.#before + this.#closed + this.#open.length;
    return { type: 'step', keep, messages: [], pieces, hasActed: this.#hasActed, end };
  }

  #entry(messages: readonly Message[], open: readonly Message[], pieces: Piece[]): StepEntry {
    const latest = [...messages.slice(this.#closed), ...open];
    const texts = latest.map((message) => JSON.stringify(message));
    let same = 0;
    while (same < texts.length && texts[same] === this.#open[same]) same++;
    const keep = this.#before + this.#closed + same;
    this.#open = texts.slice(messages.length - this.#closed);
    this.#closed = messages.length;
    return { type: 'step', keep, messages: latest.slice(same), pieces, hasActed: this.#hasActed };
  }
}
