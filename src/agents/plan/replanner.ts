import { createStepParser } from '../../core/parse-step.js';
import type { Message } from '../../protocol/model.js';
import type { StepEvent } from '../../protocol/step.js';
import type { AgentResult } from '../agent.js';
import { askRole, type RoleRequest } from '../ask-role.js';
import { inputWith } from '../loop/request.js';
import type { Role } from '../options.js';
import type { OutputReader } from '../output.js';
import { StepRedactor } from '../redaction/step-redactor.js';
import type { Run } from '../run.js';
import { PlanFinder } from './plan-finder.js';
import { describeProgress, type PlanProgress } from './progress.js';
import { PLAN_WORDING } from './prompts.js';

/** `askRole` has already taken the reasoning out. */
const ANSWER_ONLY = { labels: { thought: [], action: [], input: [], observation: [] }, reasoningTags: [] };

export interface Replanning {
  settings: Role;
  output: OutputReader | undefined;
  maxReplans: number;
}

/** Gives the steps that remain, or the run's ending. It asks again for as long as a reply has neither. */
export async function replan(
  run: Run,
  progress: PlanProgress,
  replanning: Replanning,
): Promise<string[] | AgentResult> {
  const { settings, output, maxReplans } = replanning;
  const { record, options } = run;
  const wording = PLAN_WORDING[options.language ?? 'en'];
  const done = describeProgress(record.task, progress.done, options.language);
  const task = `${done}\n\n${wording.remaining}: ${JSON.stringify(progress.remaining)}`;
  const messages: Message[] = inputWith(record, task);
  const question: RoleRequest = {
    role: 'replanner',
    settings,
    defaultPrompt: wording.replanner,
    task,
    messages,
    outputPrompt: output?.prompt,
  };

  while (progress.replans++ < maxReplans) {
    const plan = new PlanFinder(run.redactor);
    let hasAnswer = false;
    const emitAnswer = (event: StepEvent): void => {
      if (event.type === 'answerDelta' || (event.type === 'finalAnswer' && event.text)) run.emit(event);
    };
    const redactor = run.redactor && new StepRedactor(emitAnswer, run.redactor, output);
    const prose = createStepParser((event) => {
      hasAnswer ||= event.type === 'answerDelta';
      (redactor?.read ?? emitAnswer)(event);
    }, ANSWER_ONLY);
    // Whichever opens first owns the text: a label in a step is no answer, and an array in the answer no plan.
    const readProse = (text: string): boolean => {
      prose.push(text);
      return !hasAnswer;
    };
    const reply = await askRole(run, question, (text) => plan.write(text, readProse));

    const step = prose.end();
    const answer = (redactor?.stepOf(step) ?? step).final_answer;
    const { result } = plan;
    let feedback = `${result.fault} ${wording.noReplan}`;
    if (answer) {
      const reading = await output?.read(answer);
      if (!reading || 'output' in reading) return { outcome: 'answered', answer, ...reading };
      run.emit({ type: 'answerCancelled' });
      feedback = `${reading.feedback} ${wording.noReplan}`;
    } else if (result.fault === undefined) return result.steps;
    run.countError(answer ? 'format' : 'plan', feedback);
    const redacted = answer ? run.redactor?.text(reply, output) : run.redactor?.json(reply);
    messages.push(
      { role: 'assistant', content: (redacted ?? reply) || '[]' },
      { role: 'user', content: feedback },
    );
  }
  return { outcome: 'maxReplans', answer: null };
}
