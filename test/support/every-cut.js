import { expect } from 'vitest';
import { ReplyParser } from '../../src/core/reply-parser.js';
import { cutsOf, joinDeltas } from './events.js';

/** The events of a reply, with deltas joined. It takes an agent's options too. */
export function eventsOfChunks(chunks, options) {
  const events = [];
  const parser = new ReplyParser((event) => events.push(event), options);
  for (const chunk of chunks) parser.read(chunk);
  parser.end();
  return joinDeltas(events);
}

/** The events of a text, once they have proved the same at every cut. */
export function eventsAtEveryCut(text, options, cuts = cutsOf(text)) {
  const whole = eventsOfChunks([text], options);
  const expected = JSON.stringify(whole);
  for (const chunks of cuts) {
    const events = eventsOfChunks(chunks, options);
    // Comparing text first is many times faster.
    if (JSON.stringify(events) !== expected) expect(events).toEqual(whole);
  }
  return whole;
}
