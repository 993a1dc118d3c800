// npx tsx examples/plan.ts
import { calculator } from 'stepstream';
import { createPlanExecuteAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';

// Scripted, so that it runs with no key. Any `Model` can take each role.
const planner = scriptedModel(['["Price the tickets", "Add the hotel", "Report the total"]'], {
  tokensPerSecond: 50,
});
const replanner = scriptedModel(['["Add the hotel"]', 'Final Answer: The trip costs 327 euros.']);
const executor = scriptedModel([
  'Action: calculator\nAction Input: 3 * 49',
  'Final Answer: 147 euros',
  'Action: calculator\nAction Input: 147 + 180',
  'Final Answer: 327 euros',
]);

const agent = createPlanExecuteAgent({
  model: executor,
  planner: { model: planner },
  replanner: { model: replanner },
  tools: [calculator()],
});

agent.run('What do three tickets at 49 euros and a hotel at 180 cost?').subscribe((event) => {
  if (event.type === 'planStep') console.log('planned ', event.text);
  if (event.type === 'planStepStart') console.log('started ', event.text);
  if (event.type === 'planStepEnd') console.log('result  ', event.result);
  if (event.type === 'planRevised') console.log('revised ', event.steps);
  if (event.type === 'runEnd') console.log(event.outcome, event.answer);
});
