import { invalid } from '../../../common/errors.js';
import { isRecord } from '../../../core/json/values.js';
import type { Decisions, PendingAction } from '../../../protocol/run.js';
import { toObservation } from '../../../tools/results.js';
import { callPartId } from '../part-encoder.js';
import { approval, ENDS_WITH_REPLY, idIn, isId, messageIn, type Post, postIdIn, recordsIn } from '../post.js';
import { contentOf, isToolPart, partsOf, type UIMessage, type UIPart } from './ui-messages.js';

function decisionOn(
  part: UIPart | undefined,
  { runsOnClient }: PendingAction,
): Decisions[string] | undefined {
  if (!runsOnClient) return approval(part?.approval?.approved, part?.approval?.reason);
  if (part?.state === 'output-error') return { error: toObservation(part.errorText) };
  return part?.state === 'output-available' ? { result: part.output } : undefined;
}

function callsIn(reply: UIMessage | undefined): Map<unknown, UIPart> {
  return new Map((reply ? partsOf(reply) : []).filter(isToolPart).map((part) => [part.toolCallId, part]));
}

/** `useChat` posts `messages`, or only the last as `message`. The parts of the assistant's last hold the decisions. */
export function readAiSdkPost(body: Record<string, unknown>): Post {
  const chatId = idIn(body, 'id');
  const isAlone = body['messages'] === undefined && isRecord(body['message']);
  const messages = (isAlone ? [body['message']] : recordsIn(body, 'messages')) as (UIMessage & {
    id?: unknown;
    metadata?: unknown;
  })[];
  const posted = messages.map((message) => {
    const { id, role, metadata } = message;
    return { id, role, metadata, read: () => contentOf(partsOf(message)) };
  });
  const last = messages.at(-1)!;
  let calls: Map<unknown, UIPart> | undefined;
  const lastCalls = (): Map<unknown, UIPart> =>
    (calls ??= callsIn(messages.findLast(({ role }) => role === 'assistant')));
  const reasonFor: Post['reasonFor'] = (id) => lastCalls().get(id)?.approval?.reason;
  const decide: Post['decide'] = (call, { traceId }) => {
    const decision = decisionOn(lastCalls().get(callPartId(traceId, call.id)), call);
    // With a new message, an approval is one that was never sent, and the page could not be shown its tool's result.
    return decision === true && last.role !== 'assistant' ? undefined : decision;
  };
  if (last.role !== 'assistant') {
    const { trigger, messageId } = body;
    const regenerate = trigger === 'regenerate-message';
    const isEdit = !regenerate && isId(messageId) && messageId === last.id;
    // A reply is replaced only once, so its id is as good as one for the POST.
    const replyId = regenerate && isId(messageId) && messageId !== last.id ? messageId : undefined;
    return {
      chatId,
      ...messageIn(posted),
      regenerate,
      isEdit,
      postId: postIdIn(body) ?? replyId,
      decide,
      reasonFor,
    };
  }

  if (!lastCalls().size) throw invalid(ENDS_WITH_REPLY);
  return { chatId, earlier: posted.slice(0, -1), decide, reasonFor };
}
