// Prints the heap bytes that a response holds when nobody reads it: node --expose-gc stalled.js
import assert from 'node:assert/strict';
import { Subject } from 'rxjs';
import { toSSEResponse } from 'stepstream';
import { heapUsed } from '../lib/measure.js';

const TOKENS = 2_000_000;
const events = new Subject();
const response = toSSEResponse(events);
const before = heapUsed();
for (let i = 0; i < TOKENS; i++) events.next({ type: 'answerDelta', text: String(1000 + (i % 9000)) });
const bytes = heapUsed() - before;
events.complete();
assert.ok((await response.text()).endsWith('{"type":"done"}\n\n'));
console.log(bytes);
