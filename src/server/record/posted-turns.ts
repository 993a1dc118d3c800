import type { ResultPart } from '../../tools/results.js';
import { isId, isSafe, type PostedMessage, userMessage } from '../../stream/wire/post.js';
import type { StoredTurn } from './entries.js';
import { type ChatState, fingerprintOf } from './turns.js';
import { endEvent, startEvent } from './visible-events.js';

/** A client keeps a message that was refused, and posts it again with each later one. */
function validParts(message: PostedMessage): ResultPart[] {
  try {
    return message.read().filter(isSafe);
  } catch {
    return [];
  }
}

/** The turns that a chat with no record begins with: the text and the files that were posted. */
export function postedTurns(posted: PostedMessage[]): StoredTurn[] {
  const turns: StoredTurn[] = [];
  for (const message of posted) {
    const id = isId(message.id) ? message.id : crypto.randomUUID();
    const user = userMessage(validParts(message));
    const turn = turns.at(-1);
    if (message.role === 'user' && (user.content || user.parts)) {
      turns.push({
        id,
        user,
        metadata: message.metadata,
        replyId: crypto.randomUUID(),
        pieces: [],
        messages: [],
      });
    } else if (message.role === 'assistant' && user.content && turn) {
      if (!turn.messages.length) turn.replyId = id;
      turn.messages.push({ role: 'assistant', content: user.content });
    }
  }
  for (const turn of turns.filter(({ messages }) => messages.length)) {
    const text = turn.messages.map(({ content }) => content).join('\n');
    turn.pieces = [startEvent(turn), { type: 'answerDelta', text }, endEvent('answered', text)];
  }
  return turns;
}

/**
 * The user's messages that stand right before a new one and that the chat has never held, because their own POSTs failed.
 * One with no id cannot be told from one that the chat has.
 */
export function missedTurns({ fingerprints }: ChatState, earlier: PostedMessage[]): StoredTurn[] {
  const turns = postedTurns(
    earlier.slice(earlier.findLastIndex(({ id, role }) => role !== 'user' || !isId(id)) + 1),
  );
  const held = new Set(fingerprints);
  return turns.slice(turns.findLastIndex((turn) => held.has(fingerprintOf(turn))) + 1);
}
