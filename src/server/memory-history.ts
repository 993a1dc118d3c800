import type { Chat, History } from './history.js';
import type { MemoryChats } from './memory-chats.js';
import { isDeletion } from './record/entries.js';

/** About what the objects around an entry take. */
const ENTRY_OVERHEAD = 96;

/**
 * The history of a `memoryStore`. A client can post a dropped chat back, so the entry that says that a chat was deleted
 * has a copy in `deletions`, where no chat can push it out.
 */
export function memoryHistory(chats: MemoryChats, deletions: MemoryChats, keepChat: number): History {
  const entriesOf = (key: string): string[] =>
    (chats.get(key)?.record ?? deletions.get(key)?.record)?.entries ?? [];

  const add = (kept: MemoryChats, { key, owner }: Chat, entries: string[]): void => {
    const chat = kept.use(key, owner);
    const record = (chat.record ??= { bytes: 0, entries: [] });
    for (const entry of entries) {
      record.entries.push(entry);
      kept.count(chat, record, entry, ENTRY_OVERHEAD);
    }
    kept.expire(chat, record, keepChat);
    kept.makeRoom();
  };

  return {
    async read({ key, owner }) {
      if (chats.get(key)) chats.use(key, owner);
      return [...entriesOf(key)];
    },
    async append(chat, position, entry) {
      const before = entriesOf(chat.key);
      if (before.length !== position) return false;
      const first = before[0] ?? entry;
      add(chats, chat, chats.get(chat.key)?.record ? [entry] : [...before, entry]);
      // Adding nothing keeps the copy for as long as the chat.
      if (isDeletion(first)) add(deletions, chat, deletions.get(chat.key) ? [] : [first]);
      return true;
    },
    async delete({ key }) {
      for (const kept of [chats, deletions]) {
        const chat = kept.get(key);
        if (chat) kept.drop(chat, chat.record);
      }
    },
  };
}
