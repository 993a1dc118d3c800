import { defer } from 'rxjs';
import { annotate } from '../common/errors.js';
import { answerText } from '../operators/answer-text.js';
import { parseReAct } from '../operators/parse-react.js';
import type { Message, Model } from '../protocol/model.js';
import type { ReasoningTags } from '../protocol/step.js';
import { type RequestSettings, sendWithHooks } from './apply-hooks.js';
import { describeTools } from './describe-tools.js';
import { inLabels } from './loop/labels.js';
import { withoutSigned } from './loop/signed.js';
import { paragraphs, resolvePrompt, type Role } from './options.js';
import { subscribeUntil, type Run } from './run.js';

/** A reply that is no step, as text: without its reasoning, and an error if it was cut short. */
export async function replyText(
  model: Model,
  messages: Message[],
  signal: AbortSignal,
  onText?: (text: string) => void,
  reasoningTags?: ReasoningTags,
): Promise<string> {
  let reply = '';
  const pieces = defer(() => model({ messages })).pipe(
    parseReAct({ labels: false, reasoningTags }),
    answerText(),
  );
  try {
    await subscribeUntil(pieces, signal, (text) => {
      reply += text;
      onText?.(text);
    });
  } catch (error) {
    // The parser has added the text so far, which is not redacted.
    throw annotate(error, 'step', undefined);
  }
  return reply;
}

export interface RoleRequest {
  role: Exclude<RequestSettings['role'], 'step'>;
  settings: Role | undefined;
  defaultPrompt: (tools: string) => string;
  /** The text of the message that is to be answered. */
  task: string;
  messages: Message[];
  /** Said after the prompt, whatever that is. */
  outputPrompt?: string;
}

/** Asks the planner, the replanner, the judge or the reflector. None of them calls tools. */
export async function askRole(
  run: Run,
  question: RoleRequest,
  onText?: (text: string) => void,
): Promise<string> {
  const { role, settings = {}, defaultPrompt, task, messages, outputPrompt } = question;
  const { options } = run;
  const model = settings.model ?? options.model;
  let reply = '';
  const send = async (hooked: RequestSettings): Promise<void> => {
    const tools = describeTools(run.offered(hooked.tools), options.language);
    // A judge that was told to speak French would not say YES.
    const speaksForAgent = role === 'planner' || role === 'replanner';
    const prompt = resolvePrompt(settings.prompt, defaultPrompt(tools), tools);
    const system = {
      role: 'system',
      content: paragraphs(speaksForAgent && hooked.instructions, prompt, outputPrompt),
    };
    const conversation = inLabels(hooked.messages.map(withoutSigned), options, () => true);
    await replyText(
      run.track(settings.model ?? hooked.model),
      [system, ...conversation],
      run.signal,
      (text) => {
        reply += text;
        onText?.(text);
      },
      options.reasoningTags,
    );
  };
  const draft = { role, model, task, messages, instructions: options.instructions, tools: run.tools() };
  await sendWithHooks(run, draft, send, () => reply !== '');
  return reply;
}
