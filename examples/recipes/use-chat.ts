import {
  type ChatInit,
  type ChatOnToolCallCallback,
  DefaultChatTransport,
  generateId,
  lastAssistantMessageIsCompleteWithApprovalResponses as approvalsAreGiven,
  lastAssistantMessageIsCompleteWithToolCalls as resultsAreGiven,
  isToolUIPart,
  type UIMessage,
} from 'ai';

/** One pause can wait for approvals and for results, and the server takes them all together. */
function isDecided(chat: { messages: UIMessage[] }): boolean {
  const calls = chat.messages.at(-1)?.parts.filter(isToolUIPart) ?? [];
  if (calls.some(({ state }) => state === 'approval-requested')) return false;
  return approvalsAreGiven(chat) || resultsAreGiven(chat);
}

/** The options for `useChat({ ...options, resume: true })`. `onToolCall` is told of the calls that the page must run. */
export async function chatOptions(
  api: string,
  id: string,
  onToolCall?: ChatOnToolCallCallback,
): Promise<ChatInit<UIMessage>> {
  const saved = await fetch(`${api}/${encodeURIComponent(id)}/messages`);
  if (!saved.ok) throw new Error(`The chat could not be loaded (HTTP ${saved.status})`);
  return {
    id,
    messages: (await saved.json()) as UIMessage[],
    // The server has the rest. `trigger` and `postId` tell it a regeneration or an edit from a duplicate.
    transport: new DefaultChatTransport({
      api,
      prepareSendMessagesRequest: ({ messages, trigger }) => ({
        body: { id, trigger, postId: generateId(), messages: messages.slice(-1) },
      }),
    }),
    sendAutomaticallyWhen: isDecided,
    onToolCall,
  };
}
