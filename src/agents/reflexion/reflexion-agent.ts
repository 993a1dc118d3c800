import { checkCounts } from '../../common/checks.js';
import { toError } from '../../common/errors.js';
import { type Agent, agentOf } from '../agent.js';
import { Loop } from '../loop/loop.js';
import { newLoopState } from '../loop/state.js';
import type { Ending, Run } from '../run.js';
import { chooseLessons } from './memory.js';
import type { ReflexionOptions } from './options.js';
import { REFLEXION_WORDING } from './prompts.js';
import { findFault, reflect } from './review.js';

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

async function reflexionLoop(run: Run, task: string, options: ReflexionOptions): Promise<Ending> {
  const { memory, maxTrials = 3, maxLessons = 3, language = 'en' } = options;
  const words = REFLEXION_WORDING[language];
  const records = [
    ...((await useMemory(run, () => memory?.latest(Math.max(RECALLED_RECORDS, maxLessons)))) ?? []),
  ];

  for (let trial = 1; trial <= maxTrials; trial++) {
    run.emit({ type: 'trialStart', trial });
    const lessons = chooseLessons(records, task, maxLessons).map(({ reflection }) => `\n- ${reflection}`);
    const request = lessons.length ? `${task}\n\n${words.lessons}:${lessons.join('')}` : task;
    const loop = new Loop(run, newLoopState(run, request));
    const { outcome, answer } = await loop.play();

    const feedback =
      answer === null ? words.unanswered(outcome) : await findFault(run, options, task, answer);
    run.emit({ type: 'trialEnd', trial, accepted: feedback === null, answer, feedback });
    if (feedback === null || outcome === 'stopWhen') return { outcome, answer };
    // With no memory, nobody would read the last trial's lesson.
    if (trial === maxTrials && !memory) break;

    const attempt = loop.state.messages.slice(0, answer === null ? undefined : -1);
    const reflection = await reflect(run, options, { task, attempt, answer, feedback });
    const record = { task, reflection, timestamp: Math.floor(Date.now() / 1000) };
    records.push(record);
    await useMemory(run, () => memory?.add(record));
    run.emit({ type: 'reflection', trial, text: reflection });
  }
  return { outcome: 'maxTrials', answer: null };
}

/** Tries, verifies the answer, and on failure writes down a lesson for the next trial. */
export function createReflexionAgent(options: ReflexionOptions): Agent {
  checkCounts({ maxTrials: options.maxTrials }, 1);
  checkCounts({ maxLessons: options.maxLessons }, 0);
  return agentOf('reflexion', options, (run, task) => reflexionLoop(run, task, options));
}
