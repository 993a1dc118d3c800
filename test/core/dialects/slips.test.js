import { describe, expect, test } from 'vitest';
import { TOOLS, WRITERS } from '../../support/dialects.js';
import { cutsOf, joinDeltas, parsed, textOf } from '../../support/events.js';

const dialects = await import('stepstream/dialects');
const { raw } = String;
const X = { text: 'x' };
const OBJECT = '{"name": "f", "arguments": {"text": "x"}}';
const CALL = `<tool_call>${OBJECT}</tool_call>`;
const qwen = (body) => `<tool_call>\n<function=f>\n${body}\n</tool_call>`;
const hermes = (args) => `<tool_call>{"name": "f", "arguments": ${args}}</tool_call>`;

/** What a dialect makes of a text, which must be the same in `anyDialect` and at any cut. */
function read(name, text) {
  const [result, ...others] = [name, 'anyDialect'].map((reader) => {
    const options = { dialect: dialects[reader]({ tools: TOOLS }) };
    const { events, step, problems } = parsed([text], options);
    const whole = JSON.stringify(joinDeltas(events));
    for (const chunks of cutsOf(text))
      expect(JSON.stringify(joinDeltas(parsed(chunks, options).events))).toBe(whole);
    const { actions } = events.at(-1);
    return {
      calls: actions.map(({ input }) => JSON.parse(input)),
      doubtful: actions.map(({ doubtful }) => doubtful === true),
      answer: step.final_answer,
      shown: textOf(events, 'answerDelta'),
      reasoning: textOf(events, 'reasoningDelta'),
      problems: problems.map(({ code }) => code),
      offset: problems[0]?.offset,
    };
  });
  expect(others).toEqual([result]);
  return result;
}

function reads(title, rows) {
  test.each(rows)(`${title}: %s reads %j`, (name, text, ...calls) => {
    expect(read(name, text)).toMatchObject({
      calls,
      doubtful: calls.map(() => false),
      problems: [],
      shown: '',
    });
  });
}

function refuses(title, rows) {
  test.each(rows)(`${title}: %s refuses %j`, (name, text) => {
    expect(read(name, text)).toMatchObject({ calls: [], answer: null, problems: ['malformed_call'] });
  });
}

// prettier-ignore
reads('markup in a value', [
  ['qwenXml', qwen('<parameter=on>\ntrue</parameter>\n</parameter>\n</function>'), { on: true }],
  ['qwenXml', qwen('<parameter=text>\nx\n</parameter>'), X],
  ['invoke', '<invoke name="f"><parameter name="text">x</parameter></parameter></invoke>', X],
  ['invoke', '<invoke name="f">\n<parameter name="text">x\n<parameter name="n">1</parameter>\n</invoke>', { text: 'x', n: 1 }],
]);

// prettier-ignore
refuses('markup in a value', [
  ['qwenXml', qwen('<parameter=text>\nx\n</parameter>\n<function=get_time>\n<parameter=n>\n1\n</parameter>\n</function>')],
  ['qwenXml', qwen('<parameter=text>\nx\n<function=get_time>\n<parameter=n>\n1\n</parameter>\n</function>')],
  ['qwenXml', qwen('<parameter=text>\nx\n</text>\n<parameter=n>\n1\n</parameter>\n</function>')],
  ['qwenXml', qwen('<parameter=text>\nx\n</text>\n</parameter>\n</function>')],
  ['qwenXml', qwen('<parameter=text>\nx\n</param>\n</function>')],
  ['qwenXml', qwen('<parameter=text>\nx\n</parameter>\n<n>\n1\n</parameter>\n</function>')],
  ['qwenXml', qwen('<parameter=text>\nx\n<n>\n1\n</parameter>\n</function>')],
  ['qwenXml', qwen('<parameter=text>\nx\n<n>1</n>\n</function>')],
  ['qwenXml', qwen('<parameter=text>x<parameter=n>1</parameter></function>')],
  ['qwenXml', qwen('<parameter=text>\nSo:\n<parameter=n>\n1\n</parameter>\nend\n</parameter>\n</function>')],
  ['qwenXml', qwen('<parameter=text>\nSo:\n<parameter=n>\n1\n</parameter>\n</parameter>\n</function>')],
  ['qwenXml', qwen('<parameter=n>\n1\n</parameter>\n<parameter=text>\nx\n<parameter=n>\n2\n</parameter>\n</function>')],
  ['qwenXml', qwen('<parameter=text>\nx\n</parameter>\n</function>\n</tool_call>\ny\n</parameter>\n</function>')],
  ['qwenXml', qwen('<parameter=text>\nx\n</parameter>\n1\n</parameter>\n</function>')],
  ['glm', '<tool_call>f<arg_key>text</arg_key><arg_value>x</arg_value>n</arg_key><arg_value>1</arg_value></tool_call>'],
  ['glm', '<tool_call>f<arg_key>text</arg_key><arg_value>x<arg_value></tool_call>'],
  ['invoke', '<invoke name="f"><invoke name="f"><parameter name="n">1</parameter></invoke>'],
  ['invoke', '<invoke name="f"><parameter name="text">x</text><parameter name="n">1</parameter></invoke>'],
  ['glm', '<tool_call>f<arg_key>text</arg_key><arg_value>x</text><arg_key>n</arg_key><arg_value>1</arg_value></tool_call>'],
]);

