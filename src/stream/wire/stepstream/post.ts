import { invalid } from '../../../common/errors.js';
import { isRecord } from '../../../core/json/values.js';
import { isDecisionOn } from '../../../protocol/decisions.js';
import type { ResultPart } from '../../../tools/results.js';
import { attachment, idIn, messageIn, type Post, postIdIn, recordsIn } from '../post.js';

function contentOf({ content, images = [], files = [] }: Record<string, unknown>): ResultPart[] {
  if (typeof content !== 'string') throw invalid('Each message needs text as its content');
  if (!Array.isArray(images) || !Array.isArray(files) || !files.every(isRecord))
    throw invalid('images must be a list of URLs, and files a list of { url, mediaType, name }');
  return [
    { type: 'text', text: content },
    ...images.map((url) => ({ type: 'image', url: String(url) }) as const),
    ...files.map(({ url, mediaType, name }) => attachment(url, mediaType, name)),
  ];
}

/** `{ chatId, messages, regenerate?, postId? }`, or `{ chatId, traceId, decisions }`. Ids repeat between runs, so decisions name theirs. */
export function readStepstreamPost(body: Record<string, unknown>): Post {
  const chatId = idIn(body, 'chatId');
  const { decisions, regenerate = false } = body;
  if (typeof regenerate !== 'boolean') throw invalid('regenerate must be true or false');
  if (decisions === undefined) {
    const posted = recordsIn(body, 'messages').map((message) => {
      return { id: message['id'], role: message['role'], read: () => contentOf(message) };
    });
    return { chatId, ...messageIn(posted), regenerate, postId: postIdIn(body) };
  }

  if (!isRecord(decisions)) throw invalid('decisions must be an object');
  const traceId = idIn(body, 'traceId');
  const decide: Post['decide'] = (call, pause) => {
    const decision = pause.traceId === traceId ? decisions[call.id] : undefined;
    return isDecisionOn(call, decision) ? decision : undefined;
  };
  return { chatId, decide, earlier: [] };
}
