import { userMessage } from '../ai-sdk/ui-messages.js';
import { invalid } from '../../common/errors.js';
import { isRecord } from '../../json/values.js';
import { isDecisionOn } from '../../protocol/decisions.js';
import type { Message } from '../../protocol/model.js';
import { checkInput, idIn, type Post, recordsIn } from '../post.js';

function readMessage({ role, content, images = [] }: Record<string, unknown>): Message[] {
  if (typeof content !== 'string' || !Array.isArray(images))
    throw invalid('Each message needs text as its content');
  if (role === 'assistant') return content ? [{ role, content }] : [];
  if (role !== 'user') return [];
  return [
    userMessage([
      { type: 'text', text: content },
      ...images.map((url) => ({ type: 'image', url: String(url) }) as const),
    ]),
  ];
}

/** `{ chatId, messages }`, or `{ chatId, traceId, decisions }`. Ids repeat between runs, so decisions name theirs. */
export function readStepstreamPost(body: Record<string, unknown>): Post {
  const chatId = idIn(body, 'chatId');
  const { decisions } = body;
  if (decisions === undefined)
    return { chatId, input: checkInput(recordsIn(body, 'messages').flatMap(readMessage)) };

  if (!isRecord(decisions)) throw invalid('decisions must be an object');
  const traceId = idIn(body, 'traceId');
  const decide: Post['decide'] = (call, pause) => {
    const decision = pause.traceId === traceId ? decisions[call.id] : undefined;
    return isDecisionOn(call, decision) ? decision : undefined;
  };
  return { chatId, decide };
}
