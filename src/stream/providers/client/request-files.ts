import { fingerprint } from '../../../common/hash.js';
import { attachmentsOf } from '../../../protocol/messages.js';
import type { FilePart, ImagePart, Message } from '../../../protocol/model.js';

/** An image or a file in a request's messages. */
export interface RequestFile {
  part: ImagePart | FilePart;
  message: Message;
  /** The position of its message. */
  index: number;
  /**
   * `asked`: it is in the user's message that the request is to answer, and so is never left out.
   * `unanswered`: it is a tool's latest result, or in a message whose request failed. `answered`: a reply follows it.
   */
  state: 'asked' | 'unanswered' | 'answered';
}

export function filesIn(messages: readonly Message[]): RequestFile[] {
  const lastUser = messages.findLastIndex(({ role }) => role === 'user');
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant');
  return messages.flatMap((message, index) => {
    const state = index <= lastReply ? 'answered' : index === lastUser ? 'asked' : 'unanswered';
    return attachmentsOf(message).map((part) => ({ part, message, index, state }));
  });
}

/**
 * It names the model, since another may read the file, and a tool's call, since a later one may find the address working.
 * Conversations store it, so it must not change.
 */
export function fileKey({ part, message }: RequestFile, host: string, model: string): string {
  return fingerprint([host, model, message.toolCall?.id, message.content, part.url].join('\n'));
}
