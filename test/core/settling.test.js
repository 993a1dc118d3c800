import { from } from 'rxjs';
import { parseReAct } from 'stepstream';
import { hermes } from 'stepstream/dialects';
import { describe, expect, test } from 'vitest';
import { cutsOf, parsed, typesOf } from '../support/events.js';
import { eventsAtEveryCut } from '../support/every-cut.js';
import { collect } from '../support/replies.js';
import { ofType } from '../support/steps.js';

const call = (index, name, fragment) => ({ type: 'toolCall', index, name, arguments: fragment });
const codesOf = (events) => events.at(-1).problems.map(({ code }) => code);
const tagged = (name) => `<tool_call>{"name": "${name}", "arguments": {}}</tool_call>`;

describe('answerCancelled', () => {
  const ACTION = ['actionStart', 'actionInputDelta', 'actionReady'];
  const TAKEN_BACK = ['answerDelta', 'answerCancelled'];

  test.each([
    [`Look 🦦 ${tagged('f')}`, [...TAKEN_BACK, ...ACTION]],
    [`One ${tagged('f')} two`, [...TAKEN_BACK, ...ACTION, ...TAKEN_BACK]],
    [` \n${tagged('f')} `, ACTION],
    ['Look <tool_call>{"na', TAKEN_BACK],
  ])('in a dialect: %j', (text, types) => {
    expect(typesOf(eventsAtEveryCut(text, { dialect: hermes() }))).toEqual([...types, 'settled']);
  });

  test.each([
    ['Just this.', ['answerDelta', 'finalAnswer']],
    ['Well.\nFinal Answer: 4', [...TAKEN_BACK, 'answerDelta', 'finalAnswer']],
    ['Well.\nAction: go(x)', [...TAKEN_BACK, ...ACTION]],
    ['Well.\nThought: hm', [...TAKEN_BACK, 'thoughtDelta']],
    ['Well.\nAction: None', TAKEN_BACK],
  ])('where unlabelled text may be the answer: %j', (text, types) => {
    expect(typesOf(eventsAtEveryCut(text, { acceptUnlabelled: true }))).toEqual([...types, 'settled']);
  });
});

describe('lostBefore', () => {
  test.each([
    [`${tagged('a')}<tool_call>{oops}</tool_call>${tagged('b')}`, { dialect: hermes() }, 'call_2'],
    [`${tagged('a')}<tool_call>{oops}</tool_call>`, { dialect: hermes() }, undefined],
    ['Action: a(1) 2)\nAction: b(x)', { maxActions: 2 }, 'call_2'],
  ])('in %j', (text, options, id) => {
    expect(eventsAtEveryCut(text, options).at(-1).lostBefore).toBe(id);
  });
});

describe('brackets that do not pair', () => {
  const INPUTS = ['{"ids": [1, 2, 3}', '{"a": [{"b": 1]}}', '{"a": 1]}', '[{"a": 1]'];
  const FORMS = [
    (input) => `Action: go\nAction Input: ${input}\n`,
    (input) => `Action: {"action": "go", "action_input": ${input}}`,
    (input) => `Action: {"action_input": ${input}, "action": "go"}`,
  ];

  test.each([
    ...INPUTS.flatMap((input) => FORMS.map((write) => write(input))),
    'Action: go({"ids": [1, 2, 3})',
    'Action: go\nAction Input: [1, {"a": 2]',
  ])('%j is unclosed', (text) => {
    const events = eventsAtEveryCut(text);
    expect(ofType(events, 'actionReady')).toMatchObject([{ unclosed: true }]);
    expect(codesOf(events)).toEqual(['unclosed_input']);
  });

  test.each(INPUTS)('%j is unclosed in a native call', async (input) => {
    for (const chunks of cutsOf(input)) {
      const { events } = await collect(from(chunks.map((piece) => call(0, 'go', piece))).pipe(parseReAct()));
      expect(ofType(events, 'actionReady')).toMatchObject([{ unclosed: true }]);
      expect(codesOf(events)).toEqual(['unclosed_input']);
    }
  });

  test.each(INPUTS)('%j is never ready in a dialect', (input) => {
    const text = `<tool_call>{"name": "go", "arguments": ${input}}</tool_call>`;
    const events = eventsAtEveryCut(text, { dialect: hermes() });
    expect(ofType(events, 'actionReady')).toEqual([]);
    expect(codesOf(events)).toEqual(['malformed_call']);
  });

  test.each(['Action: go\nAction Input: {"a": "[", \'b\': \']\'}', 'Action: go(see [1)', 'Action: Go[a {b]'])(
    '%j is whole',
    (text) => expect(parsed([text]).problems).toEqual([]),
  );
});

test('an unclosed object ends at its closing fence, and a string keeps its own', () => {
  const fenced = (json) => `Action: go\nAction Input:\n\`\`\`json\n${json}\n\`\`\`\nObservation: made up`;
  const events = eventsAtEveryCut(fenced('{"q": "otters"'));
  expect(ofType(events, 'actionReady')).toMatchObject([{ input: '{"q": "otters"', unclosed: true }]);
  expect(codesOf(events)).toEqual(['unclosed_input', 'invented_observation']);
  for (const json of ['{"q": "a\n```\nb"}', "{'q': 'a\n```\nb'}"])
    expect(eventsAtEveryCut(fenced(json)).at(-1).step.action_input).toBe(json);
});
