import fc from 'fast-check';
import { defineTool, executeStep } from 'stepstream';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { randomRuns } from '../support/depth.js';
import { receivedFrom } from '../support/received.js';
import { act, ofType } from '../support/steps.js';
import { called } from '../support/tools.js';

const { raw } = String;
const TEXT = undefined;
const NOTE = z.object({ note: z.string() });
const TRIP = z.object({
  city: z.string(),
  days: z.number().optional(),
  back: z.boolean().optional(),
  stops: z.array(z.string()).optional(),
});
const FILTER = z.object({ tag: z.string().optional(), limit: z.number().optional() });

const give = (input, schema) => receivedFrom([act('go', input)], ['go'], { schema });

describe('a repair changes spelling, and is reported', () => {
  test.each([
    [raw`{"note": "re.sub('\s+\w', '', x)"}`, NOTE, { note: raw`re.sub('\s+\w', '', x)` }],
    [raw`{"note": "\alpha + \sqrt{2}"}`, NOTE, { note: raw`\alpha + \sqrt{2}` }],
    [raw`{'note': r'\d\n'}`, NOTE, { note: raw`\d\n` }],
    ['{"note": "the "Grey Heron" inn"}', NOTE, { note: 'the "Grey Heron" inn' }],
    ['{"note": 90071992547409931}', NOTE, { note: '90071992547409931' }],
    ['{"note": 2.50}', NOTE, { note: '2.50' }],
    ['{“note”: “hello”}', NOTE, { note: 'hello' }],
    ['`{"note": "hello"}`', NOTE, { note: 'hello' }],
    [raw`{'note': 'a\\b\nc.d'}`, NOTE, { note: 'a\\b\nc.d' }],
    [raw`{'note': 'C:\\a\tb'}`, NOTE, { note: 'C:\\a\tb' }],
    ['{"input": {"tag": "red"}}', FILTER, { tag: 'red' }],
    ['buy oats', NOTE, { note: 'buy oats' }],
    ['"{\\"city\\": \\"Cork\\"}"', TRIP, { city: 'Cork' }],
    ['[{"city": "Cork"}]', TRIP, { city: 'Cork' }],
    ['{"city": "Cork", "days": "3", "back": "True"}', TRIP, { city: 'Cork', days: 3, back: true }],
    ['{"city": "Cork", "days": null}', TRIP, { city: 'Cork' }],
    ['{"city": "Cork", "stops": "[\\"Cobh\\"]"}', TRIP, { city: 'Cork', stops: ['Cobh'] }],
    ["city='Cork', days=3, back=False", TRIP, { city: 'Cork', days: 3, back: false }],
    ['{city: "Cork", days: 3,}', TRIP, { city: 'Cork', days: 3 }],
    ['{"payload": {"tag": "red"}}', FILTER, { tag: 'red' }],
    ['{"a": {"b": "{\\"limit\\": 2}"}}', FILTER, { limit: 2 }],
  ])('%s', async (input, schema, value) => {
    const { received, events } = await give(input, schema);
    expect(received).toEqual([value]);
    expect(ofType(events, 'inputRepaired')).toHaveLength(1);
  });
});

describe('what cannot be read without a guess is refused', () => {
  test.each([
    ['{"city": "Cork", "stops": ["a", ..., "z"]}', TRIP],
    ['{"city": "Cork", "days": -}', TRIP],
    ['{"city": "Cork", "days": }', TRIP],
    ['{"city": "Cork", "days": 90071992547409931}', TRIP],
    ['{"city": "Cork", "days": "90071992547409931"}', TRIP],
    ['{"colour": "red"}', FILTER],
    ['the red ones', FILTER],
    ['["a", "b"', z.array(z.string())],
    ['{city: "Cork"', TRIP],
  ])('%s', async (input, schema) => {
    const { received, complaint } = await give(input, schema);
    expect(received).toEqual([]);
    expect(complaint).toBeDefined();
  });
});

test.each(['90071992547409931', '1.10', '[draft] a title', '1e3'])('a text tool gets %s', async (input) => {
  expect((await give(input, TEXT)).received).toEqual([input]);
});

test('valid JSON reaches the tool unaltered', async () => {
  const notes = fc.array(
    fc.constantFrom(...'\\"\'nb:{}[]()`\n\t C'.split(''), 'Action:', ' Observation: ', '<|im_end|>'),
  );
  const property = fc.asyncProperty(notes, async (pieces) => {
    const value = { note: pieces.join('') };
    const { received, events } = await give(JSON.stringify(value), NOTE);
    expect(received).toEqual([value]);
    expect(ofType(events, 'inputRepaired')).toEqual([]);
  });
  await fc.assert(property, { seed: 13, numRuns: randomRuns(150) });
});

test('a guard sees what the tool will get', async () => {
  const seen = [];
  const tool = defineTool({
    name: 'go',
    description: 'Goes.',
    schema: TRIP,
    sensitive: true,
    execute: () => 'ok',
  });
  await called(tool, '{"wrapped": {"city": "Cork", "days": "3"}}', {
    confirm: (call) => seen.push(call) > 0,
  });
  expect(seen).toMatchObject([{ args: { city: 'Cork', days: 3 } }]);
});

test('a tool with side effects never runs on a call that closed too early', async () => {
  const text = 'Action: go(Steps: 1) whisk 2) fry)';
  const { received, events } = await receivedFrom(text.split(''), ['go'], { sideEffects: true });
  expect(received).not.toContain('Steps: 1');
  expect(ofType(events, 'actionCancelled')).not.toEqual([]);
});

describe('tool names', () => {
  const NAMES = ['Get_Weather', '[get_weather]', 'functions.get_weather', 'get_weather (for Cork)'];

  test.each(NAMES)('%s is the one tool that it can mean', async (name) => {
    const { events } = await receivedFrom([act(name, 'Cork')], ['get_weather', 'get_time']);
    expect(ofType(events, 'toolResult')).toMatchObject([{ action: 'get_weather' }]);
  });

  test('a name that fits two tools fits none', async () => {
    expect((await receivedFrom([act('FIND', 'x')], ['find', 'Find'])).received).toEqual([]);
  });

  test('executeStep stays exact', async () => {
    await expect(executeStep(act('FIND', 'x'), { find: () => 'found' })).rejects.toThrow(/not found/);
  });
});

test('a number field says why it refuses a large integer', async () => {
  expect((await give('{"limit": 90071992547409931}', FILTER)).complaint).toContain(
    'too large to be taken exactly',
  );
});

test.each(['', 'two\nlines', ' go', undefined])('a tool cannot be named %j', (name) => {
  expect(() => defineTool({ name, description: '', execute() {} })).toThrow('needs a name');
});
