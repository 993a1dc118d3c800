import { isDeepStrictEqual } from 'node:util';
import { createReader, read } from 'stepstream/formats';
import { expect } from 'vitest';

/** Cuts a text into chunks of these sizes, over and over. */
export function chunksOf(text, sizes) {
  const chunks = [];
  for (let at = 0; at < text.length; at += chunks.at(-1).length)
    chunks.push(text.slice(at, at + sizes[chunks.length % sizes.length]));
  return chunks;
}

function onlyGrows(before, after, key) {
  if (typeof before === 'string') return typeof after === 'string' && after.startsWith(before);
  if (before === null || typeof before !== 'object')
    return before === undefined || Object.is(before, after) || (key === 'closed' && after === true);
  return Object.keys(before).every((name) => onlyGrows(before[name], after?.[name], name));
}

const at = (value, path) => path.reduce((inner, key) => inner?.[key], value);

/** Reads chunks, and checks on the way that values never change, only grow, and agree with the events. */
export function stream(chunks, format) {
  const events = [];
  const seen = [];
  let before;
  const reader = createReader(format, (event) => {
    if (event.type === 'fieldsCancelled') before = undefined;
    const last = events.at(-1);
    if (event.type === 'fieldDelta' && event.text === '') throw new Error('A delta is empty');
    if (
      event.type === 'fieldDelta' &&
      last?.type === event.type &&
      isDeepStrictEqual(last.path, event.path)
    ) {
      if (/[\ud800-\udbff]$/.test(last.text) && /^[\udc00-\udfff]/.test(event.text))
        throw new Error('A delta splits a surrogate pair');
      last.text += event.text;
    } else events.push(structuredClone(event));
  });
  const look = () => {
    const { value } = reader;
    if (!onlyGrows(before, value))
      throw new Error(`${JSON.stringify(before)} became ${JSON.stringify(value)}`);
    if (value !== reader.value) throw new Error('The value is a new object, with no change');
    seen.push([value, JSON.stringify((before = value))]);
  };
  for (const chunk of chunks) {
    reader.push(chunk);
    look();
  }
  const result = reader.end();
  look();
  if (seen.some(([value, json]) => JSON.stringify(value) !== json))
    throw new Error('A value changed after it was read');
  for (const { type, path, text, value } of events.slice(events.findLastIndex((event) => !event.path) + 1)) {
    const last = at(reader.value, path);
    if (type === 'fieldReady' ? !isDeepStrictEqual(last, value) : type === 'fieldDelta' && last !== text)
      throw new Error(`The events of ${path.join('.')} do not add up to ${JSON.stringify(last)}`);
  }
  return { events, result, last: reader.value };
}

/** The result and the events of a text, once they have proved the same in chunks of several sizes. */
export function readAtCuts(text, format, sizeLists = [[1], [2], [3], [4], [7, 1], [30]]) {
  const whole = stream([text], format);
  expect(read(text, format)).toEqual(whole.result);
  for (const sizes of sizeLists) {
    const cut = stream(chunksOf(text, sizes), format);
    if (!isDeepStrictEqual(cut, whole)) expect(cut).toEqual(whole);
  }
  return whole;
}

/** The value, or else the codes of the problems. */
export function outcomeOf(text, format) {
  const { result } = readAtCuts(text, format);
  return result.ok ? result.value : { problems: result.problems.map(({ code }) => code) };
}

export const refused = (...problems) => ({ problems });
