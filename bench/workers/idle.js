// Prints the heap bytes of one open parser: node --expose-gc idle.js
import assert from 'node:assert/strict';
import { createStepParser } from 'stepstream/core';
import { heapUsed } from '../lib/measure.js';

const before = heapUsed();
const parsers = Array.from({ length: 10_000 }, () => {
  const parser = createStepParser(() => {});
  for (const token of ['Thought', ':', ' I', ' need']) parser.push(token);
  return parser;
});
const bytes = (heapUsed() - before) / parsers.length;
for (const parser of parsers) assert.equal(parser.end().thought, 'I need');
console.log(bytes);