describe.each(['qwenXml', 'glm', 'invoke'])('a value of %s keeps', (name) => {
  test.each([
    '<lib>\n<function>\n<name>sum</name>\n</function>\n</lib>',
    '</name>\n</function>',
    '<function name="a">\n<parameter name="b">1</parameter>\n</function>',
    '<text>balanced</text> and <n>1</n>',
    'Write `<parameter=n>`, then `</parameter>`.',
    `Like this:\n${WRITERS[name]('get_time', { n: 2, text: 'y' }).join('')}\nand so on`,
  ])('%j', (text) => {
    const args = { n: 1, text };
    expect(read(name, WRITERS[name]('f', args).join(''))).toMatchObject({ calls: [args], problems: [] });
  });
});

// prettier-ignore
refuses('a key given twice', [
  ['qwenXml', qwen('<parameter=n>\n1\n</parameter>\n<parameter=n>\n2\n</parameter>\n</function>')],
  ['glm', '<tool_call>f<arg_key>n</arg_key><arg_value>1</arg_value><arg_key>n</arg_key><arg_value>2</arg_value></tool_call>'],
  ['hermes', hermes('{"text": "a", "text": "b"}')],
  ['gemma', '<|tool_call>call:f{n:1,n:2}<tool_call|>'],
  ['pythonic', '[f(n=1, n=2)]'],
]);

// prettier-ignore
refuses('arguments left behind', [
  ['mistral', '[TOOL_CALLS]f[ARGS]{"text": "x"}, "on": true}'],
  ['mistral', '[TOOL_CALLS]f[ARGS]{"text": "x"}{"on": true}'],
  ['mistral', '[TOOL_CALLS]f[ARGS]{"text": "a = "}"; b"}'],
  ['gemma', '<|tool_call>call:f{text:<|"|>x<|"|>},on:true}<tool_call|>'],
  ['gemma', '<|tool_call>call:f{text:<|"|>x<|"|>} y<|"|>}<tool_call|>'],
  ['hermes', '<tool_call>{"name": "f", "arguments": {"text": "x"}, "on": true}</tool_call>'],
  ['hermes', '<tool_call>{"on": true, "name": "f", "arguments": {"text": "x"}}</tool_call>'],
  ['hermes', `<tool_call>${OBJECT}\non = true\n</tool_call>`],
  ['json', '{"arguments": {"text": "x"}, "on": true, "name": "f"}'],
  ['pythonic', '<|tool_call_start|>[f(n=1), on=True)]<|tool_call_end|>'],
  ['qwenXml', qwen('<parameter=text>\nx\n</parameter>\n</function>\n<parameter=n>\n1\n</parameter>')],
]);

// prettier-ignore
reads('sloppy JSON', [
  ['hermes', hermes('{"text": "a\nb"}'), { text: 'a\nb' }],
  ['hermes', hermes('{"text": "x",},'), X],
  ['hermes', hermes('{"text": "the "Grey Heron" inn"}'), { text: 'the "Grey Heron" inn' }],
  ['hermes', '<tool_call>{arguments: {text: "x"}, name: "f"}</tool_call>', X],
  ['kimi', raw`<|tool_call_begin|>f:0<|tool_call_argument_begin|>{"text": "\d+"}`, { text: raw`\d+` }],
  ['gemma', raw`<|tool_call>call:f{text:"C:\new\dir"}<tool_call|>`, { text: raw`C:\new\dir` }],
  ['qwenXml', qwen(raw`<parameter=list>["C:\new\dir",]</parameter></function>`), { list: [raw`C:\new\dir`] }],
]);

