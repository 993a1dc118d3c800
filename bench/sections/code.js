import assert from 'node:assert/strict';
import { createStepParser } from 'stepstream';
import { anyDialect, hermes, qwenXml } from 'stepstream/dialects';
import { floor, listener } from '../lib/floor.js';
import { compare } from '../lib/measure.js';
import { ratio, table } from '../lib/report.js';
import { markdown, sourceFile } from '../lib/samples.js';
import { tokensOf, valueOf } from '../lib/steps.js';

const parameters = { type: 'object', properties: { content: { type: 'string' } } };
const tools = [{ type: 'function', function: { name: 'write', description: 'Writes.', parameters } }];
const answer = markdown(4000);
const content = sourceFile(4000);
const input = JSON.stringify({ content });

/** Each has a name, the text, the parser's options, and the value that it must give. */
const CASES = [
  ['Markdown, no labels', answer, { labels: false }, answer],
  ['Markdown, `anyDialect`', answer, { dialect: anyDialect({ tools }) }, answer],
  ['A source file, labels', `Action: write\nAction Input: ${input}`, {}, input],
  [
    'A source file, Hermes',
    `<tool_call>\n{"name": "write", "arguments": ${input}}\n</tool_call>`,
    { dialect: hermes({ tools }) },
    input,
  ],
  [
    'A source file, Qwen XML',
    `<tool_call>\n<function=write>\n<parameter=content>\n${content}\n</parameter>\n</function>\n</tool_call>`,
    { dialect: qwenXml({ tools }) },
    input,
  ],
];

function core(chunks, options) {
  const parser = createStepParser(listener, options);
  for (const chunk of chunks) parser.push(chunk);
  return valueOf(parser.end());
}

const rows = [];
for (const [name, text, options, value] of CASES) {
  const row = { 'Reply, 4 kB': name };
  for (const [cut, chunks] of Object.entries({
    'Real tokens': tokensOf(text),
    '4 characters': text.match(/[^]{1,4}/g),
  })) {
    const times = await compare(
      { floor: () => floor(chunks), core: () => core(chunks, options) },
      (result, contender) => assert.equal(result, contender === 'floor' ? text : value),
    );
    row[cut] = ratio(times.core, times.floor);
  }
  rows.push(row);
}
table('Core ÷ floor', rows);
