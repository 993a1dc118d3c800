import { invalid } from '../../../common/errors.js';
import { isRecord } from '../../../core/json/values.js';
import type { Decisions } from '../../../protocol/run.js';
import { partsOfResult, toObservation } from '../../../tools/results.js';
import { callPartId } from '../part-encoder.js';
import {
  approval,
  idIn,
  isId,
  messageIn,
  type Post,
  type PostedTool,
  recordsIn,
  userMessage,
} from '../post.js';
import { snapshots } from './catch-up.js';
import { readContent } from './content.js';

type Fields = Record<string, unknown>;

const TOOL_NAME = /^[\w-]{1,64}$/;
const MAX_TOOLS = 128;

function readTools(tools: unknown): PostedTool[] {
  if (!Array.isArray(tools) || tools.length > MAX_TOOLS || !tools.every(isRecord))
    throw invalid(`tools must be an array of at most ${MAX_TOOLS} objects`);
  return tools.map(({ name, description, parameters }) => {
    if (typeof name !== 'string' || !TOOL_NAME.test(name))
      throw invalid("A tool's name must be 1 to 64 letters, digits, underscores and hyphens");
    return {
      name,
      description: typeof description === 'string' ? description : '',
      parameters: { type: 'object', properties: {}, ...(isRecord(parameters) && parameters) },
    };
  });
}

function resultIn({ error, content }: Fields): Decisions[string] {
  if (error) return { error: toObservation(error) };
  if (!Array.isArray(content)) return { result: content };
  const parts = readContent(content);
  const { content: text } = userMessage(parts);
  return { result: partsOfResult(parts) ?? text };
}

/** AG-UI posts the whole thread, with decisions in `resume` and the results of the client's tools as messages. */
export function readAgUiPost(body: Fields): Post {
  const chatId = idIn(body, 'threadId');
  const ids = { threadId: chatId, runId: idIn(body, 'runId') };
  const hasDecisions = Array.isArray(body['resume']) && body['resume'].length > 0;
  const messages =
    hasDecisions && !(body['messages'] as unknown[] | undefined)?.length ? [] : recordsIn(body, 'messages');
  const posted = messages.map(({ id, role, content, metadata }) => ({
    id,
    role,
    metadata,
    read: () => readContent(content ?? ''),
  }));
  const resume = hasDecisions ? recordsIn(body, 'resume') : [];
  const entries = new Map(resume.map((entry) => [entry['interruptId'], entry]));
  const results = new Map<unknown, Fields>();
  const resultIds = new Map<unknown, string>();
  for (const message of messages.filter(({ role }) => role === 'tool')) {
    results.set(message['toolCallId'], message);
    if (isId(message['id'])) resultIds.set(message['toolCallId'], message['id']);
  }
  const decide: Post['decide'] = ({ id, runsOnClient }, { traceId, pending }) => {
    const answered = pending.filter((call) => entries.has(callPartId(traceId, call.id)));
    if (answered.length < entries.size) return undefined;
    const result = results.get(callPartId(traceId, id));
    if (runsOnClient) return result && resultIn(result);
    const { status, payload } = entries.get(callPartId(traceId, id)) ?? {};
    if (status === 'cancelled') return false;
    return status === 'resolved' && isRecord(payload)
      ? approval(payload['approved'], payload['reason'])
      : undefined;
  };

  const roles = messages.map(({ role }) => role);
  const [user, reply, result] = [
    roles.lastIndexOf('user'),
    roles.lastIndexOf('assistant'),
    roles.lastIndexOf('tool'),
  ];
  const endsWithResult = result > Math.max(user, reply);
  const post: Post = {
    chatId,
    ids: { ...ids, resultIds },
    decide,
    continues: hasDecisions ? resume.some(({ status }) => status !== 'cancelled') : endsWithResult,
    interruptIds: [...entries.keys()],
    snapshots: (held) => snapshots(messages, held as Fields[]),
    earlier: posted,
  };
  if (user <= reply && (hasDecisions || endsWithResult)) return post;
  const tools = (): PostedTool[] => readTools(body['tools'] ?? []);
  // Each new `runId` asks for a new reply.
  return { ...post, ...messageIn(posted), regenerate: true, postId: ids.runId, tools };
}
