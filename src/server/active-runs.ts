/** A request adds its run while it is awaited. */
async function drain(work: Set<Promise<unknown>>): Promise<true> {
  while (work.size) await Promise.allSettled(work);
  return true;
}

async function settlesWithin(limit: number, work: Set<Promise<unknown>>): Promise<boolean> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<false>((resolve) => (timer = setTimeout(resolve, limit, false)));
  const isInTime = await Promise.race([drain(work), late]);
  clearTimeout(timer);
  return isInTime;
}

/** The runs of one handler, from their requests to their ends, so that it can close. */
export class ActiveRuns {
  readonly #work = new Set<Promise<unknown>>();
  readonly #controller = new AbortController();
  #closing: Promise<void> | undefined;

  get isClosing(): boolean {
    return this.#closing !== undefined;
  }

  /** It fires when `close` has waited long enough. */
  get deadline(): AbortSignal {
    return this.#controller.signal;
  }

  add(work: Promise<unknown>): void {
    const forget = (): boolean => this.#work.delete(work);
    this.#work.add(work);
    work.then(forget, forget);
  }

  /** Runs that are stopped at the limit get `grace` more, to store what they did. */
  close(limit: number, grace: number): Promise<void> {
    return (this.#closing ??= settlesWithin(limit, this.#work).then(async (isInTime) => {
      if (isInTime) return;
      this.#controller.abort();
      await settlesWithin(grace, this.#work);
    }));
  }
}
