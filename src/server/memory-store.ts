import { checkCounts, checkKeys } from '../common/checks.js';
import { endsLog, FrameLog } from '../stream/wire/frame-log.js';
import type { Batch, ChatStore, Holder, RunKey, Standing, StoredPause } from './store.js';

export interface MemoryStoreOptions {
  /** Past this size, the least recently used chats that are not running are dropped. Default 256 MiB. */
  maxBytes?: number;
}

/** A part of a chat that has a size and a lifetime of its own. */
interface Kept {
  bytes: number;
  timer?: ReturnType<typeof setTimeout>;
}

interface Log extends Kept {
  frames: FrameLog;
  isOver?: boolean;
  listeners: Set<(batch: Batch) => void>;
}

interface StoredChat {
  /** Its lease never lapses: the process that would have died is this one. */
  live?: (Holder & Standing & { listeners: Set<() => void> }) | undefined;
  unseen?: string | undefined;
  logs: Map<string, Log>;
  pause?: (Kept & { stored: StoredPause }) | undefined;
  record?: (Kept & { entries: string[] }) | undefined;
}

/** About what the objects around a text take, and those around a part of a chat. */
const TEXT_OVERHEAD = 96;
const PART_OVERHEAD = 1024;
const LONGEST_TIMER = 2 ** 31 - 1;

function expire(kept: Kept, lifetime: number, drop: () => void): void {
  clearTimeout(kept.timer);
  const rest = lifetime - LONGEST_TIMER;
  kept.timer = rest > 0 ? setTimeout(expire, LONGEST_TIMER, kept, rest, drop) : setTimeout(drop, lifetime);
  kept.timer.unref?.();
}

function listen<Listener>(listeners: Set<Listener> | undefined, listener: Listener): () => void {
  listeners?.add(listener);
  return () => void listeners?.delete(listener);
}

