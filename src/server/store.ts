/** One run of one chat. `chat` is a digest of the owner and the chat's id, so it is safe in any key. */
export interface RunKey {
  chat: string;
  run: string;
}

/** Whole SSE frames, numbered from `first` to `last`. A run's frames count from 1. */
export interface Batch {
  first: number;
  last: number;
  text: string;
  isFinal: boolean;
}

/** A paused run, as text that only the server reads. `run` is the one that paused. */
export interface StoredPause {
  run: string;
  json: string;
}

/** What the server that runs a chat learns when it renews its lease. */
export interface Standing {
  isCancelled: boolean;
  /** It grows for as long as anyone reads the run. */
  reads: number;
}

/** The part of the limits that a store needs, in milliseconds. */
export interface Lifetimes {
  lease: number;
  keepFrames: number;
  keepPause: number;
}

type Unsubscribe = () => void;

/**
 * Where servers meet. Each method is atomic, and all that it stores expires. A chat has at most one live run, which
 * holds a lease; once that has lapsed, the run can write nothing. Later releases may change these methods.
 */
export interface ChatStore {
  /** Makes the run live, and takes the chat's pause. With `resumes`, the pause must be that run's, or else is `'stale'`. */
  start(key: RunKey, lifetimes: Lifetimes, resumes?: string): Promise<'started' | 'busy' | 'stale'>;
  /** False if the run is not live. The final batch ends the run, and leaves `pause` in its place. */
  append(key: RunKey, batch: Batch, lifetimes: Lifetimes, pause?: string): Promise<boolean>;
  /** Undefined if the run is not live. */
  renew(key: RunKey, lifetimes: Lifetimes): Promise<Standing | undefined>;
  /** The first few batches that hold frames past `after`. Undefined if the store has no such run. */
  read(
    key: RunKey,
    after: number,
  ): Promise<{ batches: Batch[]; isLive: boolean; isOver: boolean } | undefined>;
  liveRun(chat: string): Promise<string | undefined>;
  pause(chat: string): Promise<StoredPause | undefined>;
  /** Drops the chat's pause, and asks its live run to stop. Gives that run. */
  cancel(chat: string): Promise<string | undefined>;
  /** Notices may be lost. `read` and `renew` have the truth. */
  onBatch(key: RunKey, listener: (batch: Batch) => void): Promise<Unsubscribe>;
  onCancel(key: RunKey, listener: () => void): Promise<Unsubscribe>;
}

/** The most batches in one `read`. */
export const PAGE_SIZE = 256;
