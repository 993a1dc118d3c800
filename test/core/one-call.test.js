// One table of calls, fed to labels, native calls and every dialect that writes JSON. All must come to one verdict.
import { describe, expect, test } from 'vitest';
import { TOOLS, WRITERS } from '../support/dialects.js';
import { cutsOf, randomPieces } from '../support/events.js';
import { eventsAtEveryCut, eventsOfChunks } from '../support/every-cut.js';

const dialects = await import('stepstream/dialects');
const REFUSED = 'refused';
const GOOD = '{"name": "f", "arguments": {"text": "x"}}';
const X = { text: 'x' };

/** Writes `text` where a family writes its arguments, or its whole call object. */
function inPlaceOf(pattern, family) {
  const [before, after] = WRITERS[family]('f', { n: 0 }).join('').split(pattern);
  return (text) => before + text + after;
}

function settle(text, options) {
  const { actions, problems } = eventsAtEveryCut(text, options, [text.split(''), randomPieces(text, 1)]).at(
    -1,
  );
  return { actions, problems, offsets: problems.map(({ offset }) => offset) };
}

/** A fragment that holds both the brace and the text after it is never ready, so only the last event is compared. */
function inNativeCall(text) {
  const [whole, ...others] = [...cutsOf(text)].map((pieces) => {
    const chunks = pieces.map((piece) => ({ type: 'toolCall', index: 0, name: 'f', arguments: piece }));
    return eventsOfChunks(chunks).at(-1);
  });
  for (const settled of others) expect(settled).toEqual(whole);
  return whole;
}

const inDialect = (name, write) => (text) =>
  settle(write(text), { dialect: dialects[name]({ tools: TOOLS }) });
const inLabels = (write) => (text) => settle(write(text));
const readersOf = (families, pattern) =>
  families.flatMap((family) => [
    [family, inDialect(family, inPlaceOf(pattern, family))],
    [`${family} in anyDialect`, inDialect('anyDialect', inPlaceOf(pattern, family))],
  ]);

/** These take a whole call object. */
const OBJECT_READERS = [
  ['a JSON action', inLabels((text) => `Action: ${text}`)],
  ['a fenced JSON action', inLabels((text) => `Action:\n\`\`\`json\n${text}\n\`\`\``)],
  ...readersOf(['hermes', 'llama', 'cohere', 'inkling', 'json'], /\{.*\}/),
  ['old mistral', inDialect('mistral', (text) => `[TOOL_CALLS][${text}]`)],
];

/** These take the arguments, after a name that is written in some other way. */
const ARGUMENT_READERS = [
  ['labels', inLabels((text) => `Action: f\nAction Input: ${text}`)],
  ['a call in labels', inLabels((text) => `Action: f(${text})`)],
  ['a native call', inNativeCall],
  ...readersOf(['harmony', 'deepseek', 'kimi', 'mistral'], '{"n":0}'),
  [
    'JSON in qwenXml',
    inDialect('qwenXml', (text) => `<tool_call><function=f>${text}</function></tool_call>`),
  ],
  ['JSON in glm', inDialect('glm', (text) => `<tool_call>f\n${text}</tool_call>`)],
  ['JSON in invoke', inDialect('invoke', (text) => `<invoke name="f">${text}</invoke>`)],
  ['JSON in toolTags', inDialect('toolTags', (text) => `<f>${text}</f>`)],
  ...OBJECT_READERS.map(([name, read]) => [name, (text) => read(`{"name": "f", "arguments": ${text}}`)]),
];

/** Labels and native calls pass an input on as it was written, and dialects repair it. */
const valueOf = (input) =>
  JSON.parse(
    input.replace(/[“”‘’„]/g, (quote, at) =>
      /\w/.test(input[at - 1]) && /\w/.test(input[at + 1]) ? quote : '"',
    ),
  );

function verdictOf({ actions, problems }) {
  if (actions.length === 0 && problems.length === 1) return REFUSED;
  return problems.length ? { actions, problems } : actions.map(({ input }) => valueOf(input));
}

