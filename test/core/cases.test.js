import { readFileSync } from 'node:fs';
import { parseStep } from 'stepstream/core';
import { expect, test } from 'vitest';
import { cutsOf, joinDeltas, parsed, pushed, typesOf } from '../support/events.js';

const cases = readFileSync(new URL('../fixtures/steps.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

test.each(cases)('$name', ({ text, options, step }) => {
  expect(parseStep(text, options)).toStrictEqual(step);
  const whole = joinDeltas(parsed([text], options).events);
  for (const chunks of cutsOf(text)) {
    const result = parsed(chunks, options);
    expect(result.step).toStrictEqual(step);
    expect(joinDeltas(result.events)).toEqual(whole);
  }
});

test.each(cases.filter((c) => c.readyAfter))('ready in time: $name', ({ readyAfter, options }) => {
  for (const chunks of cutsOf(readyAfter)) {
    expect(typesOf(pushed(chunks, options).events)).toContain('actionReady');
  }
});
