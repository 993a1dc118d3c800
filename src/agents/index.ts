export type {
  AgentEvent,
  AgentRunEnd,
  Decisions,
  Outcome,
  PendingAction,
  RunEvent,
  RunState,
  Snapshot,
} from '../protocol/run.js';
export type { Model } from '../protocol/model.js';
export type { Agent } from './agent.js';
export { cachedModel } from './cached-model.js';
export { type ChatAgent, createAgent, type CreateAgentOptions } from './create-agent.js';
export { type LogRecord, logRun } from './log-run.js';
export type { AgentOptions, RunOptions } from './options.js';
export type { PlanExecuteOptions } from './plan/options.js';
export { createPlanExecuteAgent } from './plan/plan-execute-agent.js';
export { createReActAgent } from './react-agent.js';
export { inMemory, type Memory, type Reflection } from './reflexion/memory.js';
export type { ReflexionOptions } from './reflexion/options.js';
export { createReflexionAgent } from './reflexion/reflexion-agent.js';
export { runMany } from './run-many.js';
export { modelValidator } from './verdict.js';
