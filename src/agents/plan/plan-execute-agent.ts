import { checkCounts } from '../../common/checks.js';
import { type Agent, buildAgent, type AgentResult } from '../agent.js';
import { checkAgentOptions, checkRoles, type Role } from '../options.js';
import type { OutputReader } from '../output.js';
import type { Run } from '../run.js';
import { StepExecution } from './executor.js';
import type { PlanExecuteOptions } from './options.js';
import { draftPlan } from './planner.js';
import type { PlanProgress } from './progress.js';
import { replan } from './replanner.js';

/** Drafts the plan, and starts on its first step meanwhile. That step's side effects wait until the plan is whole. */
async function planAndStart(run: Run, planner: Role): Promise<StepExecution | undefined> {
  let permit!: () => void;
  const permitted = new Promise<void>((resolve) => (permit = resolve));
  const early: StepExecution[] = [];
  const steps = await draftPlan(run, planner, (text) =>
    early.push(StepExecution.begin(run, text, [], permitted)),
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
  } satisfies PlanProgress;
  run.emit({ type: 'plan', steps });
  return kept ?? StepExecution.begin(run, steps[0]!, []);
}

async function followPlan(
  run: Run,
  output: OutputReader | undefined,
  options: PlanExecuteOptions,
): Promise<AgentResult> {
  const { planner = {}, replanner = {}, maxPlanSteps = 10, maxReplans = 15 } = options;
  const paused = run.record.strategy as PlanProgress | undefined;
  let execution = paused
    ? new StepExecution(run, paused.current, paused.done.length)
    : await planAndStart(run, planner);
  if (!execution) return { outcome: 'invalidPlan', answer: null };
  const progress = run.record.strategy as PlanProgress;

  for (;;) {
    const result = await execution.ended;
    if (result.outcome === 'paused' || result.outcome === 'stopWhen') return result;
    progress.done.push(execution.summary(result));
    const steps = await replan(run, progress, { settings: replanner, output, maxReplans });
    if (!Array.isArray(steps)) return steps;

    if (JSON.stringify(steps) !== JSON.stringify(progress.remaining))
      run.emit({ type: 'planRevised', steps });
    if (progress.done.length >= maxPlanSteps) return { outcome: 'maxPlanSteps', answer: null };
    progress.current = steps[0]!;
    progress.remaining = steps.slice(1);
    execution = StepExecution.begin(run, progress.current, progress.done);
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
  return buildAgent('plan', executing, (run, output) => followPlan(run, output, options));
}
