import { fromUIMessages, isToolPart, partsOf, type UIMessage, type UIPart } from './ui-messages.js';
import { invalid } from '../../common/errors.js';
import type { Decisions, PendingAction } from '../../protocol/run.js';
import { HELD_OUTPUT } from './encoder.js';
import { callPartId } from '../part-encoder.js';
import { toObservation } from '../../tools/results.js';
import { approval, checkInput, idIn, type Pause, type Post, recordsIn } from '../post.js';

function decisionOn(
  part: UIPart | undefined,
  { runsOnClient }: PendingAction,
): Decisions[string] | undefined {
  if (!runsOnClient) return approval(part?.approval?.approved, part?.approval?.reason);
  if (part?.state === 'output-error') return toObservation(part.errorText) || false;
  return part?.state === 'output-available' ? { result: part.output } : undefined;
}

/** `useChat` posts the whole chat. If it ends with the assistant's message, the decisions are on that one's parts. */
export function readAiSdkPost(body: Record<string, unknown>): Post {
  const chatId = idIn(body, 'id');
  const messages = recordsIn(body, 'messages') as unknown as UIMessage[];
  const last = messages.at(-1)!;
  if (last.role !== 'assistant') return { chatId, input: checkInput(fromUIMessages(messages)) };

  const calls = partsOf(last).filter(isToolPart);
  if (!calls.length) throw invalid("messages must end with the user's, or with decisions on calls");
  const partFor = ({ id }: PendingAction, { traceId }: Pause): UIPart | undefined =>
    calls.findLast(({ toolCallId }) => toolCallId === callPartId(traceId, id));
  return {
    chatId,
    decide: (call, pause) => decisionOn(partFor(call, pause), call),
    recap(pause) {
      const asked = pause.pending.map((call) => partFor(call, pause));
      const open = calls.filter((part) => part.output === HELD_OUTPUT || asked.includes(part));
      return [
        { type: 'start', messageId: pause.messageId },
        ...open.map(({ toolCallId, toolName, input }) => {
          return {
            type: 'tool-input-available',
            toolCallId,
            toolName,
            input,
            dynamic: true,
            providerExecuted: true,
          };
        }),
      ];
    },
  };
}
