import { defineTool, type Model } from 'stepstream';
import {
  type Agent,
  createAgent,
  createPlanExecuteAgent,
  createReActAgent,
  createReflexionAgent,
} from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { demoScript, demoTools } from '#demo';

const MAX_NOTES = 100;
const notes: string[] = [];

/** Being `sensitive`, it pauses the run until the user approves. */
const saveNote = defineTool({
  name: 'save_note',
  description: "Saves a short note. The input is the note's text.",
  sensitive: true,
  execute(text) {
    if (notes.push(text) > MAX_NOTES) notes.shift();
    return `Saved in the server's memory as note ${notes.length}: ${text}`;
  },
});

/** A scripted model keeps a record of its requests, so each gets a new one. */
function scripted(isHasty: boolean): Model {
  return (request) => scriptedModel([demoScript(request, isHasty)], { tokensPerSecond: 40 })(request);
}

/** With no model, a script plays it. */
export function createAgents(model: Model | undefined): Map<string, Agent> {
  const options = {
    model: model ?? scripted(false),
    tools: [...demoTools(!model), saveNote],
    deadline: 300_000,
  };

  return new Map<string, Agent>([
    ['agent', createAgent(options)],
    ['react', createReActAgent(options)],
    ['plan', createPlanExecuteAgent(options)],
    ['reflexion', createReflexionAgent({ ...options, model: model ?? scripted(true), maxTrials: 2 })],
  ]);
}
