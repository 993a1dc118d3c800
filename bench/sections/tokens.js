import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { from } from 'rxjs';
import { createStepParser, parseReAct } from 'stepstream';
import { beeAi } from '../bee-ai/parser.js';
import { barChart } from '../lib/chart.js';
import { floor, listener, seen } from '../lib/floor.js';
import { compare } from '../lib/measure.js';
import { langChainEachToken } from '../lib/lang-chain.js';
import { ratio, table, timing } from '../lib/report.js';
import { valueOf, WORKLOADS } from '../lib/steps.js';

function core(tokens) {
  const parser = createStepParser(listener);
  for (const token of tokens) parser.push(token);
  return valueOf(parser.end());
}

function operator(tokens) {
  from(tokens).pipe(parseReAct()).subscribe(listener);
  return valueOf(seen.event.step);
}

const results = [];
for (const { name, text, tokens, value } of WORKLOADS) {
  const contenders = {
    floor: () => floor(tokens),
    core: () => core(tokens),
    operator: () => operator(tokens),
    beeAi: () => beeAi(tokens, listener),
    langChain: () => langChainEachToken(tokens),
  };
  const check = (result, contender) => assert.equal(result, contender === 'floor' ? text : value, contender);
  results.push({ name, ...(await compare(contenders, check, tokens.length)) });
}

table(
  'Nanoseconds a token',
  results.map((row) => ({
    Step: row.name,
    Floor: timing(row.floor),
    Core: timing(row.core),
    '`parseReAct`': timing(row.operator),
    BeeAI: timing(row.beeAi),
    'LangChain, each token': timing(row.langChain),
  })),
);
table(
  'Ratios',
  results.map((row) => ({
    Step: row.name,
    'Core ÷ floor': ratio(row.core, row.floor),
    'BeeAI ÷ core': ratio(row.beeAi, row.core),
    'BeeAI ÷ `parseReAct`': ratio(row.beeAi, row.operator),
    'LangChain ÷ `parseReAct`': ratio(row.langChain, row.operator),
  })),
);

const LABELS = {
  floor: 'floor (no parsing)',
  core: 'stepstream core',
  operator: 'stepstream parseReAct',
  beeAi: 'BeeAI LinePrefixParser',
  langChain: 'LangChain, re-run on each token',
};
const charted = results.find(({ name }) => name === 'answer, 4 kB');
const bars = Object.entries(LABELS).map(([key, label]) => ({
  label,
  value: charted[key].median,
  isOurs: label.startsWith('stepstream'),
}));
if (process.argv.includes('--chart')) {
  writeFileSync(
    new URL('../../docs/images/per-token.svg', import.meta.url),
    barChart('Nanoseconds a token in a 4 kB answer step (logarithmic scale)', bars),
  );
}
