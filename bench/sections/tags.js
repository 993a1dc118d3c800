import assert from 'node:assert/strict';
import { Parser } from 'htmlparser2';
import { createReader, labelFormat, tagFormat } from 'stepstream/formats';
import { beeAi } from '../bee-ai/parser.js';
import { sourceCode } from '../lib/documents.js';
import { floor, listener } from '../lib/floor.js';
import { compare } from '../lib/measure.js';
import { ratio, table, timing } from '../lib/report.js';
import { prose, stepOf, tokensOf } from '../lib/steps.js';

const SIZES = { '4 kB': 4000, '40 kB': 40_000 };
const tags = tagFormat({ artifact: { children: ['file', 'shell'] }, file: {}, shell: {} });
const labels = labelFormat({ thought: 'Thought:', answer: 'Final Answer:' });

function readTokens(tokens, format) {
  const reader = createReader(format, listener);
  for (const token of tokens) reader.push(token);
  return reader.end().value;
}

function htmlparser2(tokens) {
  let body = '';
  const ontext = (text) => {
    body += text;
    listener({ type: 'fieldDelta', text });
  };
  const parser = new Parser({ ontext }, { xmlMode: true, decodeEntities: false });
  for (const token of tokens) parser.write(token);
  parser.end();
  return body.trim();
}

const tagRows = [];
for (const [kind, bodyOf] of Object.entries({ code: sourceCode, prose })) {
  for (const [label, size] of Object.entries(SIZES)) {
    const body = bodyOf(size);
    const tokens = tokensOf(`<artifact title="App">\n<file path="app.tsx">\n${body}\n</file>\n</artifact>`);
    const contenders = {
      floor: () => floor(tokens),
      ours: () => readTokens(tokens, tags)[0].body[0].body,
      peer: () => htmlparser2(tokens),
    };
    const check = (result, name) =>
      assert.ok(name === 'ours' ? result === body : result.length > size / 2, name);
    const { floor: least, ours, peer } = await compare(contenders, check, tokens.length);
    tagRows.push({
      Body: `${kind}, ${label}`,
      Floor: timing(least),
      '`tagFormat`': timing(ours),
      htmlparser2: timing(peer),
      '`tagFormat` ÷ floor': ratio(ours, least),
      'htmlparser2 ÷ `tagFormat`': ratio(peer, ours),
      'htmlparser2 keeps the body': htmlparser2(tokens) === body ? 'yes' : 'no',
    });
  }
}
table("Nanoseconds a token in a tag's raw body", tagRows);

const labelRows = [];
for (const [label, size] of Object.entries(SIZES)) {
  const { text, tokens, value } = stepOf('answer', size);
  const contenders = {
    floor: () => floor(tokens),
    ours: () => readTokens(tokens, labels).answer,
    peer: () => beeAi(tokens, listener),
  };
  const check = (result, name) => assert.equal(result, name === 'floor' ? text : value, name);
  const { floor: least, ours, peer } = await compare(contenders, check, tokens.length);
  labelRows.push({
    Text: label,
    Floor: timing(least),
    '`labelFormat`': timing(ours),
    BeeAI: timing(peer),
    '`labelFormat` ÷ floor': ratio(ours, least),
    'BeeAI ÷ `labelFormat`': ratio(peer, ours),
  });
}
table('Nanoseconds a token under labels', labelRows);
