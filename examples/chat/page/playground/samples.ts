import type * as dialects from 'stepstream/dialects';

/** Those that an app asks a model for. The others are those of a step, with its calls. */
export const FIELD_FORMATS = ['jsonFormat', 'tagFormat', 'labelFormat'] as const;
export type FieldFormat = (typeof FIELD_FORMATS)[number];
export type Format = FieldFormat | 'labels' | keyof typeof dialects;

export const isFieldFormat = (format: string): format is FieldFormat =>
  (FIELD_FORMATS as readonly string[]).includes(format);

const TITLES: Partial<Record<string, string>> = {
  jsonFormat: 'a JSON value',
  tagFormat: 'text with tags',
  labelFormat: 'labelled fields',
  labels: 'a ReAct step',
  json: 'calls in bare JSON',
};

/** Any other dialect goes by its own name. */
export const titleOf = (format: string): string => TITLES[format] ?? format;

/** The fields of the form that a sample fills. */
export const SETTINGS = ['tools', 'schema', 'tags', 'fields'] as const;
export type Setting = (typeof SETTINGS)[number];

const CITY = '{"city": "Oslo"}';
const HERMES = `<tool_call>\n{"name": "get_weather", "arguments": ${CITY}}\n</tool_call>`;
const QWEN_XML =
  '<tool_call>\n<function=get_time>\n<parameter=city>\nOslo\n</parameter>\n</function>\n</tool_call>';

/** A reply in each format. */
export const SAMPLES: Record<Format, string> = {
  jsonFormat: `Here are two:
{"sights": [
  {"name": "Mount Fuji", "metres": 3776},
  {name: 'Eiffel Tower', "metres": "330"},
]}`,
  tagFormat: `I will add a greeting.
<file path="hello.js">
console.log('<b>Hello</b>');
</file>
<shell>node hello.js</shell>`,
  labelFormat: `**Reason:** It answers the question, but gives no source.
**Score:** 4`,
  labels: `**Thought:** I need the forecast.
**Action:** get_weather
**Action Input:** ${CITY}
Observation: Sunny (the model made this up)`,
  hermes: `I will check.\n${HERMES}`,
  qwenXml: `<think>A clock will tell.</think>\n${QWEN_XML}`,
  glm: '<tool_call>get_weather\n<arg_key>city</arg_key>\n<arg_value>Oslo</arg_value>\n</tool_call>',
  invoke:
    '<minimax:tool_call>\n<invoke name="get_weather">\n<parameter name="city">Oslo</parameter>\n</invoke>\n</minimax:tool_call>',
  harmony: `<|channel|>analysis<|message|>I need the forecast.<|end|><|start|>assistant<|channel|>commentary to=functions.get_weather <|constrain|>json<|message|>${CITY}<|call|>`,
  deepseek: `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>get_weather<｜tool▁sep｜>${CITY}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
  kimi: `<|tool_calls_section_begin|><|tool_call_begin|>functions.get_weather:0<|tool_call_argument_begin|>${CITY}<|tool_call_end|><|tool_calls_section_end|>`,
  mistral: `[TOOL_CALLS]get_weather[ARGS]${CITY}`,
  llama: `<|python_tag|>{"name": "get_weather", "parameters": ${CITY}}`,
  pythonic: '[get_weather(city="Oslo", days=3), get_time(city="Oslo")]',
  gemma: '<|tool_call>call:get_weather{city:<|"|>Oslo<|"|>}<tool_call|>',
  cohere: `<|START_ACTION|>[{"tool_call_id": "0", "tool_name": "get_weather", "parameters": ${CITY}}]<|END_ACTION|>`,
  inkling: `<|message_model|>get_weather<|content_invoke_tool_json|>{"name": "get_weather", "args": ${CITY}}<|end_message|>`,
  minimax:
    '<mm:think>I need the forecast.</mm:think>]<]minimax[>[<tool_call>\n]<]minimax[>[<invoke name="get_weather">]<]minimax[>[<city>Oslo]<]minimax[>[</city>]<]minimax[>[</invoke>\n]<]minimax[>[</tool_call>',
  toolTags: 'I will check.\n<get_weather>\n<city>Oslo</city>\n</get_weather>',
  json: `{"name": "get_weather", "arguments": ${CITY}}`,
  anyDialect: `Two calls, each in a dialect of its own.\n${HERMES}\n${QWEN_XML}`,
};

/** The settings that a sample cannot be read without. */
export const SAMPLE_SETTINGS: Partial<Record<Format, Partial<Record<Setting, string>>>> = {
  jsonFormat: {
    schema: `{"type": "object", "required": ["sights"], "properties": {
  "sights": {"type": "array", "items": {"type": "object", "properties": {
    "name": {"type": "string"}, "metres": {"type": "number"}}}}}}`,
  },
  tagFormat: { tags: 'file, shell' },
  labelFormat: {
    fields: 'Reason:, Score:',
    schema: '{"type": "object", "properties": {"reason": {"type": "string"}, "score": {"type": "integer"}}}',
  },
  toolTags: { tools: 'get_weather' },
};
