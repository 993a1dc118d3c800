import { toHex } from '../common/hash.js';
import type { Chat } from './history.js';

export async function digest(values: unknown[]): Promise<string> {
  const bytes = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(JSON.stringify(values)));
  return toHex(new Uint8Array(bytes, 0, 20));
}

/** The key includes the owner, so that nobody else can reach the chat. */
export async function chatOf(owner: string, chatId: string): Promise<Chat> {
  return { owner, chatId, key: await digest([owner, chatId]) };
}
