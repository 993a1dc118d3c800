import { parseStep } from 'stepstream';
import { createAgent, createPlanExecuteAgent } from 'stepstream/agents';
import { anyDialect, hermes } from 'stepstream/dialects';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test } from 'vitest';
import { textOf } from '../support/events.js';
import { eventsAtEveryCut } from '../support/every-cut.js';
import { ofType, ran } from '../support/steps.js';

const LONG = 'Let me think about it, and take my time. '.repeat(3).trim();

describe.each([
  ['labels', {}, 'Final Answer: '],
  ['no labels', { labels: false }, ''],
  ['hermes', { dialect: hermes() }, ''],
  ['anyDialect', { dialect: anyDialect() }, ''],
])('with %s', (_name, grammar, label) => {
  /** The reasoning and the answer. */
  function read(text, options) {
    const events = eventsAtEveryCut(text, { ...grammar, ...options });
    return [textOf(events, 'reasoningDelta'), events.at(-1).step.final_answer];
  }

  test('<mm:think> is built in', () =>
    expect(read(`<mm:think>Hm.</mm:think>${label}Hi`)).toEqual(['Hm.', 'Hi']));

  test.each([
    ['<scratch>', '</scratch>'],
    ['My thoughts:', 'My reply:'],
    ['〔思1〕', '〔终1〕'],
    ['(.*', '$+)'],
    ['%%', '%%'],
  ])('%s and %s can be given', (opener, closer) => {
    const reasoningTags = [[opener, closer]];
    const reasoning = `${LONG} 〔终2〕 </think> ${LONG}`;
    const rest = `${reasoning}${closer}\n${label}Hi`;
    expect(read(opener + rest, { reasoningTags })).toEqual([reasoning, 'Hi']);
    expect(read(rest, { reasoningTags, start: 'reasoning' })).toEqual([reasoning, 'Hi']);
  });

  test.each([[[]], [[['<think>', '</think>']]]])('%j replaces the built-in list', (reasoningTags) => {
    const text = '<reasoning>Why.</reasoning>\n';
    expect(read(`${text}${label}Hi`, { reasoningTags })).toEqual(['', label ? 'Hi' : `${text}Hi`]);
  });
});

test.each([
  [null],
  ['<a>'],
  [['<a>', '</a>']],
  [[['<a>']]],
  [[['<a>', '']]],
  [[[' <a>', '</a>']]],
  [[['<a>', '</\na>']]],
  [[['<a>', 7]]],
  [[['<a>', 'a'.repeat(65)]]],
])('reasoningTags: %j is refused', (reasoningTags) => {
  expect(() => parseStep('', { reasoningTags })).toThrow(/^reasoningTags must/);
  expect(() => createAgent({ model: scriptedModel([]), reasoningTags })).toThrow(/^reasoningTags must/);
});

test("an agent reads its steps' and its planner's replies with its own tags", async () => {
  const model = scriptedModel([
    '<s1>["Draft"]</s1>["Greet"]',
    '<s1>\nFinal Answer: Draft</s1>Final Answer: Hello',
    'Final Answer: Done',
  ]);
  const { events } = await ran(createPlanExecuteAgent({ model, reasoningTags: [['<s1>', '</s1>']] }));
  expect(ofType(events, 'plan')[0]).toMatchObject({ steps: ['Greet'] });
  expect(textOf(events, 'planStepDelta')).toBe('Hello');
});
