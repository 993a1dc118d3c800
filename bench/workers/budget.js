// Parses one shape: node budget.js SHAPE CHARACTERS PUSH_SIZE [warm]
import assert from 'node:assert/strict';
import { createStepParser } from 'stepstream/core';
import { SHAPES } from '../lib/shapes.js';

const [name, length, pushSize, warm] = process.argv.slice(2);
const { start = '', unit, end = '', isRight } = SHAPES[name];
const body = unit.repeat(Number(length) / unit.length);
const text = [start, body, end].join('');
const size = Number(pushSize);

function parse() {
  let last;
  const begun = performance.now();
  const parser = createStepParser((event) => (last = event));
  for (let i = 0; i < text.length; i += size) parser.push(text.slice(i, i + size));
  parser.end();
  // Reading a character makes V8 flatten the string, which a user would pay for.
  for (const value of Object.values(last.step)) if (typeof value === 'string') value.charCodeAt(0);
  return { ms: performance.now() - begun, ...last };
}

const runs = Array.from({ length: warm ? Math.max(1, 3e6 / text.length) : 1 }, parse);
const megabytes = process.resourceUsage().maxRSS / 1024;
const { step, problems } = runs.at(-1);
assert.ok(isRight(step, body), `Wrong step for ${name}`);
assert.ok(problems.length <= 10);
console.log(
  JSON.stringify({ ms: runs.map(({ ms }) => ms).toSorted((a, b) => a - b)[runs.length >> 1], megabytes }),
);
