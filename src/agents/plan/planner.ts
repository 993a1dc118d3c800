import { askRole } from '../ask-role.js';
import type { Role } from '../options.js';
import type { Run } from '../run.js';
import { PlanFinder } from './plan-finder.js';
import { PLAN_WORDING } from './prompts.js';

/**
 * Streams a plan, retrying a malformed one, and calls `onFirstStep` as soon as there is a likely step to start on.
 * Gives the steps, or undefined if no attempt was a plan.
 */
export async function draftPlan(
  run: Run,
  settings: Role,
  onFirstStep: (text: string) => void,
): Promise<string[] | undefined> {
  const { language = 'en', maxRecoveries = 3 } = run.options;
  const { task, input } = run.record;
  const wording = PLAN_WORDING[language];
  const messages = [...input];
  let started: string | undefined;

  for (let attempt = 0; attempt <= maxRecoveries; attempt++) {
    const finder = new PlanFinder(run.redactor, (text, index) => {
      run.emit({ type: 'planStep', index, text });
      if (started === undefined) onFirstStep((started = text));
    });
    const question = { role: 'planner', settings, defaultPrompt: wording.planner, task, messages } as const;
    const reply = await askRole(run, question, (text) => finder.write(text));

    const { result } = finder;
    if (result.fault === undefined) return result.steps;
    const feedback = `${wording.retry(result.fault)}${started ? ` ${wording.alreadyStarted(started)}` : ''}`;
    run.countError('plan', feedback);
    messages.push(
      { role: 'assistant', content: (run.redactor?.json(reply) ?? reply) || '[]' },
      { role: 'user', content: feedback },
    );
  }
  return undefined;
}
