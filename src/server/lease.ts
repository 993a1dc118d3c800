import { onAbort } from '../common/callbacks.js';
import { hasCode, StepstreamError } from '../common/errors.js';
import { reportError } from '../stream/wire/frames.js';
import { digest } from './digest.js';
import { newRunId } from './event-id.js';
import type { Feed } from './feed.js';
import type { Chat } from './history.js';
import { Refusal } from './http.js';
import type { Settings } from './options.js';
import type { Ask } from './patience.js';
import type { Holder, RunKey, RunNotice, Unsubscribe } from './store.js';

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
    const { store, insist, limits } = settings;
    const stop = (): void => this.#stop.abort();
    this.key = key;
    this.feed = settings.feeds.host(key);
    this.readElsewhere = new Promise((resolve) => (this.#noteRead = resolve));
    this.#settings = settings;
    this.#timer = setInterval(() => this.#tick(), limits.tick);
    this.#ignoreClosing = onAbort(settings.running.timeIsUp, stop);
    const listen = (notice: RunNotice): void => (notice === 'cancel' ? stop() : this.#noteRead());
    this.#listening = insist(() => store.onNotice(key, listen)).catch((error) =>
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
    const { store, ask, limits } = this.#settings;
    const name = (this.#owner = await digest([owner]));
    if (await ask(() => store.takeSlot(name, this.key.chat, limits.runsPerOwner, limits))) return;
    throw new Refusal(429, `You have ${limits.runsPerOwner} replies running. Wait for one, or stop it.`);
  }

  /** Asks only while the lease holds. The store is asked first each time, as a process cannot tell that it was frozen. */
  whileHeld(ask: Ask): Ask {
    return async (question) => {
      await this.#renew();
      if (this.fault) throw this.fault;
      return ask(question);
    };
  }

  /** Call it before the run's final batch, so that a client which has seen the end can start another run. */
  async wrapUp(): Promise<void> {
    const { store, insist } = this.#settings;
    const owner = this.#owner;
    if (!this.#isRenewing) return;
    this.#isRenewing = false;
    clearInterval(this.#timer);
    this.#ignoreClosing();
    void this.#listening.then((unsubscribe) => unsubscribe?.());
    if (owner) await insist(() => store.freeSlot(owner, this.key.chat));
  }

  /** Frees the chat with no final batch. A store that cannot be told frees it when the lease lapses. */
  async release(fault: unknown = leaseLost()): Promise<void> {
    const { store, insist, limits, feeds } = this.#settings;
    this.feed.close(fault);
    feeds.dropIfUnused(this.feed);
    await Promise.allSettled([this.wrapUp(), insist(() => store.release(this.key, limits))]);
  }

  /** Frees the chat if the work fails. */
  async guard<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      const released = this.release();
      // A store that is down would only delay the news of it.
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
    // A slot that lapses only lets its owner start one run too many.
    if (this.#owner) store.takeSlot(this.#owner, this.key.chat, limits.runsPerOwner, limits).catch(() => {});
    void this.#renew();
  }

  async #renew(): Promise<void> {
    const { store, insist, limits } = this.#settings;
    if (!this.#isRenewing) return;
    try {
      const standing = await insist(() => store.renew(this.key, limits));
      if (!standing) throw leaseLost();
      if (standing.reads !== this.#reads || this.feed.readers.size) this.#readAt = performance.now();
      this.#reads = standing.reads;
      if (standing.reads) this.#noteRead();
      this.feed.nextPollAt = performance.now() + 2 * limits.tick;
      if (standing.isCancelled || performance.now() - this.#readAt > limits.unread) this.#stop.abort();
    } catch (error) {
      if (this.#isRenewing) this.lose(error);
    }
  }
}

/** Asks until `isDone` says so, for as long as a dead server's lease can last. Gives whether it did. */
export async function awaitChat({ limits }: Settings, isDone: () => Promise<boolean>): Promise<boolean> {
  const deadline = performance.now() + limits.lease + limits.tick;
  for (let wait = 2; !(await isDone()); wait = Math.min(wait * 2, 250)) {
    if (performance.now() > deadline) return false;
    await new Promise((resume) => setTimeout(resume, wait));
  }
  return true;
}

/** Takes the chat, and stops any run that has it, unless `yieldsTo` that run. Then it gives that run's key. */
export async function takeChat(
  settings: Settings,
  { key: chat, owner }: Chat,
  question: string,
  yieldsTo: (holder: Holder) => boolean,
): Promise<Lease | RunKey> {
  const { store, ask, insist, limits } = settings;
  const key = { chat, run: newRunId() };
  let taken: Lease | RunKey | undefined;
  let cancelled: string | undefined;
  await awaitChat(settings, async () => {
    const holder = await ask(() => store.start(key, question, limits, owner)).catch((error: unknown) => {
      // The store may yet carry out what it has not answered.
      insist(() => store.release(key, limits)).catch(() => {});
      throw error;
    });
    if (holder.run === key.run) taken = new Lease(settings, key);
    else if (yieldsTo(holder)) taken = { chat, run: holder.run };
    else if (holder.run !== cancelled) cancelled = await ask(() => store.cancel(chat));
    return taken !== undefined;
  });
  if (!taken) throw new Refusal(409, 'This chat is still answering, and did not stop. Try again.');
  return taken;
}
