import type { Decisions } from '../protocol/run.js';
import { MAY_HAVE_RUN } from '../stream/client/conversation.js';
import type { Post } from '../stream/wire/post.js';
import type { Chat } from './history.js';
import { fromClient, PostConflict } from './http.js';
import { openPause, openRecord } from './open-chat.js';
import type { Settings } from './options.js';
import { type Pause, readPause } from './pause.js';
import type { ChatRecord } from './record/chat-record.js';
import { hasAnswer } from './record/turns.js';
import type { StoredPause } from './store.js';

/** A pause, and what a POST has decided on it. */
export interface Resumption {
  stored: StoredPause;
  pause: Pause;
  decisions: Decisions;
  /** If a new message waits: the calls that the client has decided on. The run is stopped once they have ended. */
  until?: string[];
}

export const NOT_WAITING = 'No run of this chat awaits a decision';

const FAILED =
  'The last reply failed or was stopped, and cannot go on. Regenerate it, or send a new message.';

function postedDecisions(post: Post, pause: Pause): Decisions {
  const entries = pause.pending.map(
    (call) => [call.id, fromClient(() => post.decide?.(call, pause))] as const,
  );
  return Object.fromEntries(entries.filter(([, decision]) => decision !== undefined)) as Decisions;
}

/** The decisions of a POST that has no message. They must be whole. */
export async function readDecisions(settings: Settings, chat: Chat, post: Post): Promise<Resumption> {
  const { store, withRetry } = settings;
  const stored = await withRetry(() => store.pause(chat.key));
  if (!stored) {
    const { live } = await withRetry(() => store.runs(chat.key));
    const last = (await openRecord(settings, chat)).turns.at(-1);
    throw new PostConflict(last && !last.pause && !live && !hasAnswer(last) ? FAILED : NOT_WAITING);
  }
  const pause = readPause(stored);
  const decisions = postedDecisions(post, pause);
  if (pause.pending.some(({ id }) => decisions[id] === undefined))
    throw new PostConflict('The decisions are not one for each call that the run waits for');
  return { stored, pause, decisions };
}

/** The decisions that come with a message, if any are on an open pause. */
export async function decisionsWithMessage(
  settings: Settings,
  chat: Chat,
  record: ChatRecord,
  post: Post,
): Promise<Resumption | undefined> {
  const stored = post.decide && (await openPause(settings, chat, record));
  if (!stored) return undefined;
  const pause = readPause(stored);
  const posted = postedDecisions(post, pause);
  const open = pause.pending.filter(({ id }) => posted[id] === undefined);
  // In the other protocols, a new message takes the place of a decision.
  if (settings.protocol === 'ag-ui' && open.some(({ runsOnClient }) => !runsOnClient))
    throw new PostConflict('An interrupt is open. Answer it in resume first.');
  if (open.length === pause.pending.length) return undefined;
  const rest = open.map(
    ({ id, runsOnClient }) => [id, runsOnClient ? { error: MAY_HAVE_RUN } : false] as const,
  );
  return { stored, pause, decisions: { ...Object.fromEntries(rest), ...posted }, until: Object.keys(posted) };
}
