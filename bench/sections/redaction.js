import assert from 'node:assert/strict';
import { createReplacer } from 'stepstream';
import { compare } from '../lib/measure.js';
import { figure, table, timing } from '../lib/report.js';
import { prose, tokensOf } from '../lib/steps.js';

const MEGABYTE = 1_000_000;
const KEY = /sk-[\w-]{20,}/;
const ADDRESS = /[\w.+-]+@[\w-]+(?:\.[\w-]+)+/;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?-----END [A-Z ]*PRIVATE KEY-----/;
const NAMES = Array.from({ length: 200 }, (_, i) => new RegExp(`Project ${i.toString(36)}x`));

const rulesOf = (patterns) => patterns.map((match) => ({ match, with: '#' }));

function replaced(rules, chunks) {
  const replacer = createReplacer(rules);
  let output = '';
  for (const chunk of chunks) output += replacer.push(chunk);
  return output + replacer.end();
}

const text = `${prose(2000)} Use sk-${'a1'.repeat(16)} or write to ann@example.com about Project 7x. ${prose(2000)}`;
const tokens = tokensOf(text);
const rows = [];
for (const [name, patterns] of Object.entries({
  'a key': [KEY],
  'a key, an address and a private key': [KEY, ADDRESS, PRIVATE_KEY],
  '200 names': NAMES,
})) {
  const rules = rulesOf(patterns);
  const native = new RegExp(patterns.map(({ source }) => source).join('|'), 'g');
  const { streamed, whole } = await compare(
    { streamed: () => replaced(rules, tokens), whole: () => text.replace(native, '#') },
    (output) => assert.ok(output !== text && output === text.replace(native, '#')),
    tokens.length,
  );
  rows.push({
    Rules: name,
    '`createReplacer`': timing(streamed),
    '`replace` on the whole text': timing(whole),
  });
}
table('Nanoseconds a token to redact a 4 kB answer', rows);

const same = (input) => input;
const SHAPES = {
  prose: [[KEY, ADDRESS, PRIVATE_KEY], prose, same],
  'a match that never closes': [[PRIVATE_KEY], (size) => `-----BEGIN PRIVATE KEY-----${prose(size)}`, same],
  '`/(a+)+b/` on one letter': [[/(a+)+b/], (size) => 'a'.repeat(size), same],
  '`/a*b|a/` on one letter': [[/a*b|a/], (size) => 'a'.repeat(size), (input) => '#'.repeat(input.length)],
};

function milliseconds([patterns, write, expected], size) {
  const input = write(size);
  const chunks = input.match(/[^]{1,4}/g);
  const before = process.cpuUsage();
  const output = replaced(rulesOf(patterns), chunks);
  const { user, system } = process.cpuUsage(before);
  assert.ok(output === expected(input));
  return (user + system) / 1000;
}

table(
  'Milliseconds of CPU for a long text, at 4 characters a push',
  Object.entries(SHAPES).map(([name, shape]) => {
    const [one, four] = [1, 4].map((megabytes) => milliseconds(shape, megabytes * MEGABYTE));
    return { Text: name.replace('|', '\\|'), '1 MB': figure(one), '4 MB': figure(four) };
  }),
);
