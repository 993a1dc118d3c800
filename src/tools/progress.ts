import { delay } from '../common/timers.js';

/** This many reports pass at once. After them, one does in each interval. */
const BURST = 200;
const INTERVAL = 25;
/** A generator that never waits would keep every timer, and so its own time-out, from firing. */
const YIELDS_WITHOUT_PAUSE = 4096;

/** Passes a tool's progress on, thinned to the latest where it floods. */
export class ProgressReporter {
  readonly #send: (data: unknown) => void;
  #allowance = BURST;
  #held: { data: unknown } | undefined;
  #timer: ReturnType<typeof setInterval> | undefined;
  #isClosed = false;

  constructor(send: (data: unknown) => void) {
    this.#send = send;
  }

  report(data: unknown): void {
    if (this.#isClosed) return;
    this.#held = { data };
    this.#timer ??= setInterval(() => {
      this.#allowance = Math.min(BURST, this.#allowance + 1);
      this.#flush();
    }, INTERVAL);
    if (this.#allowance > 0) this.#flush();
  }

  /** The last report always arrives, and none comes after it. */
  close(): void {
    this.#isClosed = true;
    clearInterval(this.#timer);
    this.#flush();
  }

  #flush(): void {
    const held = this.#held;
    if (!held) return;
    this.#held = undefined;
    this.#allowance--;
    this.#send(held.data);
  }
}

function isGenerator(value: unknown): value is AsyncGenerator {
  return value instanceof Object && Symbol.asyncIterator in value && 'next' in value;
}

/** What a tool's return value comes to. A generator's yields are progress, and its last value is the result. */
export async function resultOf(
  returned: unknown,
  progress: ProgressReporter,
  signal: AbortSignal,
): Promise<unknown> {
  const generator = await returned;
  if (!isGenerator(generator)) return generator;
  let last: unknown;
  for (let count = 1; !signal.aborted; count++) {
    const { done, value } = (await generator.next()) as { done?: boolean; value: unknown };
    if (done) return value === undefined ? last : value;
    progress.report((last = value));
    if (count % YIELDS_WITHOUT_PAUSE === 0) await delay(0, signal);
  }
  await generator.return?.(undefined);
  throw signal.reason;
}
