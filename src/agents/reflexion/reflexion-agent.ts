import { checkCounts } from '../../common/checks.js';
import { toError } from '../../common/errors.js';
import { type Agent, buildAgent, type AgentResult } from '../agent.js';
import { Loop } from '../loop/loop.js';
import { type AgentOptions, checkAgentOptions, checkRoles, paragraphs, type Role } from '../options.js';
import type { OutputReader } from '../output.js';
import { newLoop } from '../record.js';
import type { Run } from '../run.js';
import { describeEffects } from '../side-effects/describe.js';
import { chooseLessons, type Memory, type Reflection } from './memory.js';
import { REFLEXION_WORDING } from './prompts.js';
import { findFault, reflect, type Verify } from './review.js';

/** `maxSteps` and the other limits of a ReAct loop apply to each trial. */
export interface ReflexionOptions<Context = unknown, Output = unknown> extends AgentOptions<Context, Output> {
  /** Without it, a model judges each answer. */
  verify?: Verify<Context>;
  judge?: Role;
  reflector?: Role;
  /** Without it, lessons last for one run. */
  memory?: Memory;
  /** Default 3. */
  maxTrials?: number;
  /** Lessons in a trial's prompt. Default 3. */
  maxLessons?: number;
}

/** Where the trials have got to, as plain JSON. */
interface Trials {
  trial: number;
  lessons: Reflection[];
}

const OPTIONS = ['verify', 'judge', 'reflector', 'memory', 'maxTrials', 'maxLessons'];
/** How far back to look for lessons from the same task. */
const RECALLED_RECORDS = 200;

/** A memory that fails costs the run its lessons, not its answer. */
async function useMemory<T>(run: Run, use: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await use();
  } catch (error) {
    run.emit({ type: 'warning', message: `The memory failed: ${toError(error).message}` });
    return undefined;
  }
}

function beginTrial(run: Run, trial: number, records: Reflection[], maxLessons: number): void {
  const { record, options } = run;
  const lessons = chooseLessons(records, record.task, maxLessons);
  const list = lessons.map(({ reflection }) => `\n- ${reflection}`).join('');
  const advice = paragraphs(
    list && `${REFLEXION_WORDING[options.language ?? 'en'].lessons}:${list}`,
    describeEffects(run.sideEffects.list(), options),
  );
  run.sideEffects.holdAll();
  record.strategy = { trial, lessons } satisfies Trials;
  record.loop = newLoop(record.messages.length, advice ? paragraphs(record.task, advice) : undefined);
  run.emit({ type: 'trialStart', trial });
}

async function runTrials(
  run: Run,
  output: OutputReader | undefined,
  options: ReflexionOptions,
): Promise<AgentResult> {
  const { memory, maxTrials = 3, maxLessons = 3, language = 'en' } = options;
  const { task, scope } = run.record;
  if (!run.record.strategy) {
    // A memory of the user's own may not know of scopes.
    const recall = async (): Promise<Reflection[] | undefined> =>
      (await memory?.latest(Math.max(RECALLED_RECORDS, maxLessons), scope))?.filter(
        (record) => (record.scope ?? undefined) === scope,
      );
    beginTrial(run, 1, (await useMemory(run, recall)) ?? [], maxLessons);
  }

  for (;;) {
    const { trial, lessons } = run.record.strategy as Trials;
    const result = await new Loop(run, { output }).execute();
    const { outcome, answer } = result;
    if (outcome === 'paused') return result;
    const { feedback, error } =
      answer === null
        ? { feedback: REFLEXION_WORDING[language].unanswered(outcome) }
        : await findFault(run, options, answer);
    if (answer !== null && feedback !== null) run.emit({ type: 'answerCancelled' });
    run.emit({
      type: 'trialEnd',
      trial,
      accepted: feedback === null,
      answer,
      feedback,
      ...(error && { error }),
    });
    if (feedback === null || outcome === 'stopWhen') return result;
    // With no memory, nobody would read the last trial's lesson.
    if (trial === maxTrials && !memory) break;

    const reflection = await reflect(run, options.reflector, answer, feedback);
    const lesson = {
      task,
      reflection,
      timestamp: Math.floor(Date.now() / 1000),
      ...(scope !== undefined && { scope }),
    };
    await useMemory(run, () => memory?.add(lesson));
    run.emit({ type: 'reflection', trial, text: reflection });
    if (trial >= maxTrials) break;
    beginTrial(run, trial + 1, [...lessons, lesson], maxLessons);
  }
  return { outcome: 'maxTrials', answer: null };
}

/** Tries, verifies the answer, and on failure writes down a lesson for the next trial. */
export function createReflexionAgent<Context = unknown, Output = string>(
  given: ReflexionOptions<Context, Output>,
): Agent<Context, Output> {
  const options = given as ReflexionOptions;
  checkAgentOptions(options, 'createReflexionAgent', OPTIONS);
  checkRoles({ judge: options.judge, reflector: options.reflector });
  checkCounts({ maxTrials: options.maxTrials }, 1);
  checkCounts({ maxLessons: options.maxLessons }, 0);
  return buildAgent('reflexion', options, (run, output) => runTrials(run, output, options));
}
