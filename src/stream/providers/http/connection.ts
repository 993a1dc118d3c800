import { drain, pullBody } from './response-body.js';

/** Node's `fetch` closes a connection after 4 s of silence, and after 3 s if a Node server is at the other end. */
const PING_EVERY_MS = 2800;
const MAX_PINGS = 100;
const PING_TIMEOUT_MS = 2000;
/** How long a request waits for the connection to come free, as a handshake would take longer. */
const MAX_WAIT_MS = { ping: 100, body: 20 };

/** Keeps one of `fetch`'s connections to an origin ready for a client's next request. */
export class Connection {
  readonly #origin: string;
  #holders = 0;
  #pingsLeft = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #ping: AbortController | undefined;
  #busy: { until: number; waiters: (() => void)[] } | undefined;
  #drainingBodies = 0;
  #usedAt = 0;

  constructor(origin: string) {
    this.#origin = origin;
  }

  /**
   * Defined while the connection is about to come free. Each caller gets a promise and a timer of its own, since a
   * serverless host drops those of a request that has ended.
   */
  whenFree(): Promise<void> | undefined {
    const busy = this.#busy;
    const left = busy ? busy.until - Date.now() : 0;
    if (!busy || left <= 0) return undefined;
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, left);
      busy.waiters.push(resolve, () => clearTimeout(timer));
    });
  }

  /** All holders share one ping, which has no key, path or body. A browser keeps its connections itself. */
  keepWarm(signal: AbortSignal): void {
    if (signal.aborted || 'document' in globalThis) return;
    const isPinging = this.#holders++ > 0 && this.#pingsLeft > 0;
    this.#pingsLeft = MAX_PINGS;
    // The silence counts from the connection's last use, since several short tools add up to a long wait.
    const left = this.#usedAt + PING_EVERY_MS - Date.now();
    if (!isPinging)
      this.#pingAfter(this.#drainingBodies ? MAX_WAIT_MS.ping : left > 0 ? left : PING_EVERY_MS);
    const release = (): void => {
      if (--this.#holders) return;
      clearTimeout(this.#timer);
      // To abort a ping is to close its connection, so one that is about to end may.
      const ping = this.#ping;
      void Promise.resolve(ping && this.whenFree()).then(() => ping?.abort());
    };
    signal.addEventListener('abort', release, { once: true });
  }

  /** A reply has ended, and its body holds the connection until `drained`. If that is late, another is opened. */
  noteEnd(drained: Promise<void>): void {
    this.#drainingBodies++;
    this.#pingAfter(MAX_WAIT_MS.ping);
    this.#markBusy(drained, MAX_WAIT_MS.body);
    void drained.then(() => --this.#drainingBodies || this.#pingAfter(PING_EVERY_MS));
  }

  #pingAfter(ms: number): void {
    clearTimeout(this.#timer);
    if (this.#holders && this.#pingsLeft) this.#timer = setTimeout(() => this.#sendPing(), ms);
  }

  #sendPing(): void {
    this.#pingsLeft--;
    this.#pingAfter(PING_EVERY_MS);
    if (this.#ping) return;
    const ping = (this.#ping = new AbortController());
    const timeout = setTimeout(() => ping.abort(), PING_TIMEOUT_MS);
    // Node's `fetch` closes its connection after a HEAD.
    const answered = fetch(this.#origin, { method: 'OPTIONS', redirect: 'manual', signal: ping.signal })
      .then((response) => drain(pullBody(response)))
      // If the server is down, the next request will say so.
      .catch(() => {})
      .finally(() => {
        clearTimeout(timeout);
        this.#ping = undefined;
      });
    this.#markBusy(answered, MAX_WAIT_MS.ping);
  }

  #markBusy(done: Promise<void>, maxWait: number): void {
    this.#usedAt = Date.now();
    const busy = (this.#busy = { until: this.#usedAt + maxWait, waiters: [] as (() => void)[] });
    const settle = (): void => {
      busy.until = 0;
      for (const waiter of busy.waiters) waiter();
    };
    // The pool takes a connection back one turn of the event loop after its body has ended.
    void done.then(() => (globalThis.setImmediate ?? setTimeout)(settle));
  }
}