/** Keeps chats and their runs in this process, which is enough for one server. */
export function memoryStore(options: MemoryStoreOptions = {}): ChatStore {
  checkKeys(options, ['maxBytes'], 'memoryStore');
  const { maxBytes = 256 * 2 ** 20 } = options;
  checkCounts({ maxBytes }, 1);
  /** The least recently used comes first. */
  const chats = new Map<string, StoredChat>();
  const slots = new Map<string, Set<string>>();
  let bytes = 0;

  const use = (name: string): StoredChat => {
    const chat = chats.get(name) ?? { logs: new Map() };
    chats.delete(name);
    chats.set(name, chat);
    return chat;
  };
  const chatHeldBy = ({ chat: name, run }: RunKey): StoredChat | undefined => {
    const chat = chats.get(name);
    return chat?.live?.run === run ? chat : undefined;
  };
  const count = (kept: Kept, text: string, overhead = TEXT_OVERHEAD): void => {
    // A string takes two bytes a character if any of them needs two.
    const size = text.length * (/[\u0100-\uffff]/.test(text) ? 2 : 1) + overhead;
    const added = kept.bytes ? size : size + PART_OVERHEAD;
    kept.bytes += added;
    bytes += added;
  };
  const drop = (name: string, ...parts: (Kept | undefined)[]): void => {
    const chat = chats.get(name);
    if (!chat) return;
    const dropped = new Set(parts);
    for (const part of dropped) {
      clearTimeout(part?.timer);
      bytes -= part?.bytes ?? 0;
    }
    for (const [run, log] of chat.logs) if (dropped.has(log)) chat.logs.delete(run);
    if (dropped.has(chat.pause)) chat.pause = undefined;
    if (dropped.has(chat.record)) chat.record = undefined;
    if (!chat.live && !chat.logs.size && !chat.pause && !chat.record) chats.delete(name);
  };
  const makeRoom = (): void => {
    if (bytes <= maxBytes) return;
    for (const [name, { live, logs, pause, record }] of chats) {
      if (!live) drop(name, pause, record, ...logs.values());
      if (bytes <= maxBytes) return;
    }
  };
  const end = (key: RunKey, keepFrames: number): void => {
    const chat = use(key.chat);
    const log = chat.logs.get(key.run);
    chat.live = undefined;
    if (log?.frames.length) expire(log, keepFrames, () => drop(key.chat, log));
    else drop(key.chat, log);
  };

  return {
    isInProcess: true,
    async start({ chat: name, run }, question) {
      const chat = use(name);
      if (!chat.live) {
        chat.live = { run, question, isCancelled: false, reads: 0, listeners: new Set() };
        chat.logs.set(run, { bytes: 0, frames: new FrameLog(), listeners: new Set() });
      }
      return { run: chat.live.run, question: chat.live.question };
    },
    async append(key, batch, { keepFrames, keepPause }, stored) {
      const log = chats.get(key.chat)?.logs.get(key.run);
      if (!log) return false;
      if (batch.at < log.frames.length) return true;
      const chat = chatHeldBy(key);
      if (!chat || batch.at > log.frames.length) return false;
      log.frames.append(batch.text);
      count(log, batch.text, 0);
      chat.unseen = key.run;
      if (endsLog(batch.text)) {
        log.isOver = true;
        drop(key.chat, chat.pause);
        if (stored && !chat.live!.isCancelled) {
          const pause = (chat.pause = { bytes: 0, stored });
          count(pause, stored.json);
          expire(pause, keepPause, () => drop(key.chat, pause));
        }
        end(key, keepFrames);
      }
      for (const listener of log.listeners) listener(batch);
      makeRoom();
      return true;
    },
    async renew(key) {
      const live = chatHeldBy(key)?.live;
      return live && { isCancelled: live.isCancelled, reads: live.reads };
    },
    async release(key, { keepFrames }) {
      if (!chatHeldBy(key)) return;
      end(key, keepFrames);
      makeRoom();
    },
    async forget(key) {
      const chat = chatHeldBy(key);
      if (chat) drop(key.chat, chat.pause, ...chat.logs.values());
    },
    async read(key, from) {
      const { frames, isOver = false } = chats.get(key.chat)?.logs.get(key.run) ?? {};
      if (!frames) return undefined;
      const live = chatHeldBy(key)?.live;
      if (live) live.reads++;
      const at = Math.min(from, frames.length);
      return { at, text: frames.slice(at), isLive: !!live, isOver };
    },
    async runs(name) {
      const { live, unseen, logs } = chats.get(name) ?? {};
      return { live: live?.run, unseen: unseen && logs?.has(unseen) ? unseen : undefined };
    },
    async markSeen({ chat: name, run }) {
      const chat = chats.get(name);
      if (chat?.unseen === run) chat.unseen = undefined;
    },
    pause: async (name) => chats.get(name)?.pause?.stored,
    async cancel(name) {
      const { live, pause } = chats.get(name) ?? {};
      drop(name, pause);
      if (live) Object.assign(live, { isCancelled: true, question: '' });
      for (const listener of live?.listeners ?? []) listener();
      return live?.run;
    },
    async takeSlot(owner, chat, most) {
      const running = slots.get(owner) ?? new Set();
      if (!running.has(chat) && running.size >= most) return false;
      slots.set(owner, running.add(chat));
      return true;
    },
    async freeSlot(owner, chat) {
      const running = slots.get(owner);
      if (running?.delete(chat) && !running.size) slots.delete(owner);
    },
    onBatch: async ({ chat, run }, listener) => listen(chats.get(chat)?.logs.get(run)?.listeners, listener),
    onCancel: async (key, listener) => listen(chatHeldBy(key)?.live?.listeners, listener),
    history: (keepChat) => ({
      read: async ({ key }) => (chats.has(key) ? [...(use(key).record?.entries ?? [])] : []),
      async append({ key }, position, entry) {
        if ((chats.get(key)?.record?.entries.length ?? 0) !== position) return false;
        const record = (use(key).record ??= { bytes: 0, entries: [] });
        record.entries.push(entry);
        count(record, entry);
        expire(record, keepChat, () => drop(key, record));
        makeRoom();
        return true;
      },
      delete: async ({ key }) => drop(key, chats.get(key)?.record),
    }),
  };
}
