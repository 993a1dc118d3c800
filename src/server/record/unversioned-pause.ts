import { type PausedMessages, pausedMessages } from '../../agents/stored/paused-messages.js';
import { callsOf } from '../../protocol/messages.js';
import type { Message, NativeCall } from '../../protocol/model.js';
import type { ClientEvent } from '../../stream/wire/client-events.js';
import type { Post } from '../../stream/wire/post.js';
import { TOOL_FAILED } from '../../stream/wire/sanitizer.js';
import type { Pause } from '../pause.js';
import { type Entry, type StoredTurn, UnreadableData } from './entries.js';
import { postedTurns } from './posted-turns.js';
import { endEvent, startEvent } from './visible-events.js';

// A pause with no version has no record beside it, so its snapshot is all there is of the chat.

function callEvents(
  id: string,
  { name: action, arguments: input }: NativeCall,
  result?: Message,
): ClientEvent[] {
  const written: ClientEvent[] = [
    { type: 'actionStart', id, action, dynamic: true },
    { type: 'actionInputDelta', id, text: input },
    { type: 'actionReady', id, action, input },
  ];
  if (!result) return written;
  const { content, isError } = result;
  if (isError) return [...written, { type: 'toolError', id, action, error: { message: TOOL_FAILED } }];
  return [...written, { type: 'toolResult', id, action, observation: content, result: content }];
}

function textEvents(reply: Message, isLast: boolean): ClientEvent[] {
  const { content: text, inLabels } = reply;
  if (!text) return [];
  if (inLabels) return [{ type: 'thoughtDelta', text }];
  const isAnswer = isLast && !callsOf(reply).length;
  return [
    { type: 'answerDelta', text },
    isAnswer ? { type: 'finalAnswer', text } : { type: 'answerCancelled' },
  ];
}

/** What a client would have been shown of these messages. The `waiting` calls are those of the last reply. */
function eventsOf(messages: Message[], waiting?: PausedMessages['calls']): ClientEvent[] {
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant');
  let iteration = 0;
  return messages.flatMap((reply, at): ClientEvent[] => {
    if (reply.role !== 'assistant') return [];
    const calls = at === lastReply ? waiting : undefined;
    iteration++;
    return [
      { type: 'stepStart', iteration },
      ...textEvents(reply, at === messages.length - 1),
      ...callsOf(reply).flatMap((call, index) => {
        const { id = `call_${iteration}_${index + 1}`, hasResult = true } = calls?.[index] ?? {};
        return callEvents(id, call, hasResult ? messages[at + 1 + index] : undefined);
      }),
    ];
  });
}

function turnsOf(conversation: Message[]): StoredTurn[] {
  const turns: StoredTurn[] = [];
  for (const message of conversation) {
    const isUser = message.role === 'user';
    if (isUser || !turns.length) {
      const user = isUser ? message : { role: 'user', content: '' };
      turns.push({ id: crypto.randomUUID(), user, replyId: crypto.randomUUID(), pieces: [], messages: [] });
    }
    if (!isUser) turns.at(-1)!.messages.push(message);
  }
  return turns;
}

/** The client's own ids let it edit these messages. */
function takePostedIds(turns: StoredTurn[], { earlier, message, continues }: Post): void {
  const posted: Partial<StoredTurn>[] = postedTurns(earlier);
  if (message && continues) posted.push(message);
  for (const [index, turn] of turns.entries()) {
    const { id = turn.id, replyId = turn.replyId, user } = posted[index] ?? {};
    if (user?.content === turn.user.content) Object.assign(turn, { id, replyId });
  }
}

function messagesIn({ snapshot }: Pause): PausedMessages {
  try {
    return pausedMessages(snapshot);
  } catch (cause) {
    throw new UnreadableData('The pause of this chat is damaged', { cause });
  }
}

/** The first entry of the record that such a pause would have had. */
export function entryOfPause(pause: Pause, run: string, post: Post | undefined): Entry {
  const { input, finished, waiting, calls } = messagesIn(pause);
  const turns = turnsOf(input);
  if (post) takePostedIds(turns, post);
  for (const turn of turns.filter((each) => each.messages.length)) {
    const answer = turn.messages.at(-1)!.role === 'assistant' ? turn.messages.at(-1)!.content : null;
    const end = endEvent(answer === null ? 'aborted' : 'answered', answer);
    turn.pieces = [startEvent(turn), ...eventsOf(turn.messages), end];
  }

  const paused = turns.at(-1)!;
  const { traceId, pending, messageId = paused.replyId } = pause;
  paused.replyId = messageId;
  paused.messages = [...finished, ...waiting];
  const shown = eventsOf(paused.messages, calls);
  paused.pieces = [
    { ...startEvent(paused), traceId },
    ...shown,
    { ...endEvent('paused'), pending } as ClientEvent,
  ];
  // Nothing says which of the calls only read.
  for (const turn of turns) turn.hasActed = turn.messages.some(({ role }) => role === 'tool');
  return { type: 'turns', run, keep: 0, turns, pausedAfter: finished.length };
}
