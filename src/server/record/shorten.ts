import { withText } from '../../protocol/messages.js';
import type { Message } from '../../protocol/model.js';
import { isDelta, type ClientEvent } from '../../stream/wire/client-events.js';

// A text that was too long once would make every later request of its chat too long.

const KEPT = 2000;
const CUT = '[The rest was left out, as it was too long.]';

function shortText(text: string): string {
  return text.length <= KEPT ? text : `${text.slice(0, KEPT)}\n${CUT}`;
}

export function shortMessage(message: Message): Message {
  const content = shortText(message.content);
  if (content === message.content) return message;
  return { ...message, content, parts: message.parts && withText(message.parts, content) };
}

/** A call's input stays whole, since its tool may have run. */
export function shortEvent(event: ClientEvent): ClientEvent {
  return isDelta(event) && event.type !== 'actionInputDelta'
    ? { ...event, text: shortText(event.text) }
    : event;
}
