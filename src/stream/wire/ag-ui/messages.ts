import type { ResultPart } from '../../../tools/results.js';
import { type ChatTurn, payloadsOf } from '../client-events.js';
import { writeContent } from './content.js';
import { agUiEncoder } from './encoder.js';

interface ToolCall {
  id: string;
  type: 'function';
  function: { name: string; arguments: string };
}

interface AgUiMessage {
  id: string;
  role: string;
  content?: unknown;
  toolCalls?: ToolCall[];
  [field: string]: unknown;
}

interface AgUiEvent {
  type: string;
  messageId: string;
  parentMessageId: string;
  toolCallId: string;
  toolCallName: string;
  role: string;
  delta: string;
  content: unknown;
  activityType: string;
  outcome?: { interrupts?: object[] };
}

/** The messages that AG-UI's client makes of a reply's events. Open interrupts are in the last assistant's `metadata`. */
function replyOf(turn: ChatTurn): AgUiMessage[] {
  const messages: AgUiMessage[] = [];
  const byId = new Map<string, AgUiMessage>();
  const calls = new Map<string, { call: ToolCall; parent: AgUiMessage }>();
  const messageFor = (id: string, role: string): AgUiMessage => {
    if (!byId.has(id)) byId.set(id, messages[messages.push({ id, role }) - 1]!);
    return byId.get(id)!;
  };

  for (const event of payloadsOf<AgUiEvent>(agUiEncoder, turn)) {
    const { messageId: id, toolCallId, delta, content, activityType, outcome } = event;
    switch (event.type) {
      case 'TEXT_MESSAGE_START':
      case 'REASONING_MESSAGE_START':
        messageFor(id, event.role).content = '';
        break;
      case 'TEXT_MESSAGE_CONTENT':
      case 'REASONING_MESSAGE_CONTENT':
        (byId.get(id)!.content as string) += delta;
        break;
      case 'ACTIVITY_SNAPSHOT':
        Object.assign(messageFor(id, 'activity'), { activityType, content });
        break;
      case 'TOOL_CALL_START': {
        const call: ToolCall = {
          id: toolCallId,
          type: 'function',
          function: { name: event.toolCallName, arguments: '' },
        };
        const parent = messageFor(event.parentMessageId, 'assistant');
        (parent.toolCalls ??= []).push(call);
        calls.set(toolCallId, { call, parent });
        break;
      }
      case 'TOOL_CALL_ARGS':
        calls.get(toolCallId)!.call.function.arguments += delta;
        break;
      case 'TOOL_CALL_RESULT': {
        let at = messages.lastIndexOf(calls.get(toolCallId)?.parent ?? messages.at(-1)!) + 1;
        while (messages[at]?.role === 'tool' || messages[at]?.role === 'activity') at++;
        messages.splice(at, 0, { id, role: 'tool', toolCallId, content });
        break;
      }
      case 'RUN_FINISHED':
        if (outcome?.interrupts)
          messages.findLast(({ role }) => role === 'assistant')!['metadata'] = {
            interrupts: outcome.interrupts,
          };
    }
  }
  return messages;
}

export function agUiMessages(turn: ChatTurn): object[] {
  const { content, parts } = turn.user;
  const userMessage = {
    id: turn.id,
    role: 'user',
    metadata: turn.metadata,
    content: parts ? writeContent(parts as ResultPart[]) : content,
  };
  return [userMessage, ...replyOf(turn)];
}
