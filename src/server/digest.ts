import { toHex } from '../common/hash.js';
import type { Chat } from './history.js';

export async function digest(values: unknown[]): Promise<string> {
  const bytes = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(JSON.stringify(values)));
  return toHex(new Uint8Array(bytes, 0, 20));
}

/** To anyone but its owner a chat does not exist, since it is stored under both names. */
export async function chatOf(owner: string, chatId: string): Promise<Chat> {
  return { owner, chatId, key: await digest([owner, chatId]) };
}
