import { createStepParser, type Labels, type ParseOptions, type StepEvent } from 'stepstream/core';
import * as dialects from 'stepstream/dialects';
import type { Format } from './samples.js';

/** Deltas and the other events each have this much room, so that a long text hides no action. */
const MAX_SHOWN = 200;
const DIALECTS = { ...dialects };

/** The playground's fields, as typed. */
export interface Form {
  text: string;
  format: Format;
  size: string;
  maxActions: string;
  until: string;
  start: string;
  labels: string;
}

export interface Replay {
  /** The events to show, each with the number of the chunk that decided it. */
  events: { chunk: number | 'end'; event: StepEvent }[];
  count: number;
  settled?: Extract<StepEvent, { type: 'settled' }>;
  error?: string;
}

function optionsOf({ format, maxActions, until, start, labels }: Form): ParseOptions {
  const common = { until, start, maxActions: maxActions ? Number(maxActions) : undefined } as ParseOptions;
  if (format !== 'labels') return { ...common, dialect: DIALECTS[format]() };
  return { ...common, labels: labels.trim() ? (JSON.parse(labels) as Labels) : undefined };
}

export function replay(form: Form): Replay {
  const { text } = form;
  const size = Number(form.size);
  const result: Replay = { events: [], count: 0 };
  const shown = { deltas: 0, others: 0 };
  let chunk: number | 'end' = 0;
  const record = (event: StepEvent): void => {
    result.count++;
    if (event.type === 'settled') result.settled = event;
    const kind = event.type.endsWith('Delta') ? 'deltas' : 'others';
    if (shown[kind]++ < MAX_SHOWN || event.type === 'settled') result.events.push({ chunk, event });
  };
  try {
    if (!Number.isInteger(size) || size < 1)
      throw new Error('The chunk size must be a whole number of 1 or more');
    const parser = createStepParser(record, optionsOf(form));
    if (!text.trim()) return result;
    for (chunk = 1; (chunk - 1) * size < text.length; chunk++)
      parser.push(text.slice((chunk - 1) * size, chunk * size));
    chunk = 'end';
    parser.end();
  } catch (error) {
    result.error =
      error instanceof SyntaxError ? `The labels are not JSON: ${error.message}` : (error as Error).message;
  }
  return result;
}
