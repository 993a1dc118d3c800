import { upgradeMessage } from '../../protocol/messages.js';
import type { Message } from '../../protocol/model.js';
import type { Action } from '../../protocol/step.js';
import type { ResultPart } from '../../tools/results.js';
import type { Piece } from '../../stream/wire/pieces.js';
import { isId, isSafe, type Posted, userMessage } from '../../stream/wire/post.js';
import type { Pause } from '../pause.js';
import type { Entry, StoredTurn } from './entries.js';
import { endPiece, startPiece } from './shown.js';

/** A pause of 0.1.0 has no record beside it, so its snapshot is all there is of the chat. */
interface UnversionedPause extends Pause {
  messageId?: string;
  snapshot: Pause['snapshot'] & {
    loop: { input: Message[]; messages: Message[]; open: { calls: (Action & { result?: unknown })[] } };
  };
}

/** A client keeps a message that was refused, and posts it again with each later one. */
function soundParts(message: Posted): ResultPart[] {
  try {
    return message.read().filter(isSafe);
  } catch {
    return [];
  }
}

/** The turns that a chat with no record begins with: the text and the files that were posted. */
export function postedTurns(posted: Posted[]): StoredTurn[] {
  const turns: StoredTurn[] = [];
  for (const message of posted) {
    const id = isId(message.id) ? message.id : crypto.randomUUID();
    const user = userMessage(soundParts(message));
    const turn = turns.at(-1);
    if (message.role === 'user' && (user.content || user.parts)) {
      turns.push({ id, user, replyId: crypto.randomUUID(), pieces: [], messages: [] });
    } else if (message.role === 'assistant' && user.content && turn) {
      if (!turn.messages.length) turn.replyId = id;
      turn.messages.push({ role: 'assistant', content: user.content });
    }
  }
  for (const turn of turns.filter(({ messages }) => messages.length)) {
    const text = turn.messages.map(({ content }) => content).join('\n');
    turn.pieces = [startPiece(turn), { type: 'answerDelta', text }, endPiece('answered', text)];
  }
  return turns;
}

/** The entries that a pause of 0.1.0 would have left in the record. */
export function entriesBefore(pause: Pause, run: string, posted: Posted[]): Entry[] {
  const { messageId: replyId = crypto.randomUUID(), snapshot, traceId, pending } = pause as UnversionedPause;
  const { input, messages, open } = snapshot.loop;
  const turns = postedTurns(
    input.map(({ role, content }) => ({
      id: undefined,
      role,
      read: () => [{ type: 'text', text: content }],
    })),
  );
  // The client's ids let it edit these messages.
  for (const [index, { id }] of postedTurns(posted).entries()) if (turns[index]) turns[index].id = id;
  const user = input.at(-1)!;
  const id = (user.content && turns.pop()?.id) || crypto.randomUUID();
  const turn = { id, user, replyId, pieces: [], messages: messages.map(upgradeMessage) };
  const calls = open.calls.flatMap(({ id: callId, action, input: text, result }): Piece[] => {
    if (result) return [];
    return [
      { type: 'actionStart', id: callId, action, dynamic: true },
      { type: 'actionInputDelta', id: callId, text: text ?? '' },
      { type: 'actionReady', id: callId, action, input: text },
    ];
  });
  const pieces = [{ ...startPiece(turn), traceId }, ...calls, { ...endPiece('paused'), pending }];
  const keep = messages.length;
  return [
    { type: 'turns', run, keep: 0, turns: [...turns, turn] },
    { type: 'step', run, keep, messages: [], pieces, hasActed: true, end: { pausedAfter: keep } },
  ];
}
