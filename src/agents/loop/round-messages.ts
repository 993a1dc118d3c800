import { withAttachments } from '../../protocol/messages.js';
import type { Message } from '../../protocol/model.js';
import { type Call, hasStarted, isResultUnknown, type CallFeedback } from '../../tools/call.js';
import { type AgentOptions, paragraphs } from '../options.js';
import type { Round } from '../record.js';
import { describeEffects } from '../side-effects/describe.js';
import { wordingOf } from './prompts.js';

/** What the model is told of a call, if the run ends now. */
export function feedbackOf(call: Call, options: AgentOptions): CallFeedback {
  const { unknownResult, mayHaveHappened, notRun } = wordingOf(options);
  if (call.told && !call.told.error) return call.told;
  if (!call.told && !hasStarted(call)) return { text: notRun, error: 'rejected' };
  const stopped = isResultUnknown(call) ? `${unknownResult} ${mayHaveHappened}` : unknownResult;
  const { text = stopped, error = 'toolFailed' } = call.told ?? {};
  return { text: paragraphs(text, describeEffects(Object.values(call.childEffects ?? {}), options)), error };
}

/** The result of the round's call at `index`. `starting` is about to begin, and is written as if it had. */
export function resultMessage(
  { reply, calls, note }: Round,
  index: number,
  options: AgentOptions,
  starting?: Call,
): Message {
  const call = calls[index] === starting ? { ...starting!, startedAt: Date.now() } : calls[index]!;
  const { text, error, attachments = [] } = feedbackOf(call, options);
  const hasKey = call.sideEffects && call.key !== undefined && (hasStarted(call) || error === 'held');
  // In labels all results share one message, and many models refuse two of the user's in a row.
  const content = note && reply.inLabels && index === calls.length - 1 ? `${text}\n${note}` : text;
  const result = {
    role: 'tool',
    content,
    toolCall: reply.toolCalls![index],
    ...(error && { isError: true }),
    ...(isResultUnknown(call) && { resultUnknown: true as const }),
    ...(hasKey && { callKey: call.key }),
    ...(error === 'held' && { wasHeld: true as const }),
    ...(call.childEffects && { childEffects: Object.values(call.childEffects) }),
  };
  return withAttachments(result, attachments);
}

/** A round as the record holds it: the reply, then one result for each call. */
export function roundMessages(round: Round, options: AgentOptions, starting?: Call): Message[] {
  const { reply, calls, note } = round;
  const results = calls.map((_call, index) => resultMessage(round, index, options, starting));
  // Some providers refuse an empty message.
  const said = calls.length || reply.content ? reply : { ...reply, content: wordingOf(options).empty };
  const feedback: Message[] =
    note && !reply.inLabels ? [{ role: 'user', content: note, isFeedback: true }] : [];
  return [said, ...results, ...feedback];
}
