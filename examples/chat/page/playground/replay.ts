import { createStepParser, type StepEvent } from 'stepstream/core';
import { chunkSizeOf, type Form, optionsOf } from './form.js';

/** Deltas and the other events each have this much room, so that a long text hides no action. */
const MAX_SHOWN = 200;

export interface Replay {
  text: string;
  /** The events to show, each with the number of the chunk that decided it. */
  events: { chunk: number | 'end'; event: StepEvent }[];
  count: number;
  /** By a call's id, the offset of the character that made it ready, or the text's length if only its end did. */
  readyAt: Map<string, number>;
  /** The ids of the calls whose input never closed. */
  unclosed: Set<string>;
  settled?: Extract<StepEvent, { type: 'settled' }>;
  error?: string;
}

/** Chunks change no call, and single characters show just where each is decided. */
function findReadyCalls(form: Form): Map<string, number> {
  const readyAt = new Map<string, number>();
  let offset = 0;
  const parser = createStepParser((event) => {
    if (event.type === 'actionReady') readyAt.set(event.id, offset);
  }, optionsOf(form));
  for (; offset < form.text.length; offset++) parser.push(form.text[offset]!);
  parser.end();
  return readyAt;
}

export function replay(form: Form): Replay {
  const { text } = form;
  const result: Replay = { text, events: [], count: 0, readyAt: new Map(), unclosed: new Set() };
  const shown = { deltas: 0, others: 0 };
  let chunk: number | 'end' = 0;
  const record = (event: StepEvent): void => {
    result.count++;
    if (event.type === 'settled') result.settled = event;
    if (event.type === 'actionReady' && event.unclosed) result.unclosed.add(event.id);
    const kind = event.type.endsWith('Delta') ? 'deltas' : 'others';
    if (shown[kind]++ < MAX_SHOWN || event.type === 'settled') result.events.push({ chunk, event });
  };
  try {
    const size = chunkSizeOf(form);
    const parser = createStepParser(record, optionsOf(form));
    if (!text.trim()) return result;
    for (chunk = 1; (chunk - 1) * size < text.length; chunk++)
      parser.push(text.slice((chunk - 1) * size, chunk * size));
    chunk = 'end';
    parser.end();
    result.readyAt = findReadyCalls(form);
  } catch (error) {
    result.error = (error as Error).message;
  }
  return result;
}
