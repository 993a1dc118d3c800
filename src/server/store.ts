import type { History } from './history.js';

/** One run of one chat. `chat` is a digest of the owner and the chat's id, so it is safe in any key. */
export interface RunKey {
  chat: string;
  run: string;
}

/** Text of a run's `FrameLog`, and the offset at which it begins. */
export interface FrameBatch {
  at: number;
  text: string;
}

/** The end of a run's log, and how far the run has come. */
export interface FramePage extends FrameBatch {
  isLive: boolean;
  isOver: boolean;
}

/** The run that holds a chat. `postDigest` is of the POST that it answers, and is blank once it is cancelled. */
export interface LeaseHolder {
  run: string;
  postDigest: string;
}

/** A paused run, as text that only the server reads. `run` is the one that paused. */
export interface StoredPause {
  run: string;
  json: string;
}

/** What the server that runs a chat learns when it renews its lease. */
export interface LeaseStatus {
  isCancelled: boolean;
  /** It grows for as long as anyone reads the run from the store. */
  reads: number;
}

/** The part of the limits that a store needs, in milliseconds. */
export interface Lifetimes {
  lease: number;
  keepFrames: number;
  keepPause: number;
}

/** For the server that runs a chat: the run is to stop, or has its first reader at the store. */
export type RunNotice = 'cancel' | 'read';

export type Unsubscribe = () => void;

/**
 * The state that servers share. Each method is atomic and safe to repeat, and all that it stores expires. A chat has at most one
 * live run, which holds a lease; once that has expired, the run can write nothing. Later releases may change these methods.
 */
export interface ChatStore {
  /** Makes the run live if none is. Gives the one that is live then. */
  start(key: RunKey, postDigest: string, lifetimes: Lifetimes, owner: string): Promise<LeaseHolder>;
  /** False if the run is not live, or has lost frames. The batch that ends the log ends the run, and puts `pause` in place of the chat's. */
  append(key: RunKey, batch: FrameBatch, lifetimes: Lifetimes, pause?: StoredPause): Promise<boolean>;
  /** Undefined if the run is not live. */
  renew(key: RunKey, lifetimes: Lifetimes): Promise<LeaseStatus | undefined>;
  /** Ends a run that will have no final batch. */
  release(key: RunKey, lifetimes: Lifetimes): Promise<void>;
  /** Drops the chat's frames and its pause, if the run is live. */
  forget(key: RunKey): Promise<void>;
  /** The run's log from the offset on, or from before it. Undefined if the store has no such run. */
  read(key: RunKey, from: number): Promise<FramePage | undefined>;
  /** The chat's live run, and its latest one if no reader has had the end of that. */
  runs(chat: string): Promise<{ live: string | undefined; unseen: string | undefined }>;
  markSeen(key: RunKey): Promise<void>;
  pause(chat: string): Promise<StoredPause | undefined>;
  /** Drops the chat's pause, and asks its live run to stop. Gives that run. With `only`, it does nothing unless that run is live. */
  cancel(chat: string, only?: string): Promise<string | undefined>;
  /** Counts a chat among its owner's running ones for one lease. False if `most` others are counted already. */
  takeSlot(owner: string, chat: string, most: number, lifetimes: Lifetimes): Promise<boolean>;
  freeSlot(owner: string, chat: string): Promise<void>;
  /** Notices may be lost, and one with no batch says that some were. `read` and `renew` find what was missed. */
  onBatch(key: RunKey, listener: (batch?: FrameBatch) => void): Promise<Unsubscribe>;
  onNotice(key: RunKey, listener: (notice: RunNotice) => void): Promise<Unsubscribe>;
  /** The store's own history, which keeps a chat for `keepChat` milliseconds after its latest entry. */
  history(keepChat: number): History;
}
