import type { Language } from '../options.js';
import { PLAN_WORDING } from './prompts.js';

export interface DoneStep {
  text: string;
  /** The answer, or why there is none. */
  result: string;
  failed: boolean;
}

/** Where a plan has got to, as plain JSON. */
export interface PlanProgress {
  done: DoneStep[];
  /** The step that is being carried out, and those after it. */
  current: string;
  remaining: string[];
  replans: number;
}

/** The task and the steps done so far, as the executor and the replanner are shown them. */
export function describeProgress(task: string, done: DoneStep[], language: Language = 'en'): string {
  const words = PLAN_WORDING[language];
  const steps = done.map(
    ({ text, result, failed }, index) =>
      `${index + 1}. ${text}\n${failed ? words.failed : words.result}: ${result}`,
  );
  return `${words.task}: ${task}${steps.length ? `\n\n${words.done}:\n${steps.join('\n')}` : ''}`;
}