describe.each(ARGUMENT_READERS)('the arguments in %s', (_name, read) => {
  test.each([
    ['{"text": "x"}', [X]],
    ['{"text": "a}b", "deep": {"name": "}"}}', [{ text: 'a}b', deep: { name: '}' } }]],
    ['{"text": "x"}}', [X]],
    ['{“text”: “a}b”}', [{ text: 'a}b' }]],
    ['{‘text’: ‘it’s a}b’}', [{ text: 'it’s a}b' }]],
    ['{"list": [“a]b”, “{”]}', [{ list: ['a]b', '{'] }]],
    ['{"text": "x"}, "on": true', REFUSED],
    ['{"text": "x"}, "on": true}', REFUSED],
    ['{"text": "x"}, on: true', REFUSED],
    ['{"text": "x"} "on": true', REFUSED],
    ['{"text": "x"} on=true', REFUSED],
    ['{"text": "x"}}, "on": true', REFUSED],
    ['{"text": "x"}\n  , "on": true', REFUSED],
    ['{"text": "x"},\n  "dry run": true', REFUSED],
    ['{"text": "x"}, "城市": "y"', REFUSED],
    ['{"text": "x"}{"on": true}', REFUSED],
    ['{"text": "x"}, {"on": true}', REFUSED],
    ['{"text": "x"},\n{"on": true}', REFUSED],
    ['{"text": "x"}\n{"on": true}', REFUSED],
    ['{"text": "x"}\r\n  {on: true}', REFUSED],
    ['{"text": "x"};\n\n{"on": true}', REFUSED],
    ['{"text": "x"}; "on": true', REFUSED],
    ['{"text": "x"}; on: true', REFUSED],
    ['{"text": "x"}，“on”: true', REFUSED],
    ['{"text": "x"}, // a trial\n"on": true', REFUSED],
    [`{"text": "x"},${' '.repeat(200)}"on": true`, REFUSED],
    ['{"text": "x"}, "on"', REFUSED],
    ['{"text": "x"}, "o', REFUSED],
    ['{"text": "x"}, \'', REFUSED],
    ['{"text": "x"}, {', REFUSED],
    ['{"text": "x"}{"o', REFUSED],
    ['{"text": "a = "}"; b"}', REFUSED],
    ['{"text": "a"} and b"}', REFUSED],
  ])('%s', (text, verdict) => expect(verdictOf(read(text))).toEqual(verdict));
});

describe.each(OBJECT_READERS)('the call object in %s', (_name, read) => {
  test.each([
    ['{"arguments": {"text": "x"}, "name": "f"}', [X]],
    ['{"name": "f", "parameters": {"text": "x"}, "id": "a1", "thought": "So, on: true"}', [X]],
    [`{"type": "function", "function": ${GOOD}}`, [X]],
    ['{"name": "f", "arguments": {"text": "x"}, "on": true}', REFUSED],
    ['{"name": "f", "arguments": {"text": "x"}, "id": "a1", "on": true}', REFUSED],
    ['{"name": "f", "arguments": {"text": "x"}, "arguments": {"on": true}}', REFUSED],
    ['{"name": "f", "arguments": {"text": "x"} on: true}', REFUSED],
    ['{"name": "f", "on": true, "arguments": {"text": "x"}}', REFUSED],
    ['{"on": true, "name": "f", "arguments": {"text": "x"}}', REFUSED],
    ['{"arguments": {"text": "x"}, "on": true, "name": "f"}', REFUSED],
    ['{"arguments": {"text": "x"}, "name": "f", "on": true}', REFUSED],
    ['{"arguments": {"text": "x"}, "name": "f"}, "on": true', REFUSED],
    [`{"type": "function", "function": ${GOOD}, "on": true}`, REFUSED],
    [`${GOOD}{"on": true}`, REFUSED],
    [`${GOOD}\n{"on": true}`, REFUSED],
    [`${GOOD},\n{"on": true}`, REFUSED],
    [`${GOOD}; {"on": true}`, REFUSED],
    [`${GOOD}; "on": true`, REFUSED],
    [`${GOOD}, "o`, REFUSED],
  ])('%s', (text, verdict) => expect(verdictOf(read(text))).toEqual(verdict));
});

describe.each([
  ['labels', inLabels((text) => `Action: f\nAction Input: {"text": "x"}${text}`)],
  ['mistral', inDialect('mistral', (text) => `[TOOL_CALLS]f[ARGS]{"text": "x"}${text}`)],
  ['json', inDialect('json', (text) => GOOD + text)],
])('where no tag ends the call, as in %s', (_name, read) => {
  test.each([', on', ', dry_r'])('%j is a key that is cut', (text) =>
    expect(verdictOf(read(text))).toBe(REFUSED),
  );
  test.each([',', ';', ', and then I wait.', '，然后等待', ';\nNote: soon', '; // go', '\n\n{"result": 1}'])(
    '%j is prose',
    (text) => expect(verdictOf(read(text))).toEqual([X]),
  );
});

test.each([
  ['invoke', '<invoke name="f"><parameter name="text">x</parameter></invoke>'],
  ['hermes', `<tool_call>${GOOD}</tool_call>`],
  ['json', `\`\`\`json\n${GOOD}\n\`\`\``],
])('in %s, an object after the closer of %j is no part of the call', (name, call) => {
  expect(verdictOf(inDialect(name, String)(`${call}\n{"result": 1}`))).toEqual([X]);
});

