import type { Model } from 'stepstream';
import {
  type Agent,
  agentTool,
  createAgent,
  createPlanExecuteAgent,
  createReActAgent,
  createReflexionAgent,
} from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { demoScript, demoTools } from '#demo';
import { guessOrders, readNotes, saveNote, trackOrder } from './tools.js';

/** A scripted model keeps a record of its requests, so each gets a new one. */
function scripted(isHasty: boolean): Model {
  return (request) => scriptedModel([demoScript(request, isHasty)], { tokensPerSecond: 40 })(request);
}

/** With no model, a script plays it. */
export function createAgents(model: Model | undefined): Map<string, Agent> {
  const main = model ?? scripted(false);
  const researcher = agentTool(createAgent({ model: main, tools: [readNotes] }), {
    name: 'researcher',
    description: 'Reads five notes on places and animals, and answers a question about them.',
    sideEffects: false,
  });
  const options = {
    model: main,
    tools: [...demoTools(!model), saveNote, trackOrder, researcher],
    prefetch: guessOrders,
    deadline: 300_000,
  };

  return new Map<string, Agent>([
    ['agent', createAgent(options)],
    ['react', createReActAgent(options)],
    ['plan', createPlanExecuteAgent(options)],
    ['reflexion', createReflexionAgent({ ...options, model: model ?? scripted(true), maxTrials: 2 })],
  ]);
}
