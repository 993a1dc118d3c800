const answerIsBody = (step, body) => step.final_answer === body.trim();
const thoughtIsBody = (step, body) => step.thought === body.trim();

/** Awkward texts: `start`, then `unit` over and over, then `end`. `isRight` gets the step and the repeated part. */
export const SHAPES = {
  'a long answer': {
    start: 'Final Answer: ',
    unit: 'Otters hold hands. A few drift off.\n',
    isRight: answerIsBody,
  },
  'a long thought': {
    start: 'Thought: ',
    unit: 'Otters hold hands. A few drift off.\n',
    isRight: thoughtIsBody,
  },
  'only spaces': { start: 'Action:', unit: ' ', isRight: (step) => step.action === null },
  'only line breaks': {
    start: 'Thought: a',
    unit: '\r\n',
    end: 'b',
    isRight: (step, body) => step.thought.length === body.length / 2 + 2,
  },
  'near-labels': {
    start: 'Thought: ',
    unit: '**Action 1 Inpu\nFinal Answe. Actio\n',
    isRight: thoughtIsBody,
  },
  'unclosed braces': {
    start: 'Action: go\nAction Input: ',
    unit: '{"a":',
    isRight: (step, body) => step.action_input === body,
  },
  'many actions': {
    unit: 'Action: go\nAction Input: {"a": 1}\n',
    isRight: (step) => step.action_input === '{"a": 1}',
  },
  'actions on one line': {
    unit: 'Action: go Action Input: {"a": 1}. ',
    isRight: (step) => step.action_input === '{"a": 1}',
  },
  'many thoughts': {
    unit: 'Thought: a\n',
    isRight: (step, body) => step.thought.length === (body.length / 11) * 2 - 1,
  },
  fences: { start: 'Thought: ', unit: '```js\na\n```\n', isRight: thoughtIsBody },
  'one JSON string': {
    start: 'Action: {"action": "go", "action_input": "',
    unit: 'ab \\"\\u00e9\\n.',
    end: '"}',
    isRight: (step, body) => step.action_input === JSON.parse(`"${body}"`),
  },
  'quotes in a JSON string': {
    start: 'Action: {"action": "go", "action_input": "',
    unit: 'a"',
    end: '."}',
    isRight: (step, body) => step.action_input === `${body}.`,
  },
  'one endless name': {
    start: 'Action: ',
    unit: 'a b ',
    isRight: (step, body) => step.action === body.trim(),
  },
  Chinese: { start: 'Thought: ', unit: '水獭睡觉时会手拉着手，以免漂走。\n', isRight: thoughtIsBody },
};
