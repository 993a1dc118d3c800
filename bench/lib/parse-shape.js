import assert from 'node:assert/strict';
import { createStepParser } from 'stepstream/core';
import * as dialects from 'stepstream/dialects';
import { shapesOf, TOOLS } from './dialect-shapes.js';
import { SHAPES } from './shapes.js';

/** Parses about `length` characters of a shape, checks the step, and gives the cost up to the check. */
export function parseShape(name, length, pushSize, dialect) {
  const { start = '', unit, end = '', isRight } = (dialect ? shapesOf(dialect) : SHAPES)[name];
  const body = unit.repeat(length / unit.length);
  const text = [start, body, end].join('');

  let last;
  const begun = performance.now();
  const parser = createStepParser(
    (event) => (last = event),
    dialect && { dialect: { ...dialects }[dialect]({ tools: TOOLS }) },
  );
  for (let i = 0; i < text.length; i += pushSize) parser.push(text.slice(i, i + pushSize));
  const step = parser.end();
  // Reading a character makes V8 flatten the string, which a user would pay for.
  for (const value of Object.values(step)) if (typeof value === 'string') value.charCodeAt(0);
  const cost = { ms: performance.now() - begun, megabytes: process.resourceUsage().maxRSS / 1024 };

  assert.ok(isRight(step, body), `Wrong step for ${name}`);
  assert.ok(last.problems.length <= 270);
  return cost;
}
