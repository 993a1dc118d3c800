import { attachmentsOf } from '../protocol/messages.js';
import type { Message } from '../protocol/model.js';
import { replyFrames } from '../stream/wire/frames.js';
import type { Post } from '../stream/wire/post.js';
import { digest } from './digest.js';
import type { Chat } from './history.js';
import { PostConflict } from './http.js';
import { openPause } from './open-chat.js';
import type { Settings } from './options.js';
import type { ChatRecord } from './record/chat-record.js';
import { postedTurns } from './record/posted-turns.js';
import { type ChatState, hasAnswer, type RecordedTurn } from './record/turns.js';
import { finishedEvents } from './record/visible-events.js';

/** Two POSTs of a message with the same digest cannot be told apart. */
export function digestOfPost({ message, regenerate, isEdit, postId }: Post): Promise<string> {
  const { id, user, metadata } = message!;
  return digest([id, user, !!regenerate, !!isEdit, postId, metadata]);
}

function isSame(one: Message, other: Message): boolean {
  const urls = (message: Message): string => JSON.stringify(attachmentsOf(message).map(({ url }) => url));
  return one.content === other.content && urls(one) === urls(other);
}

/** The turn of the posted message, if the chat has it. */
export function turnOf({ turns, postDigests }: ChatState, post: Post): RecordedTurn | undefined {
  const { id, user } = post.message!;
  const known = turns.findLast((turn) => turn.id === id);
  if (known || !turns[0]?.origin.isMigrated) return known;

  // A migrated pause lacks the client's ids, but the clients of its time posted the whole chat.
  const earlier = postedTurns(post.earlier);
  const turn = turns[earlier.length];
  if (!turn?.origin.isMigrated || earlier.some((each, at) => each.user.content !== turns[at]!.user.content))
    return undefined;
  // A message that comes alone may as well be a newer client's latest.
  const fits = earlier.length
    ? post.isEdit || isSame(turn.user, user)
    : !postDigests.length && isSame(turn.user, user);
  return fits ? turn : undefined;
}

/** A POST that goes on with a pause may end with the message that led to it, which it does not mean to send again. */
export function withoutOldMessage(state: ChatState, post: Post): Post {
  const turn = turnOf(state, post);
  return turn && isSame(turn.user, post.message!.user) ? { ...post, message: undefined } : post;
}

/** Records of earlier releases have no digests, so whether AG-UI's `runId` is new must be told in other ways. */
async function mayHaveStarted(
  { store, withRetry }: Settings,
  chat: Chat,
  { id, origin }: RecordedTurn,
  { ids, message, earlier }: Post,
): Promise<boolean> {
  if (origin.postDigest || !ids?.runId) return false;
  if (id !== message!.id && !earlier.length) return true;
  const page = await withRetry(() => store.read({ chat: chat.key, run: origin.run }, 0));
  return page?.text.includes(`"runId":${JSON.stringify(ids.runId)}`) ?? false;
}

export interface EarlierReply {
  frames?: string;
  /** In place of frames: the run of the last message, which has no answer. If that is over, the message is answered anew. */
  run?: string;
}

/** What a duplicate gets in place of a new reply. Undefined if the POST is no duplicate. */
export async function replyToDuplicate(
  settings: Settings,
  chat: Chat,
  record: ChatRecord,
  post: Post,
  postDigest: string,
): Promise<EarlierReply | undefined> {
  const turn = turnOf(record.state, post);
  const wasTaken = record.state.postDigests.includes(postDigest);
  if (!turn || !isSame(turn.user, post.message!.user)) {
    if (!wasTaken) return undefined;
    throw new PostConflict(
      'This message was sent before, and has since been replaced or deleted. Regenerate it to send it again.',
    );
  }

  const isLast = turn === record.turns.at(-1);
  // With no id of its own, each request to regenerate the last reply looks like the one before.
  const isNew = wasTaken
    ? post.regenerate && isLast && !post.postId
    : (post.regenerate || post.isEdit || post.postId) && !(await mayHaveStarted(settings, chat, turn, post));
  if (isNew) return undefined;

  const isWaiting =
    isLast && turn.isEnded === true && (await openPause(settings, chat, record)) !== undefined;
  if (isLast && !isWaiting && !hasAnswer(turn)) return { run: turn.run };
  const options = { protocol: settings.protocol, ...post.ids, messageId: turn.replyId };
  return { frames: replyFrames(options, finishedEvents(turn, settings.withhold, isWaiting)) };
}
