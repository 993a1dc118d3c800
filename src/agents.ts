export type {
  Checkpoint,
  Decisions,
  Outcome,
  PendingAction,
  RunEnd,
  RunEvent,
  RunState,
  Snapshot,
} from './protocol/run.js';
export type { Model } from './protocol/model.js';
export { agentTool, type AgentToolOptions } from './agents/agent-tool.js';
export type { Agent } from './agents/agent.js';
export type { BeforeStep, StepChanges, StepInfo } from './agents/before-step.js';
export { cachedModel } from './agents/cached-model.js';
export { fallbackModel } from './agents/fallback-model.js';
export { compact, type CompactOptions } from './agents/compact/compact.js';
export { createAgent, createReActAgent } from './agents/create-agent.js';
export { type LogRecord, logRun } from './agents/log-run.js';
export type { AgentOptions, RunOptions } from './agents/options.js';
export type { PlanExecuteOptions } from './agents/plan/options.js';
export { createPlanExecuteAgent } from './agents/plan/plan-execute-agent.js';
export type { Guess, Guesser } from './agents/prefetch/forecast.js';
export { habits, type Habits } from './agents/prefetch/habits.js';
export { inMemory, type Memory, type Reflection } from './agents/reflexion/memory.js';
export { createReflexionAgent, type ReflexionOptions } from './agents/reflexion/reflexion-agent.js';
export { runMany } from './agents/run-many.js';
export { modelValidator } from './agents/verdict.js';
