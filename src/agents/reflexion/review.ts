import { toError } from '../../common/errors.js';
import { redactKeys } from '../../common/redact.js';
import type { Message } from '../../protocol/model.js';
import { describeTools } from '../describe-tools.js';
import { describeMessages } from '../loop/transcript.js';
import { resolvePrompt } from '../options.js';
import { replyText } from '../reply-text.js';
import type { Run } from '../run.js';
import { askVerdict } from '../verdict.js';
import type { ReflexionOptions } from './options.js';
import { REFLEXION_WORDING } from './prompts.js';

/** Why the answer is rejected, or null if it is accepted. */
export async function findFault(
  run: Run,
  options: ReflexionOptions,
  task: string,
  answer: string,
): Promise<string | null> {
  const { verify, judge, language = 'en' } = options;
  const words = REFLEXION_WORDING[language];
  let verdict: boolean | string;
  if (verify) {
    try {
      verdict = await verify(answer, { task, signal: run.signal, context: run.context });
    } catch (error) {
      verdict = redactKeys(toError(error).message);
    }
  } else {
    const system = resolvePrompt(judge?.prompt, words.judge, describeTools(run.offeredTools, language));
    const chat = run.history.map(({ role, content }) => `${role}: ${content}\n\n`).join('');
    const question = `${chat}${words.task}: ${task}\n\n${words.answer}: ${answer}`;
    verdict = await askVerdict(
      (request) => run.request(judge?.model ?? options.model, request),
      system,
      question,
      run.signal,
    );
  }
  return verdict === true ? null : verdict || words.rejected;
}

export interface FailedTrial {
  task: string;
  /** The trial's messages, up to its answer. */
  attempt: Message[];
  answer: string | null;
  feedback: string;
}

/** Streams the lesson that the model draws from a failed trial. */
export async function reflect(run: Run, options: ReflexionOptions, trial: FailedTrial): Promise<string> {
  const { reflector, language = 'en' } = options;
  const words = REFLEXION_WORDING[language];
  // As text even if the calls were native: this request offers no tools.
  const lines = describeMessages(trial.attempt, options).concat(
    trial.answer === null ? [] : `${words.answer}: ${trial.answer}`,
  );
  const messages = [
    {
      role: 'system',
      content: resolvePrompt(reflector?.prompt, words.reflector, describeTools(run.offeredTools, language)),
    },
    {
      role: 'user',
      content: `${words.task}: ${trial.task}\n\n${words.attempt}:\n${lines.join('\n')}\n\n${words.failure}: ${trial.feedback}`,
    },
  ];

  let lesson = '';
  await run.follow(run.request(reflector?.model ?? options.model, { messages }).pipe(replyText()), (text) => {
    lesson += text;
    run.emit({ type: 'reflectionDelta', text });
  });
  return lesson || trial.feedback;
}
