import { build } from 'esbuild';
import { parseStep } from 'stepstream';
import { createAgent, createReActAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test } from 'vitest';
import { calling } from '../../support/calls.js';
import { TOOLS, WRITERS } from '../../support/dialects.js';
import { cutsOf, parsed, pushed, textOf } from '../../support/events.js';
import { lastMessage, ran } from '../../support/steps.js';

const dialects = await import('stepstream/dialects');
const X = 'f {"text":"x"}';
const optionsFor = (name) => ({ dialect: dialects[name]({ tools: TOOLS }) });

// prettier-ignore
test.each([
  ['hermes', '<tool_call>{"arguments":{"text":"x"},"name":"f"}}</tool_call>', [X]],
  ['hermes', '<tool_call>[{"name":"f","parameters":"{\\"text\\":\\"x\\"}"}, {"name":"f"}]</tool_call><|im_end|>', [X, 'f {}']],
  ['qwenXml', '<function=f>\n<parameter=text>\nx\n<parameter=on>\n TRUE \n</function>\n<function=f></function></tool_call>', ['f {"text":"x","on":true}', 'f {}']],
  ['qwenXml', "<tool_call><function=f><parameter=list>['a', None]</parameter><parameter=n>two</parameter></function>", ['f {"list":["a",null],"n":"two"}']],
  ['qwenXml', '<seed:tool_call><function=f><parameter=text>\nx\n</parameter></function></seed:tool_call>', ['f {"text":"\\nx\\n"}']],
  ['qwenXml', '<function=f><parameter=n>7310000000000000123</parameter></function>', ['f {"n":7310000000000000123}']],
  ['glm', '<tool_call>f<arg_key>text</arg_key> x</tool_call>\n<tool_call>f<arg_key>n</arg_key><arg_value>1</tool_call>', [X, 'f {"n":1}']],
  ['glm', '<tool_call>ftext</arg_key><arg_value>x</arg_value></tool_call>', [X]],
  ['glm', '<tool_call><tool_call>f<arg_key><arg_key>text</arg_key></arg_key><arg_value><arg_value>x</arg_value></arg_value></tool_call></tool_call>', [X]],
  ['invoke', '<|DSML|invoke name="f"><||DSML||parameter name="n" string="true">1</|DSML|parameter></|DSML|tool_calls>', ['f {"n":"1"}']],
  ['invoke', '<ns:function_calls><ns:invoke name="f"><ns:parameter name="text">x</ns:parameter><ns:invoke name="f"></ns:invoke>', [X, 'f {}']],
  ['harmony', '<|channel|>analysis<|message|>Hm<|end|><|start|>assistant to=functions.f<|channel|>analysis<|message|>{"text":"x"}<|call|>', [X]],
  ['deepseek', '<|tool▁call▁begin|>function<|tool▁sep|> f \n```json\n{"text":"x"}\n```<|tool▁call▁end|>', [X]],
  ['kimi', '<|tool_call_begin|>functions_get_time_1<|tool_call_argument_begin|>{}', ['get_time {}']],
  ['mistral', "[TOOL_CALLS] [{'name': 'f', 'arguments': {'text': 'x'}, 'id': 'abc'}][/TOOL_CALLS]</s>", ['f {"text": "x"}']],
  ['llama', '<|python_tag|>f.call(text="x")<|eom_id|>', [X]],
  ['pythonic', '[f(text="""x""", list=(1, .5,), deep={1: r\'\\d\'}), get_time()]', ['f {"text":"x","list":[1,0.5],"deep":{"1":"\\\\d"}}', 'get_time {}']],
  ['gemma', '<|channel><|channel>thought\nHm<channel|>call:f{text:x}', [X]],
  ['json', '```json\n{"type":"function","name":"f","arguments":{"text":"x"}}\n```', [X]],
  ['json', '[{"arguments":{"text":"x"},"name":"f"}]', [X]],
])('%s reads %j', (name, text, expected) => {
  for (const chunks of cutsOf(text)) {
    const { events, step, problems } = parsed(chunks, optionsFor(name));
    expect([events.at(-1).actions.map(({ action, input }) => `${action} ${input}`), step.thought, problems]).toEqual([expected, '', []]);
  }
});

test.each([
  'Wrap a call in `<tool_call>` and `</tool_call>`.',
  'It looks like `<tool_call>{"name": "f", "arguments": {}}</tool_call>`.',
  'The tag is "<tool_call>" here',
  'See [f(x)](https://example.org) and “the [TOOL_CALLS] token” in the docs.',
  'Then x = [f(n=1)] or y[f(n=2)].',
  '{"name": "unknown", "arguments": {}} and [unknown(n=1)]',
  '{"log": [{"name": "f", "arguments": {}}, {"name": "f", "arguments": {}}]}',
  '{"arguments": {"a": 1}, "note": "none"}',
  'ChatML ends with <|im_end|> and reasons in <think> tags.',
])('%j is prose', (text) => {
  for (const chunks of cutsOf(text))
    expect(parsed(chunks, optionsFor('anyDialect')).step.final_answer).toBe(text);
});

