import type { Message, Model } from '../../protocol/model.js';
import { describeTools } from '../describe-tools.js';
import { resolvePrompt, type Role } from '../options.js';
import { replyText } from '../reply-text.js';
import type { Run } from '../run.js';
import { PlanFinder } from './plan-finder.js';
import { PLAN_WORDING } from './prompts.js';

/**
 * Streams a plan, retrying a malformed one, and calls `onFirstStep` as soon as there is a likely step to start on.
 * Gives the steps, or undefined if no attempt was a plan.
 */
export async function draftPlan(
  run: Run,
  role: Role & { model: Model },
  task: string,
  onFirstStep: (text: string) => void,
): Promise<string[] | undefined> {
  const { language = 'en', maxRecoveries = 3 } = run.options;
  const wording = PLAN_WORDING[language];
  const tools = describeTools(run.offeredTools, language);
  let messages: Message[] = [
    { role: 'system', content: resolvePrompt(role.prompt, wording.planner(tools), tools) },
    ...run.history,
    { role: 'user', content: task },
  ];
  let started: string | undefined;

  for (let attempt = 0; attempt <= maxRecoveries; attempt++) {
    let reply = '';
    const finder = new PlanFinder((text, index) => {
      run.emit({ type: 'planStep', index, text });
      if (started === undefined) onFirstStep((started = text));
    });
    await run.follow(run.request(role.model, { messages }).pipe(replyText()), (text) => {
      reply += text;
      finder.write(text);
    });

    const { result } = finder;
    if (result.fault === undefined) return result.steps;
    const feedback = `${wording.retry(result.fault)}${started ? ` ${wording.alreadyStarted(started)}` : ''}`;
    run.countError('plan', feedback);
    messages = [
      ...messages,
      { role: 'assistant', content: reply || '[]' },
      { role: 'user', content: feedback },
    ];
  }
  return undefined;
}
