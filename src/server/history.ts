export interface Chat {
  owner: string;
  chatId: string;
  /** Forty hexadecimal digits that stand for both, and are safe in any key. */
  key: string;
}

/**
 * Where chats are kept. A chat is a list of entries that only grows. An entry is JSON text that only the handler reads,
 * and must come back as it was given. Any call may be repeated after a failure.
 */
export interface History {
  /** The chat's entries in order, or none. */
  read(chat: Chat): Promise<string[]>;
  /** Adds the entry if the chat has exactly `position` entries, as one atomic step. Gives whether it did. */
  append(chat: Chat, position: number, entry: string): Promise<boolean>;
  delete(chat: Chat): Promise<void>;
}
