// Checks the dialects against a file of cases, whole and at any cut: node scripts/check-dialects.js FILE
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { cutsOf, joinDeltas, parsed, randomPieces, textOf } from '../test/support/events.js';

const dialects = await import('stepstream/dialects');
const [file] = process.argv.slice(2);
if (!file) throw new Error('Usage: node scripts/check-dialects.js FILE');

const squeeze = (text) => text.replace(/\s/g, '');

function check({ format, text, expect, tools, reasoningOpen }) {
  const create = dialects[format.replace('-xml', 'Xml')];
  const dialect = create({ tools: tools?.map((tool) => ({ type: 'function', function: tool })) });
  const options = { dialect, start: reasoningOpen ? 'reasoning' : 'text' };
  const { events } = parsed([text], options);
  const calls = events
    .at(-1)
    .actions.map(({ action, input }) => ({ name: action, arguments: JSON.parse(input) }));
  if (expect.calls !== null) assert.deepEqual(calls, expect.calls);
  if (expect.content !== null) assert.equal(squeeze(textOf(events, 'answerDelta')), squeeze(expect.content));
  if (expect.reasoning !== null)
    assert.equal(squeeze(textOf(events, 'reasoningDelta')), squeeze(expect.reasoning));
  for (const chunks of [...cutsOf(text), randomPieces(text, 1)]) {
    assert.deepEqual(joinDeltas(parsed(chunks, options).events), joinDeltas(events));
  }
}

const cases = readFileSync(file, 'utf8')
  .split('\n')
  .filter((line) => line.trim())
  .map((line) => JSON.parse(line));
let failed = 0;
for (const each of cases) {
  try {
    check(each);
  } catch (error) {
    failed++;
    console.error(`${each.id}: ${error.message}`);
  }
}
console.log(`dialects: ${cases.length - failed} passed, ${failed} failed`);
if (failed || !cases.length) process.exitCode = 1;
