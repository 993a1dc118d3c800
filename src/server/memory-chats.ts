import type { FrameLog } from '../stream/wire/frame-log.js';
import type { FrameBatch, LeaseHolder, Lifetimes, RunNotice, LeaseStatus, StoredPause } from './store.js';

/** A part of a chat that has a size and a lifetime of its own. */
interface Part {
  bytes: number;
  timer?: ReturnType<typeof setTimeout>;
}

interface Log extends Part {
  frames: FrameLog;
  isOver?: boolean;
  listeners: Set<(batch: FrameBatch) => void>;
}

export interface LiveRun extends LeaseHolder, LeaseStatus {
  lifetimes: Lifetimes;
  renewedAt: number;
  /** When a renewal was first found to be overdue. */
  missedAt?: number | undefined;
  listeners: Set<(notice: RunNotice) => void>;
}

interface Owner {
  id: string;
  bytes: number;
  /** The least recently used comes first. */
  chats: Set<StoredChat>;
}

export interface StoredChat {
  readonly key: string;
  readonly owner: Owner;
  live?: LiveRun | undefined;
  unseen?: string | undefined;
  logs: Map<string, Log>;
  pause?: (Part & { stored: StoredPause }) | undefined;
  record?: (Part & { entries: string[] }) | undefined;
}

/** About what the objects around a part take. */
const PART_OVERHEAD = 1024;
const LONGEST_TIMER = 2 ** 31 - 1;

/** The chats of a `memoryStore`: it counts their sizes, and drops what has expired or does not fit. */
export class MemoryChats {
  readonly #chats = new Map<string, StoredChat>();
  readonly #owners = new Map<string, Owner>();
  readonly #maxBytes: number;
  readonly #isRunning: (chat: StoredChat) => boolean;
  #bytes = 0;

  constructor(maxBytes: number, isRunning: (chat: StoredChat) => boolean) {
    this.#maxBytes = maxBytes;
    this.#isRunning = isRunning;
  }

  get(key: string): StoredChat | undefined {
    return this.#chats.get(key);
  }

  /** Makes the chat if there is none, and marks it as its owner's latest. */
  use(key: string, ownerId: string): StoredChat {
    const owner = this.#owners.get(ownerId) ?? { id: ownerId, bytes: 0, chats: new Set() };
    const chat = this.#chats.get(key) ?? { key, owner, logs: new Map() };
    this.#owners.set(chat.owner.id, chat.owner);
    this.#chats.set(key, chat);
    chat.owner.chats.delete(chat);
    chat.owner.chats.add(chat);
    return chat;
  }

  count({ owner }: StoredChat, part: Part, text: string, overhead = 0): void {
    // A string takes two bytes a character if any of them needs two.
    const size = text.length * (/[\u0100-\uffff]/.test(text) ? 2 : 1) + overhead;
    const added = part.bytes ? size : size + PART_OVERHEAD;
    part.bytes += added;
    owner.bytes += added;
    this.#bytes += added;
  }

  expire(chat: StoredChat, part: Part, lifetime: number): void {
    clearTimeout(part.timer);
    const rest = lifetime - LONGEST_TIMER;
    const next = (): void => (rest > 0 ? this.expire(chat, part, rest) : this.drop(chat, part));
    part.timer = setTimeout(next, Math.min(lifetime, LONGEST_TIMER));
    part.timer.unref?.();
  }

  drop(chat: StoredChat, ...parts: (Part | undefined)[]): void {
    const { owner } = chat;
    const dropped = new Set(parts);
    for (const part of dropped) {
      clearTimeout(part?.timer);
      owner.bytes -= part?.bytes ?? 0;
      this.#bytes -= part?.bytes ?? 0;
    }
    for (const [run, log] of chat.logs) if (dropped.has(log)) chat.logs.delete(run);
    if (dropped.has(chat.pause)) chat.pause = undefined;
    if (dropped.has(chat.record)) chat.record = undefined;
    if (chat.live || chat.logs.size || chat.pause || chat.record) return;
    this.#chats.delete(chat.key);
    if (owner.chats.delete(chat) && !owner.chats.size) this.#owners.delete(owner.id);
  }

  /** An owner whose chats are all running is left out of the sum, so that nobody else pays for them. */
  makeRoom(): void {
    const passedOver = new Set<Owner>();
    for (let room = this.#maxBytes; this.#bytes > room;) {
      const owner = this.#largestOwner(passedOver);
      if (this.#dropOldest(owner)) continue;
      passedOver.add(owner);
      room += owner.bytes;
    }
  }

  #largestOwner(passedOver: Set<Owner>): Owner {
    let largest: Owner | undefined;
    for (const owner of this.#owners.values())
      if (owner.bytes > (largest?.bytes ?? -1) && !passedOver.has(owner)) largest = owner;
    return largest!;
  }

  #dropOldest({ chats }: Owner): boolean {
    for (const chat of chats) {
      if (this.#isRunning(chat)) continue;
      this.drop(chat, chat.pause, chat.record, ...chat.logs.values());
      return true;
    }
    return false;
  }
}
