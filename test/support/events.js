import { createStepParser } from 'stepstream/core';

export function joinDeltas(events) {
  const joined = [];
  for (const event of events) {
    const last = joined.at(-1);
    if (event.type.endsWith('Delta') && last?.type === event.type && last.id === event.id)
      last.text += event.text;
    else joined.push({ ...event });
  }
  return joined;
}

export const textOf = (events, type) =>
  events
    .filter((event) => event.type === type)
    .map((event) => event.text)
    .join('');

export const typesOf = (events) => joinDeltas(events).map((event) => event.type);

/** The events of pushing `chunks`, without ending the text. */
export function pushed(chunks, options) {
  const events = [];
  const parser = createStepParser((event) => events.push(event), options);
  for (const chunk of chunks) parser.push(chunk);
  return { events, parser };
}

export function parsed(chunks, options) {
  const { events, parser } = pushed(chunks, options);
  const step = parser.end();
  return { events, step, problems: events.at(-1).problems };
}

/** The text whole, character by character, and split at each position. */
export function* cutsOf(text) {
  yield [text];
  yield text.split('');
  for (let i = 0; i <= text.length; i++) yield [text.slice(0, i), text.slice(i)];
}

/** Cuts text or bytes into pieces of 1 to `longest`, the same way for the same seed. */
export function randomPieces(whole, seed, longest = 12) {
  const pieces = [];
  let state = seed + 1;
  for (let i = 0; i < whole.length; i += pieces.at(-1).length) {
    state = (state * 48_271) % 2_147_483_647;
    pieces.push(whole.slice(i, i + 1 + (state % longest)));
  }
  return pieces;
}
