import { readFileSync } from 'node:fs';
import { fromResponse } from 'stepstream';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { cutsOf, parsed } from '../support/events.js';
import { receivedFrom } from '../support/received.js';
import { responseOf, summarise } from '../support/replies.js';

const cases = readFileSync(new URL('../fixtures/misreads.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const at = (level) => cases.filter((sample) => sample.level === level);

test.each(at('parse'))('the step: $name', ({ text, options, expect: step }) => {
  for (const chunks of cutsOf(text)) expect(parsed(chunks, options).step).toMatchObject(step);
});

describe.each([
  ['whole', (text) => [text]],
  ['by character', (text) => text.split('')],
])('%s', (_how, cut) => {
  test.each(at('tool'))('the tool: $name', async ({ text, tool, schema, expect: wanted }) => {
    const open = z.fromJSONSchema(schema);
    // As with z.object, unknown keys are dropped, which is how arguments get lost.
    const strips = open instanceof z.ZodObject && !('additionalProperties' in schema);
    const { received } = await receivedFrom(cut(text), [tool], { schema: strips ? open.strip() : open });
    const allowed = (wanted.oneOf ?? [wanted]).map(({ notRun, ranWith }) => (notRun ? [] : [ranWith]));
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
