import { jsonFormat, labelFormat, tagFormat } from 'stepstream/formats';
import { fromJSONSchema } from 'stepstream/adapters';

const listOf = (type) => ({ type: 'array', items: { type } });
const json = () => jsonFormat();
const lines = () => jsonFormat(undefined, { lines: true });
const tags = () =>
  tagFormat({
    group: { children: ['group', 'file'] },
    file: {},
    code: { unfence: true },
    data: { body: jsonFormat() },
  });
const labels = () => labelFormat({ plan: 'Plan:', mark: '[[ ## mark ## ]]' });
const list = () =>
  labelFormat({ list: 'List:' }, fromJSONSchema({ type: 'object', properties: { list: listOf('string') } }));

/** Awkward texts: `start`, then `unit` over and over, then `end`. `problem` is the first problem's code, if one is due. */
// prettier-ignore
export const FORMAT_SHAPES = {
  'JSON: a long string': { format: json, start: '{"a":"', unit: 'let a = \\"b\\";\\n', end: '"}' },
  'JSON: slips in a string': { format: json, start: '{"a":"', unit: 'C:\\dir\n', end: '"}' },
  'JSON: records': { format: json, start: '[', unit: '{"id":12,"name":"Otter","tags":["a"]},', end: '{}]' },
  'JSON: numbers': { format: json, start: '[', unit: '1,', end: '1]' },
  'JSON: empty objects': { format: json, start: '[', unit: '{},', end: '{}]' },
  'JSON: empty lists': { format: json, start: '[', unit: '[],', end: '[]]' },
  'JSON: lists of one number': { format: json, start: '[', unit: '[1],', end: '[]]' },
  'JSON: short strings': { format: json, start: '[', unit: '"a",', end: '""]' },
  'JSON: one number': { format: json, start: '[0.', unit: '1', end: ']' },
  'JSON: one key': { format: json, start: '{"', unit: 'k', end: '":1}' },
  'JSON: white space': { format: json, start: '{"a":', unit: ' \n', end: '1}' },
  'JSON: brackets that never close': { format: json, unit: '[', problem: 'too_deep' },
  'JSON: braces in prose': { format: json, unit: 'a {b} [c] ', problem: 'ambiguous_value' },
  'JSON: the same value over and over': { format: json, unit: '{"a":1}\n', problem: 'ambiguous_value' },
  'JSON: prose': { format: json, unit: 'Otters hold hands.\n', end: '{"a":1}' },
  'JSON: lines': { format: lines, unit: '{"id":12,"name":"Otter"}\n' },
  'tags: a long body': { format: tags, start: '<file>\n', unit: 'let a: Array<b> = c;\n  ', end: '\n</file>' },
  'tags: near misses': { format: tags, unit: '<fil ' },
  'tags: near misses in a body': { format: tags, start: '<file>\n', unit: '</fil <file ', end: '\n</file>' },
  'tags: openers that are prose': { format: tags, unit: '<file .' },
  'tags: an attribute that never closes': { format: tags, start: '<file a="', unit: 'x', problem: 'long_opener' },
  'tags: long attributes': { format: tags, unit: `<file ${'a=b '.repeat(4000)}/>` },
  'tags: closers in a body': { format: tags, start: '<file>\n', unit: 'a</file>\n', end: '</file>' },
  'tags: doubtful closers': { format: tags, unit: `<file>\na</file>\n${'<'.repeat(1100)}` },
  'tags: openers in a body': { format: tags, start: '<file>\n', unit: '<file>\n', problem: 'unclosed_tag' },
  'tags: empty tags': { format: tags, unit: '<file/>' },
  'tags: small tags in prose': { format: tags, unit: 'a<file id="1">b</file>' },
  'tags: JSON bodies': { format: tags, unit: '<data>{"id":12}</data>' },
  'tags: backticks': { format: tags, unit: '`a` ``<file>`` \n```\n' },
  'tags: fences in a body': { format: tags, start: '<code>\n```\n', unit: `\n\`\`\`${' '.repeat(100)}`, end: '</code>' },
  'tags: fences within lines': { format: tags, unit: 'a ```sh\n<file/>\n' },
  'tags: white space': { format: tags, unit: ' \n', end: 'a' },
  'tags: endless nesting': { format: tags, unit: '<group>', problem: 'too_deep' },
  'labels: a long field': { format: labels, start: 'Plan: ', unit: 'Otters hold hands.\n' },
  'labels: near misses': { format: labels, start: 'Plan: ', unit: '\n- **Pla\n[[ ## mar' },
  'labels: one label over and over': { format: labels, unit: 'Plan: a\n', problem: 'ambiguous_value' },
  'labels: white space': { format: labels, start: 'Plan: a', unit: '\r\n', end: 'b' },
  'labels: fences within lines': { format: labels, start: 'Plan: ', unit: 'a ```sh\nb\n```\n' },
  'labels: a Markdown list': { format: list, start: 'List:\n', unit: '- an item\n' },
};
