import { createStepParser, parseStep } from 'stepstream/core';
import { describe, expect, test } from 'vitest';
import { cutsOf, parsed, pushed, textOf, typesOf } from '../support/events.js';

const F = '```';

test.each([
  ['Action: Final Answer\nAction Input: 4', { final_answer: '4', action: null }],
  ['Action: search {"q": 1} and so on', { action: 'search', action_input: '{"q": 1}' }],
  ['Action: Web Search[otters]', { action: 'Web Search', action_input: 'otters' }],
  ['Action: I will search.\nAction: search\nAction Input: x', { action: 'search', action_input: 'x' }],
  ['Action: {"action_input": "a\\u00e9\\n\\d", "action": "go"}', { action: 'go', action_input: 'aé\n\\d' }],
  ["Action: go(it's (very) late)", { action: 'go', action_input: "it's (very) late" }],
  ['**Final Answer: 4**', { final_answer: '4' }],
  ['Action: N/A\nAction Input: none\nFinal Answer: 4', { action: null, final_answer: '4' }],
  ['Action: constructor\nAction Input: x', { action: 'constructor' }],
  [
    `${F}\nThought: a\n${F}\n\nSo:\n${F}\nFinal Answer: 4\n${F}`,
    { thought: 'a\n\n\nSo:', final_answer: '4' },
  ],
])('%j', (text, expected) => {
  for (const chunks of cutsOf(text)) expect(parsed(chunks).step).toMatchObject(expected);
});

describe('problems', () => {
  test.each([
    ['Hello', 'no_label', 5],
    ['Thought: hm', 'no_action', 11],
    ['Action:\nAction Input: x', 'missing_action_name', 0],
    ['Thought: a\nAction Input: x', 'input_without_action', 11],
    ['Action: go\nAction Input: {"a": 1', 'unclosed_input', 11],
    ['<think>hm', 'unclosed_reasoning', 9],
    ['Action: go\nObservation: 4', 'invented_observation', 11],
    ['Action: go\nAction: stop', 'extra_action', 11],
    ['Action: go\nFinal Answer: 4', 'action_overruled', 11],
  ])('%j has %s', (text, code, offset) => {
    for (const chunks of cutsOf(text)) expect(parsed(chunks).problems[0]).toMatchObject({ code, offset });
  });

  test('a message names the labels in use', () => {
    expect(parsed(['Hello'], { labels: { answer: ['答案'] } }).problems[0].message).toContain('"答案:"');
  });

  test('the list stays bounded', () => {
    const { problems } = parsed(['Action: a\nAction Input: b\nObservation: c\n'.repeat(5000)]);
    expect(problems.map(({ code }) => code)).toEqual(['invented_observation', 'extra_action']);
  });
});

describe('holding back', () => {
  test.each([
    ['Thought: so far', 'so far'],
    ['Thought: so far ', 'so far'],
    ['Thought: so\nAct', 'so'],
    ['Thought: so\nActu', 'so\nActu'],
    ['Thought: so Final', 'so'],
    ['Thought: so Finale', 'so Finale'],
    ['Thought: an Action', 'an Action'],
    ['Thought: otter \ud83e', 'otter '],
  ])('%j has given %j', (text, shown) => {
    expect(textOf(pushed(text.split('')).events, 'thoughtDelta')).toBe(shown);
  });

  test('an answer holds no label back', () => {
    expect(textOf(pushed(['Final Answer: a\nAction']).events, 'answerDelta')).toBe('a\nAction');
  });

  test('a plain input is not ready before its end', () => {
    expect(typesOf(pushed(['Action: go\nAction Input: a\n']).events)).toEqual([
      'actionStart',
      'actionInputDelta',
    ]);
  });
});

describe('misuse', () => {
  const ended = () => {
    const parser = createStepParser(() => {});
    parser.end();
    return parser;
  };

  test.each([
    ['a chunk that is no string', () => pushed(['Thought: a', Buffer.from('b')]), 'invalid_argument'],
    ['no listener', () => createStepParser(), 'invalid_argument'],
    ['an empty label', () => parseStep('', { labels: { action: [' '] } }), 'invalid_argument'],
    ['a label with its colon', () => parseStep('', { labels: { action: ['Do:'] } }), 'invalid_argument'],
    ['an unknown until', () => parseStep('', { until: 'never' }), 'invalid_argument'],
    ['push after end', () => ended().push('a'), 'parser_ended'],
    ['text past maxLength', () => pushed(['Thought: a', 'b', 'c'], { maxLength: 11 }), 'too_long'],
  ])('%s', (_name, misuse, code) => {
    expect(misuse).toThrow(expect.objectContaining({ name: 'StepstreamError', code }));
  });

  test('a step that ends within maxLength is read for any cut', () => {
    for (const chunks of cutsOf('Action: go(x) and a long tail')) {
      expect(parsed(chunks, { until: 'action', maxLength: 15 }).step.action_input).toBe('x');
    }
  });
});

test('an indent counts when it comes at the end of a token', () => {
  const tokens = [
    'Action: go\n',
    'a',
    'b\n  ',
    'Action Input: x\n',
    'y',
    'z\n    ',
    'Thought: mine\n',
    'y',
    'z\n  ',
    'Thought: no',
  ];
  // The short way is taken only once the table has learned the text.
  const inputs = [0, 1].map(() => parsed(tokens).step.action_input);
  expect(inputs).toEqual(Array(2).fill('x\nyz\n    Thought: mine\nyz'));
});
