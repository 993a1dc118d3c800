import assert from 'node:assert/strict';
import { createStepParser, parseStep } from 'stepstream';
import { readCorpus } from '../../scripts/corpus.js';
import { quantile } from '../lib/measure.js';
import { figure, table } from '../lib/report.js';
import { tokensOf } from '../lib/steps.js';

const MS_PER_TOKEN = 20;

/** How many tokens were still to come when the action was ready, and when the step had settled. */
function replay({ text, tokens, options }, until) {
  let left = tokens.length;
  const leftAt = {};
  const parser = createStepParser(({ type }) => (leftAt[type] = left), { ...options, until });
  for (const token of tokens) {
    left--;
    parser.push(token);
  }
  const step = parser.end();
  assert.deepEqual(step, parseStep(text, { ...options, until }));
  return step.action === null ? [] : { headStart: leftAt.actionReady * MS_PER_TOKEN, saved: leftAt.settled };
}

const distribution = (values) =>
  [0.5, 0.75, 0.9, 0.99].map((share) => figure(quantile(values, share))).join(', ');
const mean = (values) => figure(values.reduce((sum, value) => sum + value, 0) / values.length);

const folder = process.argv[process.argv.indexOf('--corpus') + 1];
if (process.argv.includes('--corpus')) {
  const records = readCorpus(folder).map((record) => ({ ...record, tokens: tokensOf(record.text) }));
  const rows = ['end', 'observation', 'action'].map((until) => {
    const steps = records.flatMap((record) => replay(record, until));
    const [headStarts, saved] = ['headStart', 'saved'].map((key) => steps.map((step) => step[key]));
    return {
      '`until`': `\`${until}\``,
      'Steps with an action': steps.length.toLocaleString('en'),
      'Head start, ms: p50, p75, p90, p99': distribution(headStarts),
      'Mean, ms': mean(headStarts),
      'Over 100 ms': `${figure((100 * headStarts.filter((ms) => ms > 100).length) / steps.length)}%`,
      'Tokens saved: p50, p75, p90, p99': distribution(saved),
      'Mean tokens': mean(saved),
    };
  });
  table('Time to tool start, at 50 tokens a second', rows);
} else {
  console.log('\nTime to tool start needs a folder of real steps: --corpus FOLDER');
}
