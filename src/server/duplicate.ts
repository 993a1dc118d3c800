import { replyFrames } from '../stream/wire/frames.js';
import type { Post } from '../stream/wire/post.js';
import type { Chat } from './history.js';
import { openPause } from './open-chat.js';
import type { Settings } from './options.js';
import type { ChatRecord } from './record/chat-record.js';
import { finishedEvents } from './record/visible-events.js';
import type { RecordedTurn } from './record/turns.js';

async function asksToRegenerate(
  { store, withRetry }: Settings,
  chat: Chat,
  { state: { postedRunIds } }: ChatRecord,
  { origin }: RecordedTurn,
  { regenerate = false, ids: { runId } = {} }: Post,
): Promise<boolean> {
  if (runId === undefined) return regenerate;
  if (postedRunIds.has(runId)) return false;
  // A record of version 1 lacks AG-UI's id for the run, but the run's first frame has it.
  const page = origin.postedRunId
    ? undefined
    : await withRetry(() => store.read({ chat: chat.key, run: origin.run }, 0));
  return !page?.text.includes(`"runId":${JSON.stringify(runId)}`);
}

function hasAnswer({ pieces, isEnded }: RecordedTurn): boolean {
  const last = pieces.at(-1);
  return isEnded === true && last?.type === 'runEnd' && last.answer !== null;
}

/** If the post only repeats a message that has its reply, the frames of that reply. */
export async function replyToDuplicate(
  settings: Settings,
  chat: Chat,
  record: ChatRecord,
  post: Post,
): Promise<string | undefined> {
  const { message } = post;
  const turn = message && record.turns.findLast(({ id }) => id === message.id);
  if (!turn || JSON.stringify(turn.user) !== JSON.stringify(message.user)) return undefined;
  if (await asksToRegenerate(settings, chat, record, turn, post)) return undefined;

  const isLast = turn === record.turns.at(-1);
  const isWaiting =
    isLast && turn.isEnded === true && (await openPause(settings, chat, record)) !== undefined;
  if (isLast && !isWaiting && !hasAnswer(turn)) return undefined;
  const options = { protocol: settings.protocol, ...post.ids, messageId: turn.replyId };
  return replyFrames(options, finishedEvents(turn, settings.withhold, isWaiting));
}
