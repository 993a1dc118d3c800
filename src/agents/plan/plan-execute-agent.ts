import { checkCounts } from '../../common/checks.js';
import type { Message } from '../../protocol/model.js';
import type { Outcome } from '../../protocol/run.js';
import { type Agent, createAgent } from '../agent.js';
import { reactLoop } from '../react/react-agent.js';
import type { Ending, Run } from '../run.js';
import type { PlanExecuteOptions } from './options.js';
import { draftPlan } from './planner.js';
import { describeProgress, type DoneStep } from './progress.js';
import { PLAN_WORDING } from './prompts.js';
import { replan } from './replanner.js';

/** Carries out one step of the plan in a ReAct loop, and adds it to `done`. */
async function execute(run: Run, task: string, text: string, done: DoneStep[]): Promise<Outcome> {
  const { language = 'en' } = run.options;
  const index = done.length;
  run.emit({ type: 'planStepStart', index, text });
  const request = `${describeProgress(task, done, language)}\n\n${PLAN_WORDING[language].execute}: ${text}`;
  const { outcome, answer, rounds } = await reactLoop(run, request, (event) => {
    // Answer events are kept for the response to the user.
    if (event.type === 'answerDelta') run.emit({ type: 'planStepDelta', text: event.text });
    else if (event.type !== 'finalAnswer') run.emit(event);
  });
  done.push({ text, result: answer ?? `${outcome}. ${rounds.at(-1)?.feedback}`, failed: answer === null });
  run.emit({ type: 'planStepEnd', index, text, outcome, result: answer });
  return outcome;
}

async function planLoop(run: Run, task: string, options: PlanExecuteOptions): Promise<Ending> {
  const { model, maxPlanSteps = 10, maxReplans = 15 } = options;
  const planner = { ...options.planner, model: options.planner?.model ?? model };
  const replanner = { ...options.replanner, model: options.replanner?.model ?? model };
  const stop = (outcome: Outcome): Ending => ({ outcome, answer: null });
  const done: DoneStep[] = [];

  let current: Promise<Outcome> | undefined;
  let remaining = await draftPlan(run, planner, task, (text) => {
    current = execute(run, task, text, done);
    // Nothing awaits it while the planner writes.
    current.catch((error: unknown) => run.fail(error));
  });
  if (!remaining) return stop('invalidPlan');

  let retry: Message[] = [];
  for (let replans = 0; ; replans++) {
    if ((await current) === 'stopWhen') return stop('stopWhen');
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
    current = execute(run, task, next.steps[0]!, done);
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
  return createAgent('plan', executing, (run, task) => planLoop(run, task, options));
}
