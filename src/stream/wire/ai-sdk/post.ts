import { invalid } from '../../../common/errors.js';
import { isRecord } from '../../../core/json/values.js';
import type { Decisions, PendingAction } from '../../../protocol/run.js';
import { toObservation } from '../../../tools/results.js';
import { callPartId } from '../part-encoder.js';
import { approval, idIn, isId, messageIn, type Post, postIdIn, recordsIn } from '../post.js';
import { contentOf, isToolPart, partsOf, type UIMessage, type UIPart } from './ui-messages.js';

function decisionOn(
  part: UIPart | undefined,
  { runsOnClient }: PendingAction,
): Decisions[string] | undefined {
  if (!runsOnClient) return approval(part?.approval?.approved, part?.approval?.reason);
  if (part?.state === 'output-error') return { error: toObservation(part.errorText) };
  return part?.state === 'output-available' ? { result: part.output } : undefined;
}

/** `useChat` posts `messages`, or only the last as `message`. If that is the assistant's, its parts hold the decisions. */
export function readAiSdkPost(body: Record<string, unknown>): Post {
  const chatId = idIn(body, 'id');
  const isAlone = body['messages'] === undefined && isRecord(body['message']);
  const messages = (isAlone ? [body['message']] : recordsIn(body, 'messages')) as (UIMessage & {
    id?: unknown;
  })[];
  const posted = messages.map((message) => {
    return { id: message.id, role: message.role, read: () => contentOf(partsOf(message)) };
  });
  const last = messages.at(-1)!;
  if (last.role !== 'assistant') {
    const { trigger, messageId } = body;
    const regenerate = trigger === 'regenerate-message';
    const isEdit = !regenerate && isId(messageId) && messageId === last.id;
    // A reply is replaced only once, so its id is as good as one for the POST.
    const replyId = regenerate && isId(messageId) && messageId !== last.id ? messageId : undefined;
    return { chatId, ...messageIn(posted), regenerate, isEdit, postId: postIdIn(body) ?? replyId };
  }

  const parts = partsOf(last).filter(isToolPart);
  const calls = new Map(parts.map((part) => [part.toolCallId, part]));
  if (!calls.size) throw invalid("messages must end with the user's, or with decisions on calls");
  return {
    chatId,
    earlier: posted.slice(0, -1),
    decide: (call, { traceId }) => decisionOn(calls.get(callPartId(traceId, call.id)), call),
  };
}