// prettier-ignore
reads('Python', [
  ['pythonic', raw`[f(text='\U0001F9A6\101\0\a\x41\d\/\18')]`, { text: '🦦A\0\x07A\\d\\/\x018' }],
  ['pythonic', "[f(text='a\\\nb')]", { text: 'ab' }],
  ['pythonic', raw`[f(text=r'a\'b')]`, { text: raw`a\'b` }],
  ['pythonic', '[f(n=(1), list=[(1,), (), ((2), 3), ("a")])]', { n: 1, list: [[1], [], [2, 3], 'a'] }],
]);
refuses('Python', [['pythonic', raw`[f(text='\N{BULLET}')]`]]);

// prettier-ignore
reads('a neighbouring form', [
  ['qwenXml', CALL, X],
  ['glm', CALL, X],
  ['qwenXml', qwen('{"text": "x"}\n</function>'), X],
  ['glm', '<tool_call>f\n{"text": "x"}</tool_call>', X],
  ['invoke', '<invoke name="f">\n{"text": "x"}\n</invoke>', X],
  ['hermes', OBJECT, X],
  ['mistral', `[${OBJECT}]`, X],
  ['hermes', `${OBJECT}\n</tool_call>`, X],
  ['hermes', `<tools>\n${OBJECT}\n</tools>`, X],
  ['hermes', `<tool_call>\n<tool_call>\n\`\`\`json\n${OBJECT}\n\`\`\`\n</tool_call></tool_call>`, X],
  ['hermes', `<tool_call>{"type": "function", "function": ${OBJECT}}</tool_call>`, X],
]);

// prettier-ignore
refuses('an unknown form', [
  ['hermes', 'Now: <tool_call>f x</tool_call>'],
  ['hermes', 'f with x</tool_call>'],
  ['qwenXml', '<f>\n<parameter=text>\nx\n</parameter>\n</function>'],
  ['glm', 'f<arg_key>text</arg_key><arg_value>x</arg_value>'],
  ['mistral', '[TOOL_CALLS] call f please'],
  ['deepseek', 'f<｜tool▁sep｜>{"text": "x"}'],
  ['inkling', 'Use g<|content_invoke_tool_json|>{"name": "f", "args": {}}'],
  ['harmony', '<|channel|>commentary to=functions.f {"n": 1}<|call|><|channel|>commentary to=functions.g<|message|>{}'],
  ['hermes', '{"name": "f", arguments": {"text": "x"}}'],
  ['hermes', 'get_time(text="x")'],
  ['hermes', '```python\nget_time(text="x")\n```'],
  ['kimi', '{"tool": "get_time", "input": {"text": "x"}}'],
  ['hermes', '{"tool_calls": [{"function": {"name": "get_time", "arguments": {}}}]}'],
  ['hermes', '<call tool="get_time" text="x"/>'],
  ['hermes', 'Action: get_time\nAction Input: x'],
]);

// prettier-ignore
reads('a family', [
  ['invoke', '<｜DSML｜ calls>\n<｜DSML｜ invoke name="f">\n<｜DSML｜ parameter name="text" string="true">x</｜DSML｜ parameter>\n</｜DSML｜ invoke>\n</｜DSML｜ calls>', X],
  ['invoke', '<｜tool_calls_begin｜>\n<｜tool_call_begin｜>function<｜tool_sep｜><steptml:invoke name="f">\n<steptml:parameter name="maybe">None</steptml:parameter>\n</steptml:invoke><｜tool_call_end｜>\n<｜tool_calls_end｜>', { maybe: null }],
  ['glm', '<think:opensource>Hm</think:opensource><tool_calls:opensource>\n<tool_call:opensource>f<tool_sep:opensource>\n<arg_key:opensource>n</arg_key:opensource>\n<arg_value:opensource>1</arg_value:opensource>\n</tool_call:opensource>\n</tool_calls:opensource>', { n: 1 }],
  ['hermes', `<tool_calls>[${OBJECT}]</tool_calls>`, X],
  ['glm', '<longcat_tool_call>f\n<longcat_arg_key>text</longcat_arg_key>\n<longcat_arg_value>x</longcat_arg_value>\n</longcat_tool_call>', X],
  ['harmony', ' to=self<|message|>Hm<|eom|><|start|>assistant to=f<|message|><atem:function_calls>\n<atem:invoke name="f">\n<atem:parameter name="text">x</atem:parameter>\n</atem:invoke>\n</atem:function_calls><|eot|>', X],
  ['inkling', 'f<|content_invoke_tool_json|>{"args": {"text": "x"}, "name": "f"}<|end_message|><|content_model_end_sampling|>', X],
]);

