import { expect } from 'vitest';
import { ReplyParser } from '../../src/core/reply-parser.js';
import { cutsOf, joinDeltas } from './events.js';

/** The events of a text, once they have proved the same at every cut. It takes an agent's options too. */
export function eventsAtEveryCut(text, options, toChunk = (piece) => piece) {
  const [whole, ...others] = [...cutsOf(text)].map((pieces) => {
    const events = [];
    const parser = new ReplyParser((event) => events.push(event), options);
    for (const piece of pieces) parser.read(toChunk(piece));
    parser.end();
    return joinDeltas(events);
  });
  for (const events of others) expect(events).toEqual(whole);
  return whole;
}
