import assert from 'node:assert/strict';
import { parseStep } from 'stepstream';
import { compare } from '../lib/measure.js';
import { langChain } from '../lib/lang-chain.js';
import { ratio, table, timing } from '../lib/report.js';
import { valueOf, WORKLOADS } from '../lib/steps.js';

const rows = [];
for (const { name, text, value } of WORKLOADS) {
  const contenders = { ours: () => valueOf(parseStep(text)), theirs: () => langChain(text) };
  const { ours, theirs } = await compare(contenders, (result) => assert.equal(result, value));
  rows.push({
    Step: name,
    '`parseStep`': timing(ours),
    LangChain: timing(theirs),
    '`parseStep` ÷ LangChain': ratio(ours, theirs),
  });
}
table('Nanoseconds for a whole text', rows);
