import type { AgentOptions, Role } from '../options.js';

/** `maxSteps` and the other limits of a ReAct loop apply to each step of the plan. */
export interface PlanExecuteOptions<Context = unknown, Output = unknown> extends AgentOptions<
  Context,
  Output
> {
  planner?: Role;
  executor?: Role;
  replanner?: Role;
  /** Steps of the plan to carry out. Default 10. */
  maxPlanSteps?: number;
  /** Requests to the replanner. Default 15. */
  maxReplans?: number;
}
