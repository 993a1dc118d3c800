import assert from 'node:assert/strict';
import { createParserState, getResolvedValue, parseChunk } from '@hashbrownai/core';
import { JSONParser } from '@streamparser/json';
import { parsePartialJson } from 'ai';
import { parse as jsonriverParse } from 'jsonriver';
import { parse as partialJsonParse } from 'partial-json';
import { from } from 'rxjs';
import { partialAnswer } from 'stepstream';
import { createReader, jsonFormat } from 'stepstream/formats';
import { chunksOf, DOCUMENTS } from '../lib/documents.js';
import { listener, seen } from '../lib/floor.js';
import { compare } from '../lib/measure.js';
import { ratio, table, timing } from '../lib/report.js';

const SIZES = { '1 kB': 1e3, '10 kB': 1e4, '100 kB': 1e5, '1 MB': 1e6 };
/** The peers that are quadratic would take minutes past this size. */
const QUADRATIC_LIMIT = 1e4;

function eventsOnly(chunks, format) {
  const reader = createReader(format, listener);
  for (const chunk of chunks) reader.push(chunk);
  return reader.end().value;
}

function valueEachChunk(chunks, format) {
  const reader = createReader(format);
  for (const chunk of chunks) {
    reader.push(chunk);
    listener(reader.value);
  }
  return reader.end().value;
}

function operator(chunks, format) {
  return new Promise((resolve, reject) => {
    const observer = { next: listener, error: reject, complete: () => resolve(seen.event) };
    from(chunks).pipe(partialAnswer(format)).subscribe(observer);
  });
}

async function jsonriver(chunks) {
  async function* source() {
    for (const chunk of chunks) yield chunk;
  }
  for await (const value of jsonriverParse(source())) listener(value);
  return seen.event;
}

function streamparser(chunks) {
  const parser = new JSONParser({ emitPartialTokens: true, emitPartialValues: true });
  parser.onValue = listener;
  for (const chunk of chunks) parser.write(chunk);
  return seen.event.value;
}

function hashbrown(chunks) {
  let state = createParserState();
  for (const chunk of chunks) listener(getResolvedValue((state = parseChunk(state, chunk))));
  return seen.event;
}

function partialJson(chunks) {
  let text = '';
  for (const chunk of chunks) listener(partialJsonParse((text += chunk)));
  return seen.event;
}

async function aiSdk(chunks) {
  let text = '';
  for (const chunk of chunks) listener((await parsePartialJson((text += chunk))).value);
  return seen.event;
}

const results = [];
for (const [name, { schema, valueOf }] of Object.entries(DOCUMENTS)) {
  const format = jsonFormat(schema);
  for (const [label, size] of Object.entries(SIZES)) {
    const value = valueOf(size);
    const chunks = chunksOf(JSON.stringify(value));
    const quadratic = size <= QUADRATIC_LIMIT ? { hashbrown, partialJson, aiSdk } : {};
    const all = { eventsOnly, valueEachChunk, operator, jsonriver, streamparser, ...quadratic };
    const contenders = Object.fromEntries(
      Object.entries(all).map(([key, run]) => [key, () => run(chunks, format)]),
    );
    const check = (result, contender) => assert.deepEqual(result, value, contender);
    results.push({
      name: `${name}, ${label}`,
      ...(await compare(contenders, check, chunks.length)),
    });
  }
}

const ifRun = (result, show) => (result ? show(result) : '');
table(
  'Nanoseconds for a chunk of 4 characters of JSON. Only stepstream also validates',
  results.map((row) => ({
    JSON: row.name,
    'Events only': timing(row.eventsOnly),
    'A value each chunk': timing(row.valueEachChunk),
    '`partialAnswer`': timing(row.operator),
    jsonriver: timing(row.jsonriver),
    '@streamparser/json': timing(row.streamparser),
    Hashbrown: ifRun(row.hashbrown, timing),
    'partial-json': ifRun(row.partialJson, timing),
    'AI SDK': ifRun(row.aiSdk, timing),
  })),
);

table(
  'Ratios',
  results.map((row) => ({
    JSON: row.name,
    'jsonriver ÷ events only': ratio(row.jsonriver, row.eventsOnly),
    'jsonriver ÷ a value each chunk': ratio(row.jsonriver, row.valueEachChunk),
    'AI SDK ÷ a value each chunk': ifRun(row.aiSdk, (peer) => ratio(peer, row.valueEachChunk)),
  })),
);

const growth = [];
for (const [name, { schema, valueOf }] of Object.entries(DOCUMENTS)) {
  const format = jsonFormat(schema);
  const contenders = Object.values(SIZES).map((size) => {
    const chunks = chunksOf(JSON.stringify(valueOf(size)));
    return () => operator(chunks, format);
  });
  const check = (result, index) => assert.deepEqual(result, valueOf(Object.values(SIZES)[index]));
  const times = await compare(Object.fromEntries(contenders.entries()), check);
  const steps = Object.keys(SIZES)
    .slice(1)
    .map((label, index) => [label, ratio(times[index + 1], times[index])]);
  growth.push({ JSON: name, ...Object.fromEntries(steps) });
}
table('`partialAnswer` ÷ a tenth of the size', growth);
