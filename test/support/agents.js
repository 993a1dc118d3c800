import { defineTool } from 'stepstream';
import {
  createAgent,
  createPlanExecuteAgent,
  createReActAgent,
  createReflexionAgent,
} from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';

const NATIVE = { nativeTools: true, labels: false };
const lastResult = ({ messages }) => messages.at(-1).content.match(/Result: (.*)/)?.[1];

/** Each kind of agent, set up so that `model` plays just one loop of native calls, whose answer is the run's. */
export const AGENTS = Object.entries({
  createAgent,
  createReActAgent: (options) => createReActAgent({ ...NATIVE, ...options }),
  createPlanExecuteAgent: (options) =>
    createPlanExecuteAgent({
      planner: { model: () => ['["Do it"]'] },
      replanner: { model: (request) => [`Final Answer: ${lastResult(request)}`] },
      ...NATIVE,
      ...options,
    }),
  createReflexionAgent: (options) => createReflexionAgent({ verify: () => true, ...NATIVE, ...options }),
});

/** An agent whose model plays `script`. Each of `tools` is a definition by name, and `executed` lists their calls. */
export function scriptedAgent(script, { tools = {}, create = createAgent, ...options } = {}) {
  const executed = [];
  const define = ([name, { execute = () => `${name} done`, ...fields }]) =>
    defineTool({
      name,
      description: '',
      ...fields,
      execute: (args, call) => (executed.push(name), execute(args, call)),
    });
  const model = scriptedModel(script, { ignoreStop: true });
  const agent = create({ model, tools: Object.entries(tools).map(define), ...options });
  return { agent, executed, requests: model.requests };
}

export const stored = (value) => JSON.parse(JSON.stringify(value));
export const resultsIn = ({ messages }) =>
  messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
