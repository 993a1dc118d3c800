import { checkCounts, checkKeys } from '../common/checks.js';
import { endsLog, FrameLog } from '../stream/wire/frame-log.js';
import { type LiveRun, MemoryChats, type StoredChat } from './memory-chats.js';
import { memoryHistory } from './memory-history.js';
import type { ChatStore, RunKey } from './store.js';

export interface MemoryStoreOptions {
  /** Past this size, chats that are not running are dropped, from the owner who holds most. Default 256 MiB. */
  maxBytes?: number;
}

function listen<Listener>(listeners: Set<Listener> | undefined, listener: Listener): () => void {
  listeners?.add(listener);
  return () => void listeners?.delete(listener);
}

/**
 * A serverless host can end a run and keep the process. But a blocked event loop makes every run silent too, so a
 * lease expires only once its silence has been noticed and has lasted for another renewal.
 */
function hasExpired(live: LiveRun): boolean {
  const now = performance.now();
  const { lease } = live.lifetimes;
  if (now - live.renewedAt < lease / 2) return false;
  live.missedAt ??= now;
  return now - live.renewedAt >= lease && now - live.missedAt >= lease / 4;
}

/** Keeps chats and their runs in this process, which is enough for one server. */
export function memoryStore(options: MemoryStoreOptions = {}): ChatStore {
  checkKeys(options, ['maxBytes'], 'memoryStore');
  const { maxBytes = 256 * 2 ** 20 } = options;
  checkCounts({ maxBytes }, 1);
  /** By owner and chat: when each slot expires. */
  const slots = new Map<string, Map<string, number>>();

  const endRun = (chat: StoredChat): void => {
    const { run, lifetimes } = chat.live!;
    const log = chat.logs.get(run);
    chat.live = undefined;
    if (log?.frames.length) chats.expire(chat, log, lifetimes.keepFrames);
    else chats.drop(chat, log);
  };
  const liveRun = (chat: StoredChat | undefined): LiveRun | undefined => {
    if (chat?.live && hasExpired(chat.live)) endRun(chat);
    return chat?.live;
  };
  const chats = new MemoryChats(maxBytes, (chat) => liveRun(chat) !== undefined);
  const deletions = new MemoryChats(maxBytes / 8, () => false);
  const chatHeldBy = ({ chat: key, run }: RunKey): StoredChat | undefined => {
    const chat = chats.get(key);
    return chat?.live?.run === run ? chat : undefined;
  };

  return {
    async start({ chat: key, run }, postDigest, lifetimes, owner) {
      liveRun(chats.get(key));
      const chat = chats.use(key, owner);
      if (!chat.live) {
        const renewedAt = performance.now();
        chat.live = {
          run,
          postDigest,
          lifetimes,
          renewedAt,
          isCancelled: false,
          reads: 0,
          listeners: new Set(),
        };
        chat.logs.set(run, { bytes: 0, frames: new FrameLog(), listeners: new Set() });
      }
      return { run: chat.live.run, postDigest: chat.live.postDigest };
    },
    async append(key, batch, { keepPause }, stored) {
      const chat = chats.get(key.chat);
      const log = chat?.logs.get(key.run);
      if (!chat || !log) return false;
      if (batch.at < log.frames.length) return true;
      if (chat.live?.run !== key.run || batch.at > log.frames.length) return false;
      log.frames.append(batch.text);
      chats.count(chat, log, batch.text);
      chat.unseen = key.run;
      if (endsLog(batch.text)) {
        log.isOver = true;
        chats.drop(chat, chat.pause);
        if (stored && !chat.live.isCancelled) {
          chat.pause = { bytes: 0, stored };
          chats.count(chat, chat.pause, stored.json);
          chats.expire(chat, chat.pause, keepPause);
        }
        endRun(chat);
        chats.makeRoom();
      }
      for (const listener of log.listeners) listener(batch);
      return true;
    },
    async renew(key) {
      const live = chatHeldBy(key)?.live;
      if (!live) return undefined;
      live.renewedAt = performance.now();
      live.missedAt = undefined;
      return { isCancelled: live.isCancelled, reads: live.reads };
    },
    async release(key) {
      const chat = chatHeldBy(key);
      if (chat) endRun(chat);
      chats.makeRoom();
    },
    async forget(key) {
      const chat = chatHeldBy(key);
      if (chat) chats.drop(chat, chat.pause, ...chat.logs.values());
    },
    async read({ chat: key, run }, from) {
      const live = liveRun(chats.get(key));
      const { frames, isOver = false } = chats.get(key)?.logs.get(run) ?? {};
      if (!frames) return undefined;
      if (live?.run === run && ++live.reads === 1) for (const listener of live.listeners) listener('read');
      const at = Math.min(from, frames.length);
      return { at, text: frames.slice(at), isLive: live?.run === run, isOver };
    },
    async runs(key) {
      const live = liveRun(chats.get(key));
      const { unseen, logs } = chats.get(key) ?? {};
      return { live: live?.run, unseen: unseen && logs?.has(unseen) ? unseen : undefined };
    },
    async markSeen({ chat: key, run }) {
      const chat = chats.get(key);
      if (chat?.unseen === run) chat.unseen = undefined;
    },
    pause: async (key) => chats.get(key)?.pause?.stored,
    async cancel(key, run) {
      const chat = run ? chatHeldBy({ chat: key, run }) : chats.get(key);
      if (chat) chats.drop(chat, chat.pause);
      const live = chat?.live;
      if (live) Object.assign(live, { isCancelled: true, postDigest: '' });
      for (const listener of live?.listeners ?? []) listener('cancel');
      return live?.run;
    },
    async takeSlot(owner, chat, most, { lease }) {
      const now = performance.now();
      const running = slots.get(owner) ?? new Map<string, number>();
      if (!running.has(chat)) {
        for (const [other, expiresAt] of running) if (expiresAt < now) running.delete(other);
        if (running.size >= most) return false;
      }
      slots.set(owner, running.set(chat, now + lease));
      return true;
    },
    async freeSlot(owner, chat) {
      const running = slots.get(owner);
      if (running?.delete(chat) && !running.size) slots.delete(owner);
    },
    onBatch: async ({ chat, run }, listener) => listen(chats.get(chat)?.logs.get(run)?.listeners, listener),
    onNotice: async (key, listener) => listen(chatHeldBy(key)?.live?.listeners, listener),
    history: (keepChat) => memoryHistory(chats, deletions, keepChat),
  };
}
