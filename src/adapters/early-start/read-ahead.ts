/** Past this many, a generator waits for the framework, as it would have from the start. */
const MAX_AHEAD = 1000;

export function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === 'object' && value !== null && Symbol.asyncIterator in value;
}

/** Runs a generator tool before anyone reads it, and keeps what it yields. */
export class ReadAhead {
  readonly #iterator: AsyncIterator<unknown, unknown>;
  readonly #check: (value: unknown) => void;
  readonly #steps: Promise<IteratorResult<unknown, unknown>>[] = [];
  #isAhead = true;

  /** `check` throws for a value that must not be passed on. */
  constructor(source: AsyncIterable<unknown>, check: (value: unknown) => void) {
    this.#iterator = source[Symbol.asyncIterator]();
    this.#check = check;
  }

  async fill(): Promise<void> {
    while (this.#isAhead && this.#steps.length < MAX_AHEAD) {
      const step = this.#pull();
      this.#steps.push(step);
      if ((await step).done) return;
    }
  }

  next(): Promise<IteratorResult<unknown, unknown>> {
    this.#isAhead = false;
    return this.#steps.shift() ?? this.#pull();
  }

  async close(): Promise<void> {
    this.#isAhead = false;
    await this.#iterator.return?.();
  }

  async #pull(): Promise<IteratorResult<unknown, unknown>> {
    const step = await this.#iterator.next();
    this.#check(step.value);
    return step;
  }
}
