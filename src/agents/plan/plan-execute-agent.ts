import { checkCounts } from '../../common/checks.js';
import { type Agent, agentOf, type Ending } from '../agent.js';
import { type AgentOptions, checkAgentOptions, checkRoles, type Role } from '../options.js';
import type { OutputReader } from '../output.js';
import type { Run } from '../run.js';
import { Execution } from './executor.js';
import { draftPlan } from './planner.js';
import type { Progress } from './progress.js';
import { replan } from './replanner.js';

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

/** Drafts the plan, and starts on its first step meanwhile. That step's side effects wait until the plan is whole. */
async function begin(run: Run, planner: Role): Promise<Execution | undefined> {
  let permit!: () => void;
  const permitted = new Promise<void>((resolve) => (permit = resolve));
  const early: Execution[] = [];
  const steps = await draftPlan(run, planner, (text) =>
    early.push(Execution.begin(run, text, [], permitted)),
  );

  const kept = early.find(({ text }) => text === steps?.[0]);
  if (!kept) early[0]?.abandon();
  permit();
  if (!steps) return undefined;
  run.record.strategy = {
    done: [],
    current: steps[0]!,
    remaining: steps.slice(1),
    replans: 0,
  } satisfies Progress;
  run.emit({ type: 'plan', steps });
  return kept ?? Execution.begin(run, steps[0]!, []);
}

async function followPlan(
  run: Run,
  output: OutputReader | undefined,
  options: PlanExecuteOptions,
): Promise<Ending> {
  const { planner = {}, replanner = {}, maxPlanSteps = 10, maxReplans = 15 } = options;
  const paused = run.record.strategy as Progress | undefined;
  let execution = paused ? new Execution(run, paused.current, paused.done.length) : await begin(run, planner);
  if (!execution) return { outcome: 'invalidPlan', answer: null };
  const progress = run.record.strategy as Progress;

  for (;;) {
    const ending = await execution.ended;
    if (ending.outcome === 'paused' || ending.outcome === 'stopWhen') return ending;
    progress.done.push(execution.summary(ending));
    const steps = await replan(run, progress, { settings: replanner, output, maxReplans });
    if (!Array.isArray(steps)) return steps;

    if (JSON.stringify(steps) !== JSON.stringify(progress.remaining))
      run.emit({ type: 'planRevised', steps });
    if (progress.done.length >= maxPlanSteps) return { outcome: 'maxPlanSteps', answer: null };
    progress.current = steps[0]!;
    progress.remaining = steps.slice(1);
    execution = Execution.begin(run, progress.current, progress.done);
  }
}

/** Plans, starts on the first step while the plan is still being written, and replans after each step. */
export function createPlanExecuteAgent<Context = unknown, Output = string>(
  given: PlanExecuteOptions<Context, Output>,
): Agent<Context, Output> {
  const options = given as PlanExecuteOptions;
  checkAgentOptions(options, 'createPlanExecuteAgent', [
    'planner',
    'executor',
    'replanner',
    'maxPlanSteps',
    'maxReplans',
  ]);
  const { planner, executor, replanner, maxPlanSteps, maxReplans } = options;
  checkRoles({ planner, executor, replanner });
  checkCounts({ maxPlanSteps, maxReplans }, 1);
  const executing = { ...options, prompt: executor?.prompt ?? options.prompt };
  return agentOf('plan', executing, (run, output) => followPlan(run, output, options));
}
