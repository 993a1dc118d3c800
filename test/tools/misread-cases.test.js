import { readFileSync } from 'node:fs';
import { fromResponse } from 'stepstream';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { cutsOf, parsed } from '../support/events.js';
import { receivedFrom } from '../support/received.js';
import { responseOf, summarise } from '../support/replies.js';

const dialects = await import('stepstream/dialects');
const cases = ['misreads', 'more-misreads']
  .flatMap((name) =>
    readFileSync(new URL(`../fixtures/${name}.jsonl`, import.meta.url), 'utf8')
      .trim()
      .split('\n'),
  )
  .map((line) => JSON.parse(line))
  .map((sample) => ({ ...sample, dialect: sample.dialect && dialects[sample.dialect]() }));
const at = (level) => cases.filter((sample) => sample.level === level);

test.each(at('parse'))('the step: $name', ({ text, dialect, options = { dialect }, expect: step }) => {
  for (const chunks of cutsOf(text)) expect(parsed(chunks, options).step).toMatchObject(step);
});

describe.each([
  ['whole', (text) => [text]],
  ['by character', (text) => text.split('')],
])('%s', (_how, cut) => {
  test.each(at('tool'))('the tool: $name', async (sample) => {
    const { text, tool, schema, dialect, sideEffects = false, expect: wanted } = sample;
    const open = z.fromJSONSchema(schema);
    // As with z.object, unknown keys are dropped, which is how arguments get lost.
    const strips = open instanceof z.ZodObject && !('additionalProperties' in schema);
    const settings = { schema: strips ? open.strip() : open, sideEffects };
    const { received, complaint } = await receivedFrom(cut(text), [tool], settings, dialect);
    const allowed = (wanted.oneOf ?? [wanted])
      .filter(({ told }) => !told || complaint)
      .map(({ notRun, told, ranWith }) => (notRun || told ? [] : [ranWith]));
    expect(allowed).toContainEqual(received);
  });

  test.each(at('wire'))('the wire: $name', async ({ provider, body, expect: { calls } }) => {
    const { toolCalls } = await summarise(fromResponse(responseOf(cut(body)), { provider }));
    const decoded = toolCalls.map(({ name, arguments: json }) => ({
      name,
      arguments: JSON.parse(json || '{}'),
    }));
    expect(decoded).toEqual(calls);
  });
});
