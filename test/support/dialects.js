// Writes a call as each family's models do, apart from the product's own writers. `complete` is its last needed text.
const { entries } = Object;
const json = JSON.stringify;
const raw = (value) => (typeof value === 'string' ? value : json(value));

function literal(value, writeString, writeKey, words = {}) {
  const inner = (field) => literal(field, writeString, writeKey, words);
  if (typeof value === 'string') return writeString(value);
  if (Array.isArray(value)) return `[${value.map(inner).join(', ')}]`;
  if (value === null || typeof value !== 'object') return words[value] ?? json(value);
  return `{${entries(value)
    .map(([key, field]) => `${writeKey(key)}:${inner(field)}`)
    .join(',')}}`;
}

const singleQuoted = (text) => `'${json(text).slice(1, -1).replaceAll("'", "\\'")}'`;
const python = (value) =>
  literal(value, singleQuoted, singleQuoted, { true: 'True', false: 'False', null: 'None' });
const pairs = (args, write, separator = '') =>
  entries(args)
    .map(([key, value]) => write(key, value))
    .join(separator);

const MM = ']<]minimax[>[';
const element = (key, value) => `${MM}<${key}>${elements(value)}${MM}</${key}>`;
function elements(value) {
  if (Array.isArray(value)) return value.map((item) => element('item', item)).join('');
  return value !== null && typeof value === 'object' ? pairs(value, element) : raw(value);
}

/** Each gives the call up to the character that completes it, and what follows that. */
export const WRITERS = {
  hermes: (name, args) => [`<tool_call>\n${json({ name, arguments: args })}`, '\n</tool_call>'],
  qwenXml: (name, args) => [
    `<tool_call>\n<function=${name}>\n${pairs(args, (key, value) => `<parameter=${key}>\n${raw(value)}\n</parameter>\n`)}</function>`,
    '\n</tool_call>',
  ],
  glm: (name, args) => [
    `<tool_call>${name}${pairs(args, (key, value) => `<arg_key>${key}</arg_key><arg_value>${raw(value)}</arg_value>`)}</tool_call>`,
    '',
  ],
  invoke: (name, args) => [
    `<function_calls>\n<invoke name="${name}">\n${pairs(args, (key, value) => `<parameter name="${key}">${raw(value)}</parameter>\n`)}</invoke>`,
    '\n</function_calls>',
  ],
  harmony: (name, args) => [
    `<|start|>assistant<|channel|>commentary to=functions.${name} <|constrain|>json<|message|>${json(args)}`,
    '<|call|>',
  ],
  deepseek: (name, args) => [
    `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>${name}<｜tool▁sep｜>${json(args)}`,
    '<｜tool▁call▁end｜><｜tool▁calls▁end｜>',
  ],
  kimi: (name, args) => [
    `<|tool_calls_section_begin|><|tool_call_begin|>functions.${name}:0<|tool_call_argument_begin|>${json(args)}`,
    '<|tool_call_end|><|tool_calls_section_end|>',
  ],
  mistral: (name, args) => [`[TOOL_CALLS]${name}[ARGS]${json(args)}`, ''],
  llama: (name, args) => [`<|python_tag|>${json({ name, parameters: args })}`, ''],
  pythonic: (name, args) => [
    `<|tool_call_start|>[${name}(${pairs(args, (key, value) => `${key}=${python(value)}`, ', ')})`,
    ']<|tool_call_end|>',
  ],
  gemma: (name, args) => [
    `<|tool_call>call:${name}${literal(args, (text) => `<|"|>${text}<|"|>`, String)}`,
    '<tool_call|>',
  ],
  cohere: (name, args) => [
    `<|START_ACTION|>[\n  ${json({ tool_call_id: '0', tool_name: name, parameters: args })}`,
    '\n]<|END_ACTION|>',
  ],
  inkling: (name, args) => [
    `<|message_model|>${name}<|content_invoke_tool_json|>${json({ name, args })}`,
    '<|end_message|>',
  ],
  minimax: (name, args) => [
    `${MM}<tool_call>\n${MM}<invoke name="${name}">${elements(args)}${MM}</invoke>`,
    `\n${MM}</tool_call>`,
  ],
  toolTags: (name, args) => [
    `\n<${name}>\n${pairs(args, (key, value) => `<${key}>\n${raw(value)}\n</${key}>\n`)}</${name}>`,
    '',
  ],
  json: (name, args) => [json({ name, arguments: args }), '\n'],
};

const properties = {
  text: { type: 'string' },
  城市: { type: 'string' },
  n: { type: 'number' },
  on: { type: 'boolean' },
  list: { type: 'array', items: { type: ['string', 'integer'] } },
  deep: { type: 'object', properties: { inner: { type: 'array' } } },
  maybe: { type: ['integer', 'null'] },
};
export const TOOLS = ['f', 'get_time'].map((name) => ({
  type: 'function',
  function: { name, description: '', parameters: { type: 'object', properties } },
}));