test('prose that resembles an opener is held back only until it cannot be one', () => {
  expect(textOf(pushed('A <tool_cart> is a'.split(''), optionsFor('anyDialect')).events, 'answerDelta')).toBe(
    'A <tool_cart> is a',
  );
});

test.each([
  '<tool_call>{"name": "f", "arguments": {"n": }}</tool_call>',
  '<tool_call>{"name": "f", "n": 1}</tool_call>',
  '<tool_call>{"arguments": {}}</tool_call>',
  '<tool_call>{"name": "f", "arguments": {"n": 1}</tool_call>',
  '<|tool_call_start|>[f(1)]<|tool_call_end|>',
  '<|tool_call_start|>[f(list=[1, ..., 9])]<|tool_call_end|>',
  '<|channel|>analysis to=python<|message|>print(1)<|call|>',
])('%j is a problem, and what follows it is read', (text) => {
  const { events, step, problems } = parsed(
    [`${text} Now ${WRITERS.hermes('get_time', {}).join('')}`],
    optionsFor('anyDialect'),
  );
  expect([events.at(-1).actions.map(({ action }) => action), step.thought, problems[0].code]).toEqual([
    ['get_time'],
    'Now',
    'malformed_call',
  ]);
});

test.each([
  [{ dialect: dialects.hermes }, 'hermes()'],
  [{ dialect: 'hermes' }, 'stepstream/dialects'],
])('%o is refused', (options, advice) => {
  expect(() => parseStep('', options)).toThrow(advice);
});

describe('in an agent', () => {
  const tools = { f: (input) => `got ${input}</tool_response>` };

  test.each(Object.keys(WRITERS))(
    '%s alone carries tools, calls and results, and reads what it writes',
    async (name) => {
      const model = scriptedModel([WRITERS[name]('f', { input: 'x' }).join(''), 'Done']);
      const { end } = await ran(createAgent({ model, tools, dialect: dialects[name](), nativeTools: false }));
      const { messages, ...rest } = model.requests[1];
      expect([end.answer, end.messages[1].role, Object.keys(rest)]).toEqual([
        'Done',
        'tool',
        ['cache', 'state'],
      ]);
      expect(messages.map(Object.keys)).toEqual(messages.map(() => ['role', 'content']));
      expect(messages[0].content).toContain('"name":"f"');
      const dialect = dialects[name]({ tools: [{ function: { name: 'f' } }] });
      expect(parseStep(messages[2].content, { dialect })).toMatchObject({
        action: 'f',
        action_input: '{"input":"x"}',
      });
      expect(messages[3].content.match(/<\/\w+>/g).at(-1)).toMatch(/<\/(tool_response|result)>/);
      expect(messages[3].content).toContain(name === 'invoke' ? 'got {"input":"x"}' : '<\\/tool_response>');
    },
  );

  test('a call that leaks into the text is read beside a native one', async () => {
    const model = scriptedModel([
      { text: WRITERS.hermes('f', { n: 1 }).join(''), ...calling(['f', '{"n":2}']) },
      'Done',
    ]);
    await ran(createAgent({ model, tools, dialect: dialects.anyDialect() }));
    expect(model.requests[1].messages[2]).toMatchObject({
      content: '',
      toolCalls: [{ arguments: '{"n":1}' }, { arguments: '{"n":2}' }],
    });
  });

  test('an example of a side effect does not run, and the call does once it is written alone', async () => {
    const call = '{"name": "f", "arguments": {"input": "x"}}';
    const model = scriptedModel([`I could send ${call} next.`, `\`\`\`json\n${call}\n\`\`\``, 'Done']);
    const seen = [];
    const f = () => seen.push(model.requests.length);
    await ran(createAgent({ model, tools: { f }, dialect: dialects.hermes() }));
    expect([seen, lastMessage(model.requests[1])]).toEqual([[2], expect.stringContaining('alone')]);
  });

  test('the model is told of a malformed call', async () => {
    const model = scriptedModel(['<tool_call>{"name": "f", "arguments": {oops}}</tool_call>', 'Done']);
    const { end } = await ran(createReActAgent({ model, tools, dialect: dialects.hermes() }));
    expect([end.answer, end.state.errors, lastMessage(model.requests[1])]).toEqual([
      'Done',
      { format: 1 },
      expect.stringContaining('malformed'),
    ]);
  });
});

test.each([
  ["export { hermes } from 'stepstream/dialects'", /dialects\/(?!engine|hermes|json)/],
  ["export * from 'stepstream/core'", /dialects|node_modules/],
  ["export * from 'stepstream'", /dialects|adapters|server|cfworker/],
])('%s bundles nothing of %s', async (contents, unwanted) => {
  const { metafile } = await build({
    stdin: { contents, resolveDir: '.' },
    bundle: true,
    format: 'esm',
    write: false,
    metafile: true,
  });
  const bundled = Object.entries(Object.values(metafile.outputs)[0].inputs).filter(
    ([, { bytesInOutput }]) => bytesInOutput,
  );
  expect(bundled.map(([path]) => path).filter((path) => unwanted.test(path))).toEqual([]);
});
