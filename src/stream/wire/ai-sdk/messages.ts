import type { Message } from '../../../protocol/model.js';
import { type ChatTurn, payloadsOf } from '../client-events.js';
import { callPartId } from '../part-encoder.js';
import { aiSdkEncoder } from './encoder.js';

type Part = Record<string, unknown>;

interface Chunk {
  type?: string;
  id: string;
  delta: string;
  toolCallId: string;
  toolName: string;
  dynamic?: true;
  messageMetadata?: object;
  [field: string]: unknown;
}

function userParts({ content, parts = [{ type: 'text', text: content }] }: Message): object[] {
  return parts.map((part) => {
    if (part.type !== 'image' && part.type !== 'file') return part;
    const { url, mediaType = 'image/*' } = part;
    return { type: 'file', url, mediaType, filename: part.name };
  });
}

/** What a chunk makes of its tool's part. */
function changeOf(
  { type, input, output, errorText, preliminary, providerExecuted }: Chunk,
  part: Part,
): Part {
  const rest = { output, errorText, preliminary, providerExecuted };
  switch (type) {
    case 'tool-input-available':
      return { ...rest, state: 'input-available', input };
    case 'tool-input-error':
      return {
        ...rest,
        state: 'output-error',
        [part['type'] === 'dynamic-tool' ? 'input' : 'rawInput']: input,
      };
    case 'tool-output-available':
      return { ...rest, state: 'output-available' };
    case 'tool-output-error':
      return {
        ...rest,
        state: 'output-error',
        ...(part['state'] === 'approval-requested' && { approval: undefined }),
      };
    case 'tool-output-denied':
      return { state: 'output-denied' };
    case 'tool-approval-request':
      return { state: 'approval-requested', approval: { id: part['toolCallId'] } };
    default:
      return {};
  }
}

/** The message that `useChat` makes of a reply's chunks. */
function replyOf(turn: ChatTurn): object {
  const parts: Part[] = [];
  const byId = new Map<string, Part>();
  const add = (id: string, part: Part): Part => {
    parts.push(part);
    byId.set(id, part);
    return part;
  };
  let metadata: object | undefined;
  for (const chunk of payloadsOf<Chunk>(aiSdkEncoder, turn)) {
    const { type = '', id, toolCallId, toolName, dynamic } = chunk;
    metadata ??= chunk.messageMetadata;
    if (type === 'start-step') parts.push({ type: 'step-start' });
    else if (type === 'source-url' || type.startsWith('data-')) parts.push(chunk);
    else if (type === 'text-start') add(id, { type: 'text', text: '', state: 'done' });
    else if (type === 'reasoning-start') add(id, { type: 'reasoning', id, text: '', state: 'done' });
    else if (type === 'text-delta' || type === 'reasoning-delta')
      (byId.get(id)!['text'] as string) += chunk.delta;
    else if (type.startsWith('tool-')) {
      const part = byId.get(toolCallId) ?? add(toolCallId, { toolCallId });
      if (toolName)
        Object.assign(part, dynamic ? { type: 'dynamic-tool', toolName } : { type: `tool-${toolName}` });
      Object.assign(part, changeOf(chunk, part));
    }
  }
  // No chunk carries a decision: the page that made it has set this itself.
  for (const event of turn.pieces) {
    if (event.type !== 'runStart') continue;
    for (const { id, approved, reason } of event.resumed ?? []) {
      const part = byId.get(callPartId(event.traceId, id));
      if (part && approved !== undefined) part['approval'] = { id: part['toolCallId'], approved, reason };
    }
  }
  return { id: turn.replyId, role: 'assistant', metadata, parts };
}

export function aiSdkMessages(turn: ChatTurn): object[] {
  const userMessage = { id: turn.id, role: 'user', metadata: turn.metadata, parts: userParts(turn.user) };
  return turn.pieces.length ? [userMessage, replyOf(turn)] : [userMessage];
}
