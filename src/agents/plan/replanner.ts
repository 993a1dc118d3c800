import { createStepParser } from '../../core/parse-step.js';
import type { Message, Model } from '../../protocol/model.js';
import { describeTools } from '../describe-tools.js';
import { resolvePrompt, type Role } from '../options.js';
import { replyText } from '../reply-text.js';
import type { Run } from '../run.js';
import { PlanFinder } from './plan-finder.js';
import { PLAN_WORDING } from './prompts.js';

const ANSWER_ONLY = { labels: { thought: [], action: [], input: [], observation: [] } };

export type Replan = { answer: string } | { steps: string[] } | { retry: Message[] };

/** Asks once for the response or the remaining steps. `retry` holds the turns of earlier attempts that gave neither. */
export async function replan(
  run: Run,
  role: Role & { model: Model },
  progress: string,
  remaining: string[],
  retry: Message[],
): Promise<Replan> {
  const { language = 'en' } = run.options;
  const wording = PLAN_WORDING[language];
  const tools = describeTools(run.offeredTools, language);
  const messages = [
    { role: 'system', content: resolvePrompt(role.prompt, wording.replanner(tools), tools) },
    ...run.history,
    { role: 'user', content: `${progress}\n\n${wording.remaining}: ${JSON.stringify(remaining)}` },
    ...retry,
  ];

  let reply = '';
  const plan = new PlanFinder();
  let hasAnswer = false;
  const prose = createStepParser((event) => {
    hasAnswer ||= event.type === 'answerDelta';
    if (event.type === 'answerDelta' || (event.type === 'finalAnswer' && event.text)) run.emit(event);
  }, ANSWER_ONLY);
  // Whichever opens first owns the text: a label in a step is no answer, and an array in the answer no plan.
  const readProse = (text: string): boolean => {
    prose.push(text);
    return !hasAnswer;
  };
  await run.follow(run.request(role.model, { messages }).pipe(replyText()), (text) => {
    reply += text;
    plan.write(text, readProse);
  });

  const answer = prose.end().final_answer;
  if (answer) return { answer };
  const { result } = plan;
  if (result.fault === undefined) return result;
  const feedback = `${result.fault} ${wording.noReplan}`;
  run.countError('plan', feedback);
  return {
    retry: [...retry, { role: 'assistant', content: reply || '[]' }, { role: 'user', content: feedback }],
  };
}
