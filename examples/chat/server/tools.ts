import { setTimeout as sleep } from 'node:timers/promises';
import { defineTool, type Message } from 'stepstream';
import { NOTES } from '#demo';

const MAX_SAVED = 100;
const ORDER_ID = /\bA-\d{4}\b/g;
const ORDERS = new Map([['A-1042', 'Order A-1042 left the warehouse today, and arrives on Friday.']]);
const saved: string[] = [];
let savedCount = 0;

/** Being `sensitive`, it pauses the run until the user approves. */
export const saveNote = defineTool({
  name: 'save_note',
  description: "Saves a short note. The input is the note's text.",
  sensitive: true,
  execute(text) {
    if (saved.push(text) > MAX_SAVED) saved.shift();
    return `Saved in the server's memory as note ${++savedCount}: ${text}`;
  },
});

/** It only reads, so it may be prefetched. */
export const trackOrder = defineTool({
  name: 'track_order',
  description: "Says where an order of a made-up shop is. The input is the order's id, such as A-1042.",
  sideEffects: false,
  async execute(id, { signal }) {
    await sleep(2000, undefined, { signal });
    return ORDERS.get(id) ?? `There is no order ${id}.`;
  },
});

/** A model that is given an order's id is about to look it up. */
export function guessOrders({ messages }: { messages: Message[] }): { action: string; input: string }[] {
  const ids = messages.at(-1)?.content.match(ORDER_ID) ?? [];
  return ids.map((input) => ({ action: trackOrder.name, input }));
}

/** Each `yield` but the last is progress. */
export const readNotes = defineTool({
  name: 'read_notes',
  description: 'Reads all the notes. The input says what to look for.',
  sideEffects: false,
  async *execute(_topic, { signal }) {
    for (const [index, { title }] of NOTES.entries()) {
      yield `Reading note ${index + 1} of ${NOTES.length}: ${title}`;
      await sleep(400, undefined, { signal });
    }
    yield NOTES.map(({ content }) => content).join(' ');
  },
});

/** The note with this title, after the delay that a real search would have. */
export async function findNote(name: string): Promise<string> {
  const note = NOTES.find(({ title }) => name.toLowerCase().includes(title.toLowerCase()));
  await sleep(note?.delay ?? 300);
  return note?.content ?? 'There is no note on it.';
}
