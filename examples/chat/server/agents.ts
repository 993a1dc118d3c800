import type { Model, ModelRequest } from 'stepstream';
import {
  type Agent,
  agentTool,
  createAgent,
  createPlanExecuteAgent,
  createReActAgent,
  createReflexionAgent,
} from 'stepstream/agents';
import { scriptedModel, type ScriptedReply } from 'stepstream/testing';
import { demoScript, demoTools } from '#demo';
import { CARDS, FILES } from '../formats.js';
import { formatScript } from './format-script.js';
import { lookUpCards } from './look-ups.js';
import { guessOrders, readNotes, saveNote, trackOrder } from './tools.js';

/** A scripted model keeps a record of its requests, so each gets a new one. */
function scripted(script: (request: ModelRequest) => ScriptedReply | string): Model {
  return (request) => scriptedModel([script(request)], { tokensPerSecond: 40 })(request);
}

/** With no model, a script plays it. */
export function createAgents(model: Model | undefined): Map<string, Agent<unknown, unknown>> {
  const main = model ?? scripted((request) => demoScript(request, false));
  const hasty = model ?? scripted((request) => demoScript(request, true));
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
  const cards = createAgent({
    name: 'cards',
    model: model ?? scripted((request) => formatScript(request, 'cards')),
    instructions: 'Answer with a short intro, and a card for each thing that you suggest.',
    output: CARDS,
    observers: [lookUpCards()],
    deadline: options.deadline,
  });
  const files = createAgent({
    name: 'files',
    model: model ?? scripted((request) => formatScript(request, 'files')),
    instructions: 'Write each file in a tag, as in <file path="index.html">.',
    output: FILES,
    deadline: options.deadline,
  });

  return new Map<string, Agent<unknown, unknown>>([
    ['agent', createAgent(options)],
    ['react', createReActAgent(options)],
    ['plan', createPlanExecuteAgent(options)],
    ['reflexion', createReflexionAgent({ ...options, model: hasty, maxTrials: 2 })],
    ['cards', cards],
    ['files', files],
  ]);
}
