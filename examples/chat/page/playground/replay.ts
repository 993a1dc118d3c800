import { createStepParser, type StepEvent } from 'stepstream/core';
import { chunkSizeOf, type Form, optionsOf } from './form.js';
import type { Range } from './text.js';

/** Deltas and the other events each have this much room, so that a long text hides no action. */
const MAX_SHOWN = 200;

export interface Replay {
  text: string;
  /** The events to show, each with the number of the chunk that decided it. */
  events: { chunk: number | 'end'; event: StepEvent }[];
  count: number;
  /** By a call's id, the chunk that made it ready. It is empty if only the end of the text did. */
  readyAt: Map<string, Range>;
  /** The ids of the calls whose input never closed. */
  unclosed: Set<string>;
  settled?: Extract<StepEvent, { type: 'settled' }>;
  error?: string;
}

export function replay(form: Form): Replay {
  const { text } = form;
  const result: Replay = { text, events: [], count: 0, readyAt: new Map(), unclosed: new Set() };
  const shown = { deltas: 0, others: 0 };
  let chunk: number | 'end' = 0;
  let range = { start: 0, end: 0 };
  const record = (event: StepEvent): void => {
    result.count++;
    if (event.type === 'settled') result.settled = event;
    if (event.type === 'actionReady') result.readyAt.set(event.id, range);
    if (event.type === 'actionReady' && event.unclosed) result.unclosed.add(event.id);
    const kind = event.type.endsWith('Delta') ? 'deltas' : 'others';
    if (shown[kind]++ < MAX_SHOWN || event.type === 'settled') result.events.push({ chunk, event });
  };
  try {
    const size = chunkSizeOf(form);
    const parser = createStepParser(record, optionsOf(form));
    if (!text.trim()) return result;
    for (chunk = 1; range.end < text.length; chunk++) {
      range = { start: range.end, end: Math.min(range.end + size, text.length) };
      parser.push(text.slice(range.start, range.end));
    }
    chunk = 'end';
    range = { start: text.length, end: text.length };
    parser.end();
  } catch (error) {
    result.error = (error as Error).message;
  }
  return result;
}
