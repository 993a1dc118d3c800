import { toError } from '../../common/errors.js';
import { redactKeys } from '../../common/redact.js';
import { attachmentsOf, withAttachments } from '../../protocol/messages.js';
import type { RunScope } from '../../protocol/tool.js';
import { askRole } from '../ask-role.js';
import { describeMessages } from '../loop/labels.js';
import { paragraphs, type Role } from '../options.js';
import type { Run } from '../run.js';
import { verdictOf } from '../verdict.js';
import { REFLEXION_WORDING } from './prompts.js';

/** Only `true` accepts the answer. A string, or an exception, rejects it and says why. */
export type Verify<Context = unknown> = (
  answer: string,
  about: RunScope & { task: string; context: Context },
) => boolean | string | Promise<boolean | string>;

async function judgeAnswer(run: Run, settings: Role | undefined, answer: string): Promise<boolean | string> {
  const { input, task } = run.record;
  const words = REFLEXION_WORDING[run.options.language ?? 'en'];
  const chat = describeMessages(input.slice(0, -1), run.options, true);
  const content = paragraphs(...chat, `${words.task}: ${task}`, `${words.answer}: ${answer}`);
  const messages = [withAttachments({ role: 'user', content }, attachmentsOf(input.at(-1)!))];
  const defaultPrompt = (): string => words.judge;
  const reply = await askRole(run, { role: 'judge', settings, defaultPrompt, task: content, messages });
  return verdictOf(reply, run.redact);
}

/** Why the answer is rejected, or null if it is accepted. `error` is what `verify` threw. */
export async function findFault(
  run: Run,
  { verify, judge }: { verify?: Verify; judge?: Role },
  answer: string,
): Promise<{ feedback: string | null; error?: Error }> {
  const { record, signal, context, options } = run;
  let verdict: boolean | string;
  let error: Error | undefined;
  if (!verify) verdict = await judgeAnswer(run, judge, answer);
  else {
    try {
      verdict = await verify(answer, { task: record.task, signal, context });
    } catch (thrown) {
      error = toError(thrown);
      verdict = redactKeys(error.message);
    }
  }
  signal.throwIfAborted();
  const feedback = verdict === true ? null : verdict || REFLEXION_WORDING[options.language ?? 'en'].rejected;
  return { feedback, error };
}

/** Streams the lesson that the model draws from the trial that has just failed. */
export async function reflect(
  run: Run,
  settings: Role | undefined,
  answer: string | null,
  feedback: string,
): Promise<string> {
  const { record, options } = run;
  const words = REFLEXION_WORDING[options.language ?? 'en'];
  const lines = describeMessages(record.messages.slice(record.loop.from), options);
  if (answer !== null) lines.push(`${words.answer}: ${answer}`);
  const task = `${words.task}: ${record.task}\n\n${words.attempt}:\n${lines.join('\n')}\n\n${words.failure}: ${feedback}`;
  const messages = [{ role: 'user', content: task }];
  const defaultPrompt = (): string => words.reflector;
  const replacer = run.redactor?.open();
  let lesson = '';
  const add = (text = ''): void => {
    lesson += text;
    if (text) run.emit({ type: 'reflectionDelta', text });
  };
  await askRole(run, { role: 'reflector', settings, defaultPrompt, task, messages }, (text) =>
    add(replacer?.push(text) ?? text),
  );
  add(replacer?.interrupt());
  run.signal.throwIfAborted();
  return lesson || feedback;
}
