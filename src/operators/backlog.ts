import { type Observable, Subscription } from 'rxjs';
import { invalid, StepstreamError } from '../common/errors.js';
import { TextBuffer } from '../common/text-buffer.js';
import { subscribeWithin } from './subscribe-within.js';

export interface BacklogOptions {
  /** The most characters of events to keep for a reader that has fallen behind. Default 8 Mi. */
  maxBuffered?: number;
}

/** Once this many events wait, adjacent deltas are joined. */
const JOIN_FROM = 1024;
/** What an event costs besides its text. */
const EVENT_SIZE = 96;
/** One large event says nothing of a reader's speed, so it counts for at most this share of the limit. */
const LARGEST_SHARE = 1 / 8;

interface Delta {
  type: string;
  id?: string;
  text: string;
}

interface Entry<T> {
  value: T;
  size: number;
  /** A delta's text, once others have been joined to it. */
  joined: TextBuffer | undefined;
  next: Entry<T> | undefined;
}

function isDelta(value: unknown): value is Delta {
  const { type, text } = (value ?? {}) as { type?: unknown; text?: unknown };
  return typeof text === 'string' && typeof type === 'string' && type.endsWith('Delta');
}

function sizeOf(value: unknown, depth = 6): number {
  if (typeof value === 'string') return value.length;
  if (typeof value !== 'object' || value === null || depth === 0) return 0;
  return Object.values(value).reduce((sum: number, field) => sum + sizeOf(field, depth - 1), 0);
}

/** Lets a reader pull from an Observable, which cannot pause. A reader too far behind stops it, and gets an error. */
export class Backlog<T> {
  readonly #limit: number;
  readonly #subscription = new Subscription();
  readonly #wake: () => void;
  /** The waiting deltas that more can be joined to: the last run of one type, by id, since calls interleave. */
  readonly #joinable = new Map<string | undefined, Entry<T>>();
  #first: Entry<T> | undefined;
  #last: Entry<T> | undefined;
  #count = 0;
  #size = 0;
  #isEnded = false;
  #failure: { error: unknown } | undefined;

  /** `wake` is called whenever there is more to take. */
  constructor(source: Observable<T>, { maxBuffered = 2 ** 23 }: BacklogOptions, wake: () => void) {
    if (!(maxBuffered > 0)) throw invalid('maxBuffered must be a positive number');
    this.#limit = maxBuffered;
    this.#wake = wake;
    subscribeWithin(this.#subscription, source, {
      next: (value) => this.#add(value),
      error: (error: unknown) => this.#end({ error }),
      complete: () => this.#end(undefined),
    });
  }

  /** Undefined if nothing waits. After the last value it throws the source's error, once. */
  take(): IteratorResult<T, undefined> | undefined {
    const entry = this.#first;
    if (entry) {
      this.#first = entry.next;
      if (--this.#count === 0) this.#last = undefined;
      this.#size -= entry.size;
      if (this.#joinable.size && this.#joinable.get((entry.value as Delta).id) === entry)
        this.#joinable.clear();
      return { done: false, value: entry.joined ? { ...entry.value, text: entry.joined.text } : entry.value };
    }
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure.error;
    return this.#isEnded ? { done: true, value: undefined } : undefined;
  }

  /** Stops the source, and drops what waits. */
  close(): void {
    this.#first = this.#last = this.#failure = undefined;
    this.#isEnded = true;
    this.#subscription.unsubscribe();
  }

  #add(value: T): void {
    if (this.#size > this.#limit) {
      const message = `The reader fell more than maxBuffered (${this.#limit} characters) behind`;
      return this.#end({ error: new StepstreamError('slow_consumer', message) });
    }
    const mayJoin = this.#count >= JOIN_FROM && isDelta(value);
    if (this.#joinable.size && !(mayJoin && (this.#last!.value as Delta).type === value.type))
      this.#joinable.clear();
    const earlier = mayJoin ? this.#joinable.get(value.id) : undefined;
    const size = Math.min(
      earlier ? (value as Delta).text.length : EVENT_SIZE + sizeOf(value),
      this.#limit * LARGEST_SHARE,
    );
    this.#size += size;
    if (earlier) return this.#join(earlier, value as Delta, size);

    const entry: Entry<T> = { value, size, joined: undefined, next: undefined };
    if (mayJoin) this.#joinable.set(value.id, entry);
    if (this.#last) this.#last.next = entry;
    else this.#first = entry;
    this.#last = entry;
    this.#count++;
    this.#wake();
  }

  #join(entry: Entry<T>, { text }: Delta, size: number): void {
    if (!entry.joined) (entry.joined = new TextBuffer()).append((entry.value as Delta).text);
    entry.joined.append(text);
    entry.size += size;
  }

  #end(failure: { error: unknown } | undefined): void {
    this.#isEnded = true;
    this.#failure = failure;
    this.#subscription.unsubscribe();
    this.#wake();
  }
}
