import { damaged, readEntry } from './entries.js';
import { applyEntry, type ChatState, emptyState, forkState } from './turns.js';

/** The characters of entries that are kept, for all chats together. */
const MAX_LENGTH = 2 ** 22;

interface Cached {
  texts: string[];
  state: ChatState;
  length: number;
}

/** The states of the latest chats, so that a request reads only the entries that are new. */
export class StateCache {
  /** The least recently used comes first. */
  readonly #chats = new Map<string, Cached>();
  #length = 0;

  /** The state that these entries lead to, which the caller may add to. */
  read(chat: string, texts: string[]): ChatState {
    const cached = this.drop(chat);
    const known = cached?.texts.every((text, position) => text === texts[position]) ? cached : undefined;
    const state = known?.state ?? emptyState();
    let length = known?.length ?? 0;
    for (let position = state.entries; position < texts.length; position++) {
      if (!applyEntry(state, readEntry(texts[position]!, position))) throw damaged(position);
      length += texts[position]!.length;
    }
    if (!length || length > MAX_LENGTH) return state;
    this.#chats.set(chat, { texts: [...texts], state, length });
    this.#length += length;
    while (this.#length > MAX_LENGTH) this.drop(this.#chats.keys().next().value!);
    return forkState(state);
  }

  drop(chat: string): Cached | undefined {
    const cached = this.#chats.get(chat);
    this.#chats.delete(chat);
    this.#length -= cached?.length ?? 0;
    return cached;
  }
}
