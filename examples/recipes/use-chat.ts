import {
  type ChatInit,
  type ChatOnToolCallCallback,
  DefaultChatTransport,
  lastAssistantMessageIsCompleteWithApprovalResponses as approvalsAreGiven,
  lastAssistantMessageIsCompleteWithToolCalls as resultsAreGiven,
  type UIMessage,
} from 'ai';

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
    // The server has the rest.
    transport: new DefaultChatTransport({
      api,
      prepareSendMessagesRequest: ({ messages }) => ({ body: { id, messages: messages.slice(-1) } }),
    }),
    sendAutomaticallyWhen: (chat) => approvalsAreGiven(chat) || resultsAreGiven(chat),
    onToolCall,
  };
}