// prettier-ignore
test.each([
  ['cohere', '<|START_THINKING|>Hm<|END_THINKING|><|START_RESPONSE|>Yes<|END_RESPONSE|>', 'Yes', 'Hm'],
  ['inkling', '<|content_thinking|>Hm<|end_message|><|message_model|><|content_text|>Yes<|end_message|>', 'Yes', 'Hm'],
  ['harmony', ' to=self<|message|>Hm<|eom|><|start|>assistant to=user<|message|>Yes<|eot|>', 'Yes', 'Hm'],
  ['mistral', 'So.[THINK]Hm[/THINK] Yes', 'So. Yes', 'Hm'],
  ['hermes', 'Yes.</tool_call>', 'Yes.', ''],
  ['hermes', 'Hm.\n</think>\nYes<|im_end|>\n<|endoftext|>', 'Hm.\n\nYes', ''],
  ['hermes', 'Yes</s>', 'Yes', ''],
])('%s takes the markers out of %j', (name, text, answer, reasoning) => {
  expect(read(name, text)).toMatchObject({ answer, shown: answer, reasoning, problems: [] });
});

test.each([
  ['mistral', 'Some use [THINK] and [/THINK] tags. Others do not.'],
  ['mistral', '- **[THINK]** opens it\n- `[/THINK]` ends it'],
  ['mistral', '它用[THINK]标签。'],
  ['gemma', 'It writes <|channel>thought first, as in `<|channel>thought <channel|>`.'],
  ['hermes', 'Strike it with <s>old</s>'],
  ['hermes', 'As XML:\n<reasoning>why</reasoning>'],
  ['qwenXml', "So:\n```xml\n<function>\n</function>\n<tool_call>\n```\nand '<tool_call>'."],
  ['qwenXml', '````md\n```\n</parameter>\n```\n````'],
  ['hermes', 'get_time(x) gives the time (in UTC)'],
  ['hermes', '{"name": "get_time", "rating": 5}'],
  ['hermes', '{"get_time": {"calls": 3}}'],
])('%s leaves the answer %j whole', (name, text) => {
  expect(read(name, text)).toMatchObject({ answer: text, problems: [] });
});

describe('a doubtful call', () => {
  test.each([
    [`I would send ${OBJECT} once you agree.`, [true]],
    [`Like so:\n\`\`\`xml\n${CALL}\n\`\`\`\nShall I?`, [true]],
    [`~~~\n${CALL}\n~~~\n要吗？`, [true]],
    [`<think>Maybe ${CALL} but no.`, [true]],
    [`Maybe ${CALL}</think>No.`, [true]],
    [`So <think>${CALL}</think> No.`, [true]],
    [`${OBJECT} is one. This is mine: ${hermes('{}')} Wait.`, [true, false]],
    [`Sending ${OBJECT}.`, [false]],
    [`Now:\n\`\`\`xml\n${CALL}\n\`\`\`<|im_end|>`, [false]],
    [`\`\`\`\ncode\n\`\`\`\n${CALL} Done.`, [false]],
    [`<think>Yes ${CALL}`, [false]],
    [`${CALL}\n</think>`, [false]],
    [`${CALL} <think>Hm</think> Done.`, [false]],
  ])('%j gives %j', (text, doubtful) => {
    expect(read('hermes', text)).toMatchObject({ doubtful, problems: [] });
  });

  test.each([
    [`\`\`\`json\n${OBJECT}\n\`\`\`\nNow for real. ${CALL} Done.`, 1],
    [`${CALL}\nI sent ${OBJECT} just now.`, 1],
    [`${CALL} Yes.</think>${CALL}`, 1],
    [CALL + WRITERS.qwenXml('f', X).join(''), 1],
    [CALL + CALL, 2],
  ])('%j is %i sure calls', (text, count) => {
    expect(read('qwenXml', text)).toMatchObject({ doubtful: Array(count).fill(false), problems: [] });
  });

  test('numbers that differ only past a double are two calls', () => {
    const call = (n) => `{"name": "f", "arguments": {"n": 731000000000000012${n}}}`;
    expect(read('hermes', `${call(1)}<tool_call>${call(2)}`).calls).toHaveLength(2);
  });
});

test.each([
  ['mistral', `Hi [TOOL_CALLS][${OBJECT}, `, '{"name": "f", "arguments": 5}]'],
  ['pythonic', 'Hi <|tool_call_start|>[f(n=1), ', 'f(n=)]'],
  ['qwenXml', 'Hi <tool_call><function=f></function>\n', '<function=f><parameter=n>1'],
])('a problem of %s points at its own call', (name, before, broken) => {
  expect(read(name, before + broken)).toMatchObject({ calls: [expect.anything()], offset: before.length });
});
