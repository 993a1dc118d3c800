import assert from 'node:assert/strict';
import { from, lastValueFrom, tap } from 'rxjs';
import { createPlanExecuteAgent } from 'stepstream/agents';
import { figure, table } from '../lib/report.js';
import { tokensOf } from '../lib/steps.js';

const MS_PER_TOKEN = 20;
const STEPS = [
  'Search for the direct trains from Cologne to Munich on the 24th',
  'Find the cheapest fare for each of those trains',
  'Look up the connections that change at Frankfurt',
  'Check how often the Frankfurt connection was missed last winter',
  'Work out the price difference between the two best options',
  'Check that both arrive before the evening flight',
  'Recommend one route and give the reasons',
];

const rows = [];
for (const count of [3, 5, 7]) {
  const tokens = tokensOf(JSON.stringify(STEPS.slice(0, count)));
  let clock = 0;
  const firstAt = {};
  const planner = { model: () => from(tokens).pipe(tap(() => (clock += MS_PER_TOKEN))) };
  const agent = createPlanExecuteAgent({ model: () => ['Final Answer: done'], planner });
  const end = await lastValueFrom(
    agent.run('Plan a trip').pipe(tap(({ type }) => (firstAt[type] ??= clock))),
  );
  assert.equal(end.answer, 'done');
  rows.push({
    Steps: count,
    'First step starts': `${figure(firstAt.planStepStart)} ms`,
    'Plan is whole': `${figure(firstAt.plan)} ms`,
    'Head start': `${figure(firstAt.plan - firstAt.planStepStart)} ms`,
  });
}
table('Streaming the plan, at 50 tokens a second', rows);
