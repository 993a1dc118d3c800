import {
  type Batch,
  type ChatStore,
  type Lifetimes,
  PAGE_SIZE,
  type RunKey,
  type Standing,
  type StoredPause,
} from './store.js';

/** A map whose entries go by themselves, and do not keep the process alive. */
class Expiring<Value> {
  readonly #entries = new Map<string, { value: Value; timer: ReturnType<typeof setTimeout> }>();

  get(key: string): Value | undefined {
    return this.#entries.get(key)?.value;
  }

  set(key: string, value: Value, lifetime: number): void {
    this.delete(key);
    const timer = setTimeout(() => this.#entries.delete(key), lifetime);
    timer.unref?.();
    this.#entries.set(key, { value, timer });
  }

  delete(key: string): void {
    clearTimeout(this.#entries.get(key)?.timer);
    this.#entries.delete(key);
  }
}

interface Log extends Standing {
  batches: Batch[];
  onBatch: Set<(batch: Batch) => void>;
  onCancel: Set<() => void>;
}

function indexAfter(batches: Batch[], after: number): number {
  let [low, high] = [0, batches.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (batches[middle]!.last > after) high = middle;
    else low = middle + 1;
  }
  return low;
}

function listen<Listener>(listeners: Set<Listener> | undefined, listener: Listener): () => void {
  listeners?.add(listener);
  return () => void listeners?.delete(listener);
}

/** Keeps runs in this process, which is enough for one server. */
export function memoryStore(): ChatStore {
  const live = new Expiring<string>();
  const pauses = new Expiring<StoredPause>();
  const logs = new Expiring<Log>();
  const nameOf = ({ chat, run }: RunKey): string => `${chat}:${run}`;
  const liveLog = (key: RunKey): Log | undefined =>
    live.get(key.chat) === key.run ? logs.get(nameOf(key)) : undefined;
  const hold = (key: RunKey, log: Log, { lease, keepFrames }: Lifetimes): void => {
    live.set(key.chat, key.run, lease);
    logs.set(nameOf(key), log, lease + keepFrames);
  };

  return {
    async start(key, lifetimes, resumes) {
      if (live.get(key.chat)) return 'busy';
      if (resumes && pauses.get(key.chat)?.run !== resumes) return 'stale';
      pauses.delete(key.chat);
      hold(
        key,
        { batches: [], isCancelled: false, reads: 0, onBatch: new Set(), onCancel: new Set() },
        lifetimes,
      );
      return 'started';
    },
    async append(key, batch, { keepFrames, keepPause }, pause) {
      const log = liveLog(key);
      if (!log) return false;
      log.batches.push(batch);
      if (batch.isFinal) {
        live.delete(key.chat);
        logs.set(nameOf(key), log, keepFrames);
        if (pause && !log.isCancelled) pauses.set(key.chat, { run: key.run, json: pause }, keepPause);
      }
      for (const listener of log.onBatch) listener(batch);
      return true;
    },
    async renew(key, lifetimes) {
      const log = liveLog(key);
      if (log) hold(key, log, lifetimes);
      return log && { isCancelled: log.isCancelled, reads: log.reads };
    },
    async read(key, after) {
      const log = logs.get(nameOf(key));
      if (!log) return undefined;
      log.reads++;
      const from = indexAfter(log.batches, after);
      const isOver = log.batches.at(-1)?.isFinal ?? false;
      return {
        batches: log.batches.slice(from, from + PAGE_SIZE),
        isLive: liveLog(key) !== undefined,
        isOver,
      };
    },
    liveRun: async (chat) => live.get(chat),
    pause: async (chat) => pauses.get(chat),
    async cancel(chat) {
      pauses.delete(chat);
      const run = live.get(chat);
      const log = run ? liveLog({ chat, run }) : undefined;
      if (log) log.isCancelled = true;
      for (const listener of log?.onCancel ?? []) listener();
      return run;
    },
    onBatch: async (key, listener) => listen(logs.get(nameOf(key))?.onBatch, listener),
    onCancel: async (key, listener) => listen(logs.get(nameOf(key))?.onCancel, listener),
  };
}
