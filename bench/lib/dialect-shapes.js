const PROSE = 'Otters "hold" hands.\\ A <few> drift off.\n';
const ESCAPED = JSON.stringify(PROSE).slice(1, -1);
const MM = ']<]minimax[>[';
const NEAR_OPENERS = '<tool_cal <|chan [TOOL_CALL <｜tool▁ca <functio {"nam [g.h ';

/** For each dialect, what stands before and after one long string, and how that string is written. */
const CALLS = {
  hermes: ['<tool_call>{"name": "go", "arguments": {"a": "', ESCAPED, '"}}</tool_call>'],
  qwenXml: ['<tool_call><function=go><parameter=a>\n', PROSE, '\n</parameter></function></tool_call>'],
  glm: ['<tool_call>go<arg_key>a</arg_key><arg_value>', PROSE, '</arg_value></tool_call>'],
  invoke: [
    '<minimax:tool_call><invoke name="go"><parameter name="a">',
    PROSE,
    '</parameter></invoke></minimax:tool_call>',
  ],
  harmony: ['<|channel|>commentary to=functions.go<|message|>{"a": "', ESCAPED, '"}<|call|>'],
  deepseek: [
    '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>go<｜tool▁sep｜>{"a": "',
    ESCAPED,
    '"}<｜tool▁call▁end｜>',
  ],
  kimi: [
    '<|tool_call_begin|>functions.go:0<|tool_call_argument_begin|>{"a": "',
    ESCAPED,
    '"}<|tool_call_end|>',
  ],
  mistral: ['[TOOL_CALLS]go[ARGS]{"a": "', ESCAPED, '"}'],
  llama: ['<|python_tag|>{"name": "go", "parameters": {"a": "', ESCAPED, '"}}'],
  pythonic: ['[go(a="', ESCAPED, '")]'],
  gemma: ['<|tool_call>call:go{a:<|"|>', PROSE, '<|"|>}<tool_call|>'],
  cohere: ['<|START_ACTION|>[{"tool_name": "go", "parameters": {"a": "', ESCAPED, '"}}]<|END_ACTION|>'],
  inkling: ['<|content_invoke_tool_json|>{"name": "go", "args": {"a": "', ESCAPED, '"}}<|end_message|>'],
  minimax: [
    `${MM}<tool_call>${MM}<invoke name="go">${MM}<a>`,
    PROSE,
    `${MM}</a>${MM}</invoke>${MM}</tool_call>`,
  ],
  toolTags: ['<go>\n<a>', PROSE, '</a>\n</go>'],
  json: ['{"name": "go", "arguments": {"a": "', ESCAPED, '"}}'],
  anyDialect: ['<tool_call>{"name": "go", "arguments": {"a": "', ESCAPED, '"}}</tool_call>'],
};

const parameters = { type: 'object', properties: { a: { type: 'string' }, list: { type: 'array' } } };
export const TOOLS = [{ type: 'function', function: { name: 'go', parameters } }];
export const DIALECT_NAMES = Object.keys(CALLS);

/** In the form of `SHAPES`. */
export function shapesOf(dialect) {
  const [start, unit, end] = CALLS[dialect];
  const isCall = (step) => step.action === 'go';
  const isWhole = (step, body) =>
    JSON.parse(step.action_input).a.trim() === PROSE.repeat(body.length / unit.length).trim();
  const hasNoCall = (step) => step.action === null;
  const opener = /^(<[^>]*>|\[\w*[\](]|\{)/.exec(start)?.[0] ?? start;
  /** A raw value that should be a list is held to its end, and only then turns out to be text. */
  const badList = {
    start: start.replace(/\ba\b/, 'list'),
    unit: '{"a"[f(',
    end: end.replace(/\ba\b/, 'list'),
    isRight: isCall,
  };
  return {
    ...(unit === PROSE && { 'a list that is no JSON': badList }),
    'one long call': { start, unit, end, isRight: isWhole },
    'many calls': { unit: `${start}x${end}\n`, isRight: isCall },
    'calls that never close': { unit: `${start}x\n`, isRight: hasNoCall },
    'only its opener': { unit: opener, isRight: hasNoCall },
    'brackets that never close': { unit: '{"a"[f(', isRight: hasNoCall },
    'the same in a call': { start: opener, unit: '{"a"[f(', isRight: hasNoCall },
    'its opener in a fence': { start: '```\n', unit: opener, isRight: hasNoCall },
    'near-openers': { unit: NEAR_OPENERS, isRight: (step, body) => step.final_answer === body.trim() },
  };
}
