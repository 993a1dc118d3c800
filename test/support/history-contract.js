import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';

export const newChat = (names) => ({
  owner: 'ann',
  chatId: 'c',
  key: randomBytes(20).toString('hex'),
  ...names,
});

/** What every history must do. `connect` gives the histories of two servers that share their data. */
export function historyContract(connect) {
  test('entries come back in order, as they were given', async () => {
    const [one, other] = await connect();
    const chat = newChat({ owner: "o'\0; drop table x", chatId: '\ud800$1' });
    const values = ['\0', '\ud800', '😀\n\'"\\', 'x'.repeat(2_000_000), { b: 1, a: 2 }, ...Array(12).keys()];
    const entries = values.map((value) => JSON.stringify({ value }));
    expect(await one.read(chat)).toEqual([]);
    for (const [position, entry] of entries.entries())
      expect(await one.append(chat, position, entry)).toBe(true);
    expect(await other.read(chat)).toEqual(entries);
    expect(await other.read(newChat())).toEqual([]);
  });

  test('an entry is added only at the end', async () => {
    const [one] = await connect();
    const chat = newChat();
    expect(await one.append(chat, 1, '"early"')).toBe(false);
    await one.append(chat, 0, '"first"');
    expect(await one.append(chat, 0, '"again"')).toBe(false);
    expect(await one.append(chat, 2, '"gap"')).toBe(false);
    expect(await one.read(chat)).toEqual(['"first"']);
  });

  test('of many writers at one position, one wins', async () => {
    const histories = await connect();
    const chat = newChat();
    const entries = Array.from({ length: 12 }, (_, index) => String(index));
    const added = await Promise.all(
      entries.map((entry, index) => histories[index % 2].append(chat, 0, entry)),
    );
    expect(added.filter(Boolean)).toHaveLength(1);
    expect(await histories[0].read(chat)).toEqual([entries[added.indexOf(true)]]);
  });

  test('a deleted chat is empty, refuses a late writer, and leaves the others', async () => {
    const [one, other] = await connect();
    const [chat, kept] = [newChat(), newChat()];
    await one.append(chat, 0, '1');
    await one.append(kept, 0, '2');
    await other.delete(chat);
    await other.delete(chat);
    expect(await one.append(chat, 1, '3')).toBe(false);
    expect(await one.read(chat)).toEqual([]);
    expect(await one.read(kept)).toEqual(['2']);
  });
}
