import { defer, type MonoTypeOperatorFunction, tap } from 'rxjs';
import type { RunEvent } from 'stepstream/agents';
import { createReader } from 'stepstream/formats';
import { CARDS, type LookUp } from '../formats.js';
import { findNote } from './tools.js';

const MAX_RUNS = 1000;
const MAX_PER_RUN = 12;

/** By the id of their run, which only its owner knows. */
export const lookUps = new Map<string, LookUp[]>();

async function begin(name: string, begun: LookUp[]): Promise<void> {
  if (begun.length === MAX_PER_RUN || begun.some((each) => each.name === name)) return;
  const lookUp: LookUp = { name, start: Date.now() };
  begun.push(lookUp);
  Object.assign(lookUp, { result: await findNote(name), end: Date.now() });
}

/** Looks each card up as soon as its name is whole, while the model writes on. */
export function lookUpCards<Event extends RunEvent>(): MonoTypeOperatorFunction<Event> {
  return (events) =>
    defer(() => {
      const begun: LookUp[] = [];
      const reader = createReader(CARDS).on('cards.*.name', (name) => void begin(name, begun));
      return events.pipe(
        tap((event: RunEvent) => {
          if (event.type === 'answerDelta') reader.push(event.text);
          else if (event.type === 'answerCancelled') reader.update('');
          else if (event.type === 'runStart' && lookUps.set(event.traceId, begun).size > MAX_RUNS)
            lookUps.delete(lookUps.keys().next().value!);
        }),
      ) as typeof events;
    });
}
