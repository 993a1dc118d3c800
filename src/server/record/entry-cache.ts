import { type Entry, readEntry } from './entries.js';

/** The characters of entries that are kept, for all chats together. */
const MAX_LENGTH = 2 ** 22;

interface Cached {
  texts: string[];
  entries: Entry[];
  length: number;
}

/** The parsed entries of the latest chats, so that a turn parses only what is new. They must not be changed. */
export class EntryCache {
  /** The least recently used comes first. */
  readonly #chats = new Map<string, Cached>();
  #length = 0;

  parse(chat: string, texts: string[]): Entry[] {
    const cached = this.drop(chat);
    const entries = texts.map((text, position) =>
      cached && cached.texts[position] === text ? cached.entries[position]! : readEntry(text, position),
    );
    const length = texts.reduce((sum, text) => sum + text.length, 0);
    if (!length || length > MAX_LENGTH) return entries;
    this.#chats.set(chat, { texts: [...texts], entries, length });
    this.#length += length;
    while (this.#length > MAX_LENGTH) this.drop(this.#chats.keys().next().value!);
    return entries;
  }

  drop(chat: string): Cached | undefined {
    const cached = this.#chats.get(chat);
    this.#chats.delete(chat);
    this.#length -= cached?.length ?? 0;
    return cached;
  }
}
