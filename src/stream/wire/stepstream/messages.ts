import { attachmentsOf } from '../../../protocol/messages.js';
import { type ConversationEvent, reduceConversation } from '../../client/reduce-conversation.js';
import type { ChatTurn } from '../client-events.js';

/** The messages can be posted as they are, and a reply's `events` give its turn to `reduceConversation`. */
export function stepstreamMessages({ id, user, replyId, pieces: events }: ChatTurn): object[] {
  const attachments = attachmentsOf(user);
  const images = attachments.flatMap(({ type, url }) => (type === 'image' ? url : []));
  const files = attachments.flatMap(({ type, ...file }) => (type === 'file' ? file : []));
  const userMessage = {
    id,
    role: 'user',
    content: user.content,
    ...(images.length > 0 && { images }),
    ...(files.length > 0 && { files }),
  };
  if (!events.length) return [userMessage];
  const content = (events as ConversationEvent[]).reduce(reduceConversation, []).at(-1)!.answer;
  return [userMessage, { id: replyId, role: 'assistant', content, events }];
}
