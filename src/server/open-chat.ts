import type { Post } from '../stream/wire/post.js';
import type { Chat } from './history.js';
import type { Settings } from './options.js';
import { readPause } from './pause.js';
import { ChatRecord } from './record/chat-record.js';
import { writeEntry } from './record/entries.js';
import { entryOfPause } from './record/unversioned-pause.js';
import type { StoredPause } from './store.js';

/** Gives a record to a chat that was paused before chats had records. False if this is no such chat. */
export async function migratePause(settings: Settings, chat: Chat, post?: Post): Promise<boolean> {
  const { store, withRetry, history, withHistoryRetry } = settings;
  const stored = await withRetry(() => store.pause(chat.key));
  const pause = stored && readPause(stored);
  if (!pause || pause.version) return false;
  const entry = writeEntry(entryOfPause(pause, stored.run, post), 0);
  await withHistoryRetry(() => history.append(chat, 0, entry));
  return true;
}

export async function openRecord(settings: Settings, chat: Chat, post?: Post): Promise<ChatRecord> {
  const { history, withHistoryRetry, stateCache } = settings;
  const read = (): Promise<string[]> => withHistoryRetry(() => history.read(chat));
  let texts = await read();
  if (!texts.length && (await migratePause(settings, chat, post))) texts = await read();
  return new ChatRecord(history, chat, stateCache.read(chat.key, texts));
}

/** The store's pause, if the record agrees that it is open. A store can come back with one that has been taken. */
export async function openPause(
  { store, withRetry }: Settings,
  chat: Chat,
  { turns }: ChatRecord,
): Promise<StoredPause | undefined> {
  const run = turns.at(-1)?.pause?.run;
  const stored = run ? await withRetry(() => store.pause(chat.key)) : undefined;
  return stored?.run === run ? stored : undefined;
}
