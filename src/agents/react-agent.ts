import { type Agent, agentOf } from './agent.js';
import { Loop } from './loop/loop.js';
import { newLoopState } from './loop/state.js';
import type { AgentOptions } from './options.js';

export function createReActAgent(options: AgentOptions): Agent {
  return agentOf('react', options, (run, task) => new Loop(run, newLoopState(run, task)).play());
}
