import { NO_RESULT, shortId, stepMessages, userMessage } from '../ai-sdk/ui-messages.js';
import { invalid } from '../../common/errors.js';
import { isRecord } from '../../json/values.js';
import type { Message } from '../../protocol/model.js';
import { callPartId } from '../part-encoder.js';
import { type ResultPart, toObservation } from '../../tools/results.js';
import { approval, checkInput, idIn, type Post, recordsIn } from '../post.js';

type Posted = Record<string, unknown>;

interface ContentPart {
  type?: string;
  text?: unknown;
  source?: { type?: string; value?: string; mimeType?: string };
}

interface PostedCall {
  id: unknown;
  function: { name: unknown; arguments: unknown };
}

function readContent(content: unknown): ResultPart[] {
  const parts = (Array.isArray(content) ? content : [{ type: 'text', text: content }]) as ContentPart[];
  return parts.map(({ type, text, source }): ResultPart => {
    if (type === 'text' && typeof text === 'string') return { type, text };
    if (type !== 'image' || !source) throw invalid("A user's message may hold only text and images");
    const url =
      source.type === 'data' ? `data:${source.mimeType};base64,${source.value}` : String(source.value);
    return { type, url, mediaType: source.mimeType };
  });
}

/** A message of the assistant's, and then a result for each of its calls, finished or not. */
function readAssistant({ content, toolCalls = [] }: Posted, results: Map<unknown, Posted>): Message[] {
  const answers = (toolCalls as PostedCall[]).map(({ id, function: { name, arguments: json } }): Message => {
    const toolCall = { id: shortId(String(id)), name: String(name), arguments: String(json) };
    const result = results.get(id);
    return result
      ? { role: 'tool', content: toObservation(result['content']), toolCall }
      : { role: 'tool', content: NO_RESULT, isError: true, toolCall };
  });
  return stepMessages(typeof content === 'string' ? content : '', answers);
}

/** AG-UI posts the whole thread, with decisions in `resume` and the results of the client's tools as messages. */
export function readAgUiPost(body: Posted): Post {
  const chatId = idIn(body, 'threadId');
  const ids = { threadId: chatId, runId: idIn(body, 'runId') };
  const hasDecisions = Array.isArray(body['resume']) && body['resume'].length > 0;
  const messages =
    hasDecisions && !(body['messages'] as unknown[] | undefined)?.length ? [] : recordsIn(body, 'messages');
  const results = new Map(
    messages.filter(({ role }) => role === 'tool').map((result) => [result['toolCallId'], result]),
  );

  if (!hasDecisions && messages.at(-1)!['role'] !== 'tool') {
    const input = messages.flatMap((message) => {
      if (message['role'] === 'user') return userMessage(readContent(message['content']));
      return message['role'] === 'assistant' ? readAssistant(message, results) : [];
    });
    return { chatId, ids, input: checkInput(input) };
  }

  const entries = hasDecisions ? recordsIn(body, 'resume') : [];
  const decide: Post['decide'] = ({ id, runsOnClient }, { traceId, pending }) => {
    const isKnown = ({ interruptId }: Posted): boolean =>
      pending.some((call) => callPartId(traceId, call.id) === interruptId);
    if (!entries.every(isKnown)) return undefined;
    const result = results.get(callPartId(traceId, id));
    if (runsOnClient)
      return result && (result['error'] ? toObservation(result['error']) : { result: result['content'] });
    const { status, payload } =
      entries.find(({ interruptId }) => interruptId === callPartId(traceId, id)) ?? {};
    if (status === 'cancelled') return false;
    return status === 'resolved' && isRecord(payload)
      ? approval(payload['approved'], payload['reason'])
      : undefined;
  };
  return { chatId, ids, decide };
}