test('more arguments in an array cancel their own call alone', () => {
  const start = `[TOOL_CALLS][${GOOD}, `;
  const { actions, offsets } = inDialect('mistral', String)(`${start}${GOOD}, {"on": true}, ${GOOD}]`);
  expect([actions.length, offsets]).toEqual([2, [start.length]]);
});

describe('a JSON action', () => {
  test.each([
    '{"action": "f", "action_input": {"text": "x"}, "on": true}',
    '{"action": "f", "action_input": "x", "on": true}',
    '{"action": "f", "action_input": "x", "on": true',
    '{"action": "f", "action_input": {"text": "x"}, dry_r',
    '{"action_input": "x", "action": "f", "on": true}',
    '{"action": "f", "action_input": "a", "b" and c"}',
  ])('%s is refused before it is ready', (object) => {
    const events = eventsAtEveryCut(`Action: ${object}`, { until: 'action' });
    expect(events.map(({ type }) => type)).not.toContain('actionReady');
    expect(events.at(-1).problems).toMatchObject([{ code: 'ambiguous_input' }]);
  });

  test.each(['', '\nObservation: y', '\nI will wait.\nNote: soon', '\n```'])(
    'may lack its last brace before %j',
    (rest) => {
      const { actions } = settle(`Action: {"action": "f", "action_input": {"text": "x"}${rest}`);
      expect(actions).toMatchObject([{ input: '{"text": "x"}' }]);
    },
  );

  test('stands before a further one that has no label, and the model is told', () => {
    expect(settle(`Action:\n[${GOOD}, ${GOOD}]`)).toMatchObject({
      actions: [{ action: 'f' }],
      problems: [{ code: 'extra_action' }],
    });
  });
});

const BROKEN = [
  '{"name: "f", "arguments": {"text": "y"}}',
  '{"name" "f", "arguments": {"text": "y"}}',
  '{"nme": "f", "arguments": {"text": "y"}}',
  '{"name": , "arguments": {"text": "y"}}',
  '{"f", "arguments": {"text": "y"}}',
  '{"name": "f", "arguments": {"text": }}',
  '{"name": "f", "arguments": {"text": "y"}, "on": true}',
  '{"arguments": {"text": "y"}}',
  '{oops}',
];

describe.each([
  ['json', '', '\n', ''],
  ['json', '[', ', ', ']'],
  ['llama', '', '; ', ''],
  ['llama', '<|python_tag|>', '; ', '<|eom_id|>'],
  ['llama', '<|python_tag|>', '\n', ''],
  ['mistral', '[TOOL_CALLS][', ', ', ']'],
  ['mistral', '[TOOL_CALLS]', '[TOOL_CALLS]', ''],
  ['hermes', '<tool_call>', '</tool_call>\n<tool_call>', '</tool_call>'],
  ['hermes', '<tool_call>', '\n', '</tool_call>'],
  ['cohere', '<|START_ACTION|>[', ', ', ']<|END_ACTION|>'],
])('several calls in %s, as %j, %j and %j', (name, start, separator, end) => {
  const read = inDialect(name, (calls) => start + calls.join(separator) + end);
  /** A call begins at its own opener, if it has one. */
  const opener = /(<tool_call>|\[TOOL_CALLS\])?$/.exec(separator)[0];
  const offsetAfter = (...calls) => (start + calls.join(separator) + separator).length - opener.length;
  const REVERSED = '{"arguments": {"text": "x"}, "name": "f"}';

  test.each([
    [GOOD, REVERSED],
    [REVERSED, GOOD],
    [REVERSED, REVERSED],
  ])('%s and %s both stand', (...calls) => expect(verdictOf(read(calls))).toEqual([X, X]));

  test.each(BROKEN)('each %s is reported where it begins, and the others stand', (broken) => {
    expect(read([GOOD, broken, broken, GOOD])).toMatchObject({
      actions: [{ action: 'f' }, { action: 'f' }],
      offsets: [offsetAfter(GOOD), offsetAfter(GOOD, broken)],
    });
  });

  test.each(['{', '{"na', '{"name": "f", "argu'])('the first stands if the text ends at %s', (cut) => {
    const { actions, offsets } = inDialect(name, String)(start + GOOD + separator + cut);
    expect([actions.length, offsets]).toEqual([1, [offsetAfter(GOOD)]]);
  });
});

