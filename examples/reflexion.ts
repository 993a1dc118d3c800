// npx tsx examples/reflexion.ts [MEMORY_FILE]
import { calculator } from 'stepstream';
import { createReflexionAgent, inMemory } from 'stepstream/agents';
import { fileMemory } from 'stepstream/node';
import { scriptedModel } from 'stepstream/testing';

// Scripted, so that it runs with no key: a wrong answer, a lesson, and a second trial.
const model = scriptedModel([
  'Thought: I can do this in my head.\nFinal Answer: 381',
  'Mental arithmetic went wrong. Use the calculator.',
  'Action: calculator\nAction Input: 17 * 23',
  'Final Answer: 391',
]);
const file = process.argv[2];

const agent = createReflexionAgent({
  model,
  tools: [calculator()],
  verify: (answer) => Number(answer) / 17 === 23 || 'Dividing by 17 does not give 23.',
  memory: file ? fileMemory(file) : inMemory(),
});

agent.run('What is 17 times 23?').subscribe((event) => {
  if (event.type === 'trialEnd') console.log(event.accepted ? 'accepted' : 'rejected', event.answer);
  if (event.type === 'reflection') console.log('lesson  ', event.text);
});
