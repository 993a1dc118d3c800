import { SEVERAL_ACTIONS } from '../core/options.js';
import { type Agent, buildAgent, type Strategy } from './agent.js';
import { Loop } from './loop/loop.js';
import { type AgentOptions, checkAgentOptions } from './options.js';

const oneLoop: Strategy = (run, output) => new Loop(run, { output }).execute();

/** The ReAct loop with the defaults for today's models: native calls, several a reply, and no labels. */
export function createAgent<Context = unknown, Output = string>(
  given: AgentOptions<Context, Output>,
): Agent<Context, Output> {
  const { labels = false, nativeTools = true, maxActions = SEVERAL_ACTIONS } = given ?? {};
  const options = { ...given, labels, nativeTools, maxActions } as AgentOptions;
  checkAgentOptions(options, 'createAgent');
  return buildAgent('agent', options, oneLoop);
}

/** The ReAct loop for a model that writes labels. */
export function createReActAgent<Context = unknown, Output = string>(
  given: AgentOptions<Context, Output>,
): Agent<Context, Output> {
  const options = given as AgentOptions;
  checkAgentOptions(options, 'createReActAgent');
  return buildAgent('react', options, oneLoop);
}