test.each([
  ['pythonic', '[f(n=1), ', 'get_time n=2)]'],
  ['pythonic', '[f(n=1), ', 'get_time]'],
  ['pythonic', '[f(n=1), ', '(n=2)]'],
  ['pythonic', '[f(n=1), ', 'f(n=)]'],
  ['pythonic', '[f(n=1), ', 'get_ti'],
  ['pythonic', '<|tool_call_start|>[f(n=1), ', '"f"(n=2)]<|tool_call_end|>'],
  ['pythonic', '<|tool_call_start|>[f(n=1), ', 'g]<|tool_call_end|>'],
  ['mistral', '[TOOL_CALLS]f[ARGS]{}', '[TOOL_CALLS][ARGS]{}'],
  ['mistral', '[TOOL_CALLS]f[ARGS]{}', '[TOOL_CALLS]get time[ARGS]{}'],
  ['mistral', '[TOOL_CALLS]f[ARGS]{}g', '[ARGS]{}'],
  ['mistral', '[TOOL_CALLS]f[ARGS]{}', '{"name: "f", "arguments": {}}'],
  ['hermes', `<tool_call>${GOOD}</tool_call>\n`, '{"name: "f", "arguments": {}}'],
  ['llama', '<function=f>{}</function>', '<function=f>{"n": }</function>'],
])('in %s, %s stands before %s', (name, good, broken) => {
  expect(inDialect(name, String)(good + broken)).toMatchObject({
    actions: [{ action: 'f' }],
    offsets: [good.length],
  });
});

test.each([
  ['pythonic', '[f(n=1), ', 'f(n=), ', 'f(n=2)]'],
  ['pythonic', '[f(n=1), ', 'f(n=1 2), ', 'f(n=2)]'],
  ['pythonic', '[f(n=1), ', 'f(n 1), ', 'f(n=2)]'],
  ['pythonic', '[f(n=1), ', 'f(1), ', 'f(n=2)]'],
  ['pythonic', '[f(n=1), ', 'f n=1), ', 'f(n=2)]'],
  ['pythonic', '[f(n=1), ', 'f(n), ', 'f(n=2)]'],
  ['pythonic', '[f(n=1), ', 'f(n 1, list=[(1, 2), (3, 4)], text=g(1), on=True), ', 'f(n=2)]'],
  ['pythonic', '<|tool_call_start|>[f(n=1), ', 'f(n=), ', 'f(n=2)]<|tool_call_end|>'],
  ['mistral', '[TOOL_CALLS]f[ARGS]{"n":1}', '[TOOL_CALLS][ARGS]{}', '[TOOL_CALLS]f[ARGS]{"n":2}'],
  ['mistral', '[TOOL_CALLS]f[ARGS]{"n":1}', '[TOOL_CALLS]f[ARG]{}', '[TOOL_CALLS]f[ARGS]{"n":2}'],
])('in %s after %s, each %s is reported, and the next call stands', (name, first, broken, last) => {
  const { actions, offsets } = inDialect(name, String)(first + broken + broken + last);
  expect(actions.map(({ input }) => JSON.parse(input))).toEqual([{ n: 1 }, { n: 2 }]);
  expect(offsets).toEqual([first.length, first.length + broken.length]);
});

test.each([
  ['json', `${GOOD}\n{"name: "f"}\nShall I send these?`],
  ['json', `${GOOD}\n\n{"result": "ok"}`],
  ['pythonic', '[f(n=1), f(n=)] is what I would send.'],
])('in %s, text after %j still makes the call doubtful', (name, text) => {
  expect(inDialect(name, String)(text).actions).toMatchObject([{ doubtful: true }]);
});

test.each(['[f(n=1), 2, 3]', '[f(n=1), other]', '[f(n=1) for n in all]'])(
  '%s is code, and no call stands',
  (text) => {
    expect(inDialect('pythonic', String)(text).actions).toEqual([]);
  },
);

test.each([
  ['搜索(“水獭”的习性)', '“水獭”的习性'],
  ['go(“a)b”)', '“a)b”'],
  ['go({„a“: „b}“})', '{„a“: „b}“}'],
  ['go({“a”: “say "hi}" and “bye}” now”})', '{“a”: “say "hi}" and “bye}” now”}'],
  ['go({“a": “b\\”}"})', '{“a": “b\\”}"}'],
  ['go\nAction Input: [“a]b”]\n', '[“a]b”]'],
])('curly quotes in %s hide their brackets', (call, input) => {
  expect(settle(`Action: ${call}`)).toMatchObject({ actions: [{ input }], problems: [] });
});

test('each broken call in labels is reported at its own label', () => {
  const call = 'Action: f\nAction Input: {"n": 1}, "on": true\n';
  expect(settle(call + call, { maxActions: 2 }).offsets).toEqual([10, call.length + 10]);
});
