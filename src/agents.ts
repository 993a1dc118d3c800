export type {
  AgentEvent,
  AgentRunEnd,
  Decisions,
  Outcome,
  PendingAction,
  RunEvent,
  RunState,
  Snapshot,
} from './protocol/run.js';
export type { Model } from './protocol/model.js';
export type { Agent } from './agents/agent.js';
export { cachedModel } from './agents/cached-model.js';
export { type ChatAgent, createAgent, type CreateAgentOptions } from './agents/create-agent.js';
export { fallbackModel } from './agents/fallback-model.js';
export { type LogRecord, logRun } from './agents/log-run.js';
export type { AgentOptions, RunOptions } from './agents/options.js';
export type { PlanExecuteOptions } from './agents/plan/options.js';
export { createPlanExecuteAgent } from './agents/plan/plan-execute-agent.js';
export { createReActAgent } from './agents/react-agent.js';
export { inMemory, type Memory, type Reflection } from './agents/reflexion/memory.js';
export type { ReflexionOptions } from './agents/reflexion/options.js';
export { createReflexionAgent } from './agents/reflexion/reflexion-agent.js';
export { runMany } from './agents/run-many.js';
export { modelValidator } from './agents/verdict.js';
