import { onAbort } from '../common/callbacks.js';
import { hasCode, StepstreamError } from '../common/errors.js';
import { reportError } from '../stream/wire/frames.js';
import { digest } from './digest.js';
import { newRunId } from './event-id.js';
import type { Feed } from './feed.js';
import type { Chat } from './history.js';
import { RequestError } from './http.js';
import type { Settings } from './options.js';
import type { WithRetry } from './retry.js';
import type { LeaseHolder, RunKey, RunNotice, Unsubscribe } from './store.js';

export function leaseLost(): StepstreamError {
  return new StepstreamError('run_lost', 'The run lost its hold on the chat');
}

/** A run's hold on its chat. It is renewed until it ends, and tells the run when to stop. */
export class Lease {
  readonly key: RunKey;
  readonly feed: Feed;
  /** Why the lease was lost, if it was. */
  fault: unknown;
  /** Resolves once somebody reads the run from the store. */
  readonly readElsewhere: Promise<void>;
  #noteRead!: () => void;
  readonly #settings: Settings;
  readonly #stop = new AbortController();
  readonly #timer: ReturnType<typeof setInterval>;
  readonly #listening: Promise<Unsubscribe | void>;
  readonly #ignoreClosing: () => void;
  /** The owner's digest, once the run counts among that owner's. */
  #owner: string | undefined;
  #isRenewing = true;
  #readAt = performance.now();
  #reads = 0;

  constructor(settings: Settings, key: RunKey) {
    const { store, retryWithinLease, limits } = settings;
    const stop = (): void => this.#stop.abort();
    this.key = key;
    this.feed = settings.feeds.host(key);
    this.readElsewhere = new Promise((resolve) => (this.#noteRead = resolve));
    this.#settings = settings;
    this.#timer = setInterval(() => this.#tick(), limits.tick);
    this.#ignoreClosing = onAbort(settings.activeRuns.deadline, stop);
    const listen = (notice: RunNotice): void => (notice === 'cancel' ? stop() : this.#noteRead());
    this.#listening = retryWithinLease(() => store.onNotice(key, listen)).catch((error) =>
      reportError(settings, error),
    );
    // A notice may have come before anyone listened.
    void this.#listening.then(() => this.#renew());
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** Counts the run among its owner's, or refuses it. */
  async takeSlot(owner: string): Promise<void> {
    const { store, withRetry, limits } = this.#settings;
    const name = (this.#owner = await digest([owner]));
    if (await withRetry(() => store.takeSlot(name, this.key.chat, limits.runsPerOwner, limits))) return;
    throw new RequestError(429, `You have ${limits.runsPerOwner} replies running. Wait for one, or stop it.`);
  }

  /** Calls only while the lease holds. It renews the lease first each time, as a process cannot tell that it was frozen. */
  whileHeld(withRetry: WithRetry): WithRetry {
    return async (call) => {
      await this.#renew();
      if (this.fault) throw this.fault;
      return withRetry(call);
    };
  }

  /** Call it before the run's final batch, so that a client which has seen the end can start another run. */
  async stopRenewing(): Promise<void> {
    const { store, retryWithinLease } = this.#settings;
    const owner = this.#owner;
    if (!this.#isRenewing) return;
    this.#isRenewing = false;
    clearInterval(this.#timer);
    this.#ignoreClosing();
    void this.#listening.then((unsubscribe) => unsubscribe?.());
    if (owner) await retryWithinLease(() => store.freeSlot(owner, this.key.chat));
  }

  /** Frees the chat with no final batch. A store that cannot be told frees it when the lease expires. */
  async release(fault: unknown = leaseLost()): Promise<void> {
    const { store, retryWithinLease, limits, feeds } = this.#settings;
    this.feed.close(fault);
    feeds.dropIfUnused(this.feed);
    await Promise.allSettled([this.stopRenewing(), retryWithinLease(() => store.release(this.key, limits))]);
  }

  /** Frees the chat if the work fails. */
  async releaseOnError<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      const released = this.release();
      // Waiting for a store that is down would only delay the error.
      if (!hasCode(error, 'store_unavailable')) await released;
      throw error;
    }
  }

  lose(fault: unknown): void {
    if (this.fault) return;
    this.fault = fault;
    reportError(this.#settings, fault);
    void this.release(fault);
    this.#stop.abort();
  }

  #tick(): void {
    const { store, limits } = this.#settings;
    // A slot that expires only lets its owner start one run too many.
    if (this.#owner) store.takeSlot(this.#owner, this.key.chat, limits.runsPerOwner, limits).catch(() => {});
    void this.#renew();
  }

  async #renew(): Promise<void> {
    const { store, retryWithinLease, limits } = this.#settings;
    if (!this.#isRenewing) return;
    try {
      const status = await retryWithinLease(() => store.renew(this.key, limits));
      if (!status) throw leaseLost();
      if (status.reads !== this.#reads || this.feed.readers.size) this.#readAt = performance.now();
      this.#reads = status.reads;
      if (status.reads) this.#noteRead();
      this.feed.nextPollAt = performance.now() + 2 * limits.tick;
      if (status.isCancelled || performance.now() - this.#readAt > limits.unread) this.#stop.abort();
    } catch (error) {
      if (this.#isRenewing) this.lose(error);
    }
  }
}

/** Polls `isDone` for as long as a dead server's lease can last. False if it never held. */
export async function pollWithinLease(
  { limits }: Settings,
  isDone: () => Promise<boolean>,
): Promise<boolean> {
  const deadline = performance.now() + limits.lease + limits.tick;
  for (let wait = 2; !(await isDone()); wait = Math.min(wait * 2, 250)) {
    if (performance.now() > deadline) return false;
    await new Promise((resume) => setTimeout(resume, wait));
  }
  return true;
}

/** Takes the chat, and stops any run that has it, unless `insteadOfStopping` gives something else to do. */
export async function takeChat<Other = never>(
  settings: Settings,
  { key: chat, owner }: Chat,
  postDigest: string,
  insteadOfStopping?: (holder: LeaseHolder) => Promise<Other | undefined>,
): Promise<Lease | Other> {
  const { store, withRetry, retryWithinLease, limits } = settings;
  const key = { chat, run: newRunId() };
  let taken: Lease | Other | undefined;
  let cancelled: string | undefined;
  await pollWithinLease(settings, async () => {
    const holder = await withRetry(() => store.start(key, postDigest, limits, owner)).catch(
      (error: unknown) => {
        // The store may yet carry out what it has not answered.
        retryWithinLease(() => store.release(key, limits)).catch(() => {});
        throw error;
      },
    );
    if (holder.run === key.run) taken = new Lease(settings, key);
    else if (holder.run !== cancelled) {
      taken = await insteadOfStopping?.(holder);
      if (!taken) cancelled = await withRetry(() => store.cancel(chat, holder.run));
    }
    return taken !== undefined;
  });
  if (!taken) throw new RequestError(409, 'This chat is still answering, and did not stop. Try again.');
  return taken;
}
