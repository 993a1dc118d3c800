import { type Observable, Subject, takeUntil } from 'rxjs';
import { invalid, StepstreamError } from '../common/errors.js';

export interface BacklogOptions {
  /** The most characters of events to keep for a reader that has fallen behind. Default 8 Mi. */
  maxBuffered?: number;
}

/** Once this many events wait, adjacent deltas are joined. */
const JOIN_FROM = 1024;
/** What an event costs besides its text. */
const EVENT_SIZE = 32;

interface Entry<T> {
  value: T;
  size: number;
  next?: Entry<T>;
}

function isDelta(value: unknown): value is { type: string; text: string } {
  const { type, text } = (value ?? {}) as { type?: unknown; text?: unknown };
  return typeof text === 'string' && typeof type === 'string' && type.endsWith('Delta');
}

function sizeOf(value: unknown, depth = 6): number {
  if (typeof value === 'string') return value.length;
  if (typeof value !== 'object' || value === null || depth === 0) return 0;
  return Object.values(value).reduce((sum: number, field) => sum + sizeOf(field, depth - 1), 0);
}

/** Lets a reader pull from an Observable, which cannot pause. A reader too far behind stops it, and gets an error. */
export class Backlog<T> implements AsyncIterableIterator<T> {
  readonly #limit: number;
  readonly #stop = new Subject<void>();
  readonly #readers: (() => void)[] = [];
  #first: Entry<T> | undefined;
  #last: Entry<T> | undefined;
  #count = 0;
  #size = 0;
  #isEnded = false;
  #failure: { error: unknown } | undefined;

  constructor(source: Observable<T>, { maxBuffered = 2 ** 23 }: BacklogOptions = {}) {
    if (!(maxBuffered > 0)) throw invalid('maxBuffered must be a positive number');
    this.#limit = maxBuffered;
    source.pipe(takeUntil(this.#stop)).subscribe({
      next: (value) => this.#add(value),
      error: (error: unknown) => this.#end({ error }),
      complete: () => this.#end(this.#failure),
    });
  }

  async next(): Promise<IteratorResult<T, undefined>> {
    while (!this.#first && !this.#isEnded) await new Promise<void>((wake) => this.#readers.push(wake));
    const entry = this.#first;
    if (entry) {
      this.#first = entry.next;
      if (--this.#count === 0) this.#last = undefined;
      this.#size -= entry.size;
      return { done: false, value: entry.value };
    }
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure.error;
    return { done: true, value: undefined };
  }

  async return(): Promise<IteratorResult<T, undefined>> {
    this.#first = this.#last = this.#failure = undefined;
    this.#stop.next();
    return { done: true, value: undefined };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  #add(value: T): void {
    if (this.#size > this.#limit) {
      const message = `The reader fell more than maxBuffered (${this.#limit} characters) behind`;
      this.#failure = { error: new StepstreamError('slow_consumer', message) };
      return this.#stop.next();
    }
    const last = this.#last;
    if (
      this.#count >= JOIN_FROM &&
      isDelta(value) &&
      isDelta(last?.value) &&
      last.value.type === value.type
    ) {
      last.value = { ...value, text: last.value.text + value.text };
      last.size += value.text.length;
      this.#size += value.text.length;
      return;
    }
    const entry = (this.#last = { value, size: EVENT_SIZE + sizeOf(value) });
    if (last) last.next = entry;
    else this.#first = entry;
    this.#count++;
    this.#size += entry.size;
    this.#readers.shift()?.();
  }

  #end(failure: { error: unknown } | undefined): void {
    this.#isEnded = true;
    this.#failure = failure;
    for (const wake of this.#readers.splice(0)) wake();
  }
}
