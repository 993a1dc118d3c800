import { chineseLabels, parseStep } from 'stepstream/core';
import { describe, expect, test } from 'vitest';
import { cutsOf, parsed } from '../support/events.js';

const F = '```';
const FIND = { action: 'find', action_input: 'herons' };
const withInput = (input) => ({ action: 'go', action_input: input });

function expectStep(text, step, options) {
  for (const chunks of cutsOf(text)) expect(parsed(chunks, options).step).toMatchObject(step);
}

describe('labels', () => {
  test.each([
    '1. Thought: hm\n2. Action: find\n3. Action Input: herons',
    '- Thought: hm\n- Action: find\n- Action Input: herons',
    '> Thought: hm\n> Action: find\n> Action Input: herons',
    '**1. Thought:** hm\n**2. Action:** find\n**3. Action Input:** herons',
    '### 1. Thought: hm\n### 2. Action: find\n### 3. Action Input: herons',
    '__Thought:__ hm\n__Action:__ find\n__Action Input__: herons',
    `## Thought\n${'hm '.repeat(200)}\n\n## Action\nfind\n\n## Action Input\nherons\n## Observation\nthree`,
    'Thought: so\n## Action\nis due, and\n**1. action:** comes first\n_action: x\nAction: find\nAction Input: herons',
    'Action: find\nAction_Input: herons',
    'Action: find\nActionInput: herons',
    'Action: find\nAction\u00a0Input: herons',
    'Thought: hm Action: find Action Input: herons',
    '我查一下。Action: find\nAction Input: herons',
    'Action: find: herons\nPAUSE',
    'Action: find\u3000：herons',
    'Action: `find(herons)`',
    'Action: find\nAction Input: herons Observation: three were seen',
    'Action: {"name": "find", "arguments": "herons"}',
  ])('%j', (text) => expectStep(text, FIND));

  test.each(['Action: finish[4]', 'Action: Finish(4)', 'Action: FINISH\nAction Input: 4'])('%j', (text) =>
    expectStep(text, { final_answer: '4' }),
  );

  test.each(['## Action', '## 1. Action: x', '**1. Action:** x', '__action__: x'])(
    '%j stays in an input',
    (line) => expectStep(`Action: go\nAction Input: a\n${line}\nb`, withInput(`a\n${line}\nb`)),
  );

  test('the Chinese labels are ready-made', () =>
    expectStep('思考：查一下\n行动：find\n行动输入：herons', FIND, { labels: chineseLabels }));

  test.each([{ final_answer: ['Answer'] }, ['Answer'], 7, { answer: [7] }])('%j is refused', (labels) => {
    expect(() => parseStep('', { labels })).toThrow(expect.objectContaining({ code: 'invalid_argument' }));
  });
});

describe('where an input ends', () => {
  test.each([
    ['["a", "b]"]\nThat is what I pass.', '["a", "b]"]'],
    ['["Heron"] and other poems', '["Heron"] and other poems'],
    ['{"a": "say \\"}\\" now", "b": "\\\\"} and wait', '{"a": "say \\"}\\" now", "b": "\\\\"}'],
    ['{id: 7}\nI will wait.', '{id: 7}'],
    ['[urgent] call the vet', '[urgent] call the vet'],
    [`${F}\ntodo\nAction: feed the cat\n${F}`, 'todo\nAction: feed the cat'],
    ['steps:\n  - Action: build\n  - Action: test', 'steps:\n  - Action: build\n  - Action: test'],
    ['a list\n1. Action: one\n2. Action: two', 'a list\n1. Action: one\n2. Action: two'],
    ['herons<|im_end|>', 'herons'],
    ['herons\n  <|eot_id|>', 'herons'],
  ])('%j', (written, input) => expectStep(`Action: go\nAction Input: ${written}`, withInput(input)));

  test('fields beside the name are the input', () => {
    const { action_input } = parseStep('Action: {"action": "go", "city": "Cork", "days": 2}');
    expect(JSON.parse(action_input)).toEqual({ city: 'Cork', days: 2 });
  });
});

describe('tags and tokens', () => {
  test.each([
    ['<thinking>', '</thinking>'],
    ['[THINK]', '[/THINK]'],
    ['<reasoning>', '</reasoning>'],
  ])('%s holds reasoning', (open, close) =>
    expectStep(`${open}Action: no${close}Action: find[herons]`, FIND),
  );

  test.each([
    ['Four.</s>', 'Four.'],
    ['A turn ends with <|im_end|> in ChatML.', 'A turn ends with <|im_end|> in ChatML.'],
    ['It was <s>five</s>', 'It was <s>five</s>'],
    ['Plan:\n1. Action: call\n2. Thought: later', 'Plan:\n1. Action: call\n2. Thought: later'],
  ])('the answer %j', (written, final_answer) => expectStep(`Final Answer: ${written}`, { final_answer }));
});
