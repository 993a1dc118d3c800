import { checkCounts } from '../../common/checks.js';
import type { Message, Model } from '../../protocol/model.js';
import type { Outcome } from '../../protocol/run.js';
import { type Agent, agentOf } from '../agent.js';
import type { Role } from '../options.js';
import type { Ending, Run } from '../run.js';
import { Execution } from './executor.js';
import type { PlanExecuteOptions } from './options.js';
import { draftPlan } from './planner.js';
import { describeProgress, type DoneStep } from './progress.js';
import { replan } from './replanner.js';

/** Drafts the plan, and starts on its first step meanwhile. That step's side effects wait until the plan is whole. */
async function begin(
  run: Run,
  planner: Role & { model: Model },
  task: string,
): Promise<[Execution, string[]] | undefined> {
  let permit!: () => void;
  const permitted = new Promise<void>((resolve) => (permit = resolve));
  const early: Execution[] = [];
  const steps = await draftPlan(run, planner, task, (text) =>
    early.push(new Execution(run, task, text, [], permitted)),
  );

  const kept = early.find(({ text }) => text === steps?.[0]);
  if (!kept) early[0]?.abandon();
  if (!steps) return undefined;
  run.emit({ type: 'plan', steps });
  if (kept) permit();
  return [kept ?? new Execution(run, task, steps[0]!, []), steps.slice(1)];
}

async function planLoop(run: Run, task: string, options: PlanExecuteOptions): Promise<Ending> {
  const { model, maxPlanSteps = 10, maxReplans = 15 } = options;
  const planner = { ...options.planner, model: options.planner?.model ?? model };
  const replanner = { ...options.replanner, model: options.replanner?.model ?? model };
  const stop = (outcome: Outcome): Ending => ({ outcome, answer: null });
  const done: DoneStep[] = [];

  const begun = await begin(run, planner, task);
  if (!begun) return stop('invalidPlan');
  let [current, remaining] = begun;

  let retry: Message[] = [];
  for (let replans = 0; ; replans++) {
    const step = await current.ended;
    if (done.at(-1) !== step) done.push(step);
    if (step.outcome === 'stopWhen') return stop('stopWhen');
    if (replans >= maxReplans) return stop('maxReplans');
    const next = await replan(
      run,
      replanner,
      describeProgress(task, done, options.language),
      remaining,
      retry,
    );
    if ('answer' in next) return { outcome: 'answered', answer: next.answer };
    retry = 'retry' in next ? next.retry : [];
    if ('retry' in next) continue;

    if (JSON.stringify(next.steps) !== JSON.stringify(remaining))
      run.emit({ type: 'planRevised', steps: next.steps });
    if (done.length >= maxPlanSteps) return stop('maxPlanSteps');
    remaining = next.steps.slice(1);
    current = new Execution(run, task, next.steps[0]!, done);
  }
}

/** Plans, starts on the first step while the plan is still being written, and replans after each step. */
export function createPlanExecuteAgent(options: PlanExecuteOptions): Agent {
  const { executor, maxPlanSteps, maxReplans } = options;
  checkCounts({ maxPlanSteps, maxReplans }, 1);
  const executing = {
    ...options,
    model: executor?.model ?? options.model,
    prompt: executor?.prompt ?? options.prompt,
  };
  return agentOf('plan', executing, (run, task) => planLoop(run, task, options));
}
