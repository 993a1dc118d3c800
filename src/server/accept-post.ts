import { hasCode } from '../common/errors.js';
import type { Decisions } from '../protocol/run.js';
import { CHAT_FORMATS } from '../stream/wire/chat-formats.js';
import type { Post, PostedTool } from '../stream/wire/post.js';
import { chatOf, digest } from './digest.js';
import { replyToDuplicate } from './duplicate.js';
import type { Chat } from './history.js';
import { readJsonBody, RequestError } from './http.js';
import { Lease, takeChat } from './lease.js';
import { openPause, openRecord } from './open-chat.js';
import type { Settings } from './options.js';
import { type Pause, readPause } from './pause.js';
import type { ChatRecord } from './record/chat-record.js';
import { postedTurns } from './record/posted-turns.js';
import type { RunKey, StoredPause } from './store.js';

interface Resumption {
  stored: StoredPause;
  pause: Pause;
  decisions: Decisions;
}

/** A run that holds its chat, and whose start is in the record. */
export interface AcceptedRun {
  lease: Lease;
  record: ChatRecord;
  chat: Chat;
  context: unknown;
  post: Post;
  /** The client's own tools, of those that the server allows. */
  tools: PostedTool[];
  /** Of the message that the run answers. */
  messageDigest: string;
  /** The ids of the messages that it replaced. */
  replaced: string[];
  resumes: Resumption | undefined;
}

/** A post that does not fit the chat's pause. AG-UI's client expects this error in a stream. */
export class PauseMismatch extends RequestError {
  readonly ids: Post['ids'];

  constructor(message: string, { ids }: Post) {
    super(409, message);
    this.ids = ids;
  }
}

const NOT_WAITING = 'No run of this chat awaits a decision';

/** Whatever goes wrong in reading what was posted is the client's mistake. */
function fromClient<Value>(read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw new RequestError(
      400,
      hasCode(error, 'invalid_argument') ? error.message : 'A message is not well formed',
    );
  }
}

function allowedTools({ postedTools }: Settings, post: Post): PostedTool[] {
  const tools = postedTools && post.tools ? fromClient(post.tools) : [];
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  return [...byName.values()].filter(({ name }) => !Array.isArray(postedTools) || postedTools.includes(name));
}

async function readDecisions({ store, withRetry }: Settings, chat: Chat, post: Post): Promise<Resumption> {
  const stored = await withRetry(() => store.pause(chat.key));
  if (!stored) throw new PauseMismatch(NOT_WAITING, post);
  const pause = readPause(stored);
  const entries = pause.pending.map(
    (call) => [call.id, fromClient(() => post.decide!(call, pause))] as const,
  );
  if (entries.some(([, decision]) => decision === undefined))
    throw new PauseMismatch('The decisions are not one for each call that the run waits for', post);
  return { stored, pause, decisions: Object.fromEntries(entries) as Decisions };
}

async function recordResumption(
  settings: Settings,
  { lease, record, post, resumes }: AcceptedRun,
): Promise<void> {
  if (record.turns.at(-1)?.pause?.run !== resumes!.stored.run) throw new PauseMismatch(NOT_WAITING, post);
  await record.add({ type: 'resume', run: lease.key.run }, lease.whileHeld(settings.withHistoryRetry));
}

async function recordMessage(
  settings: Settings,
  { lease, record, chat, post, replaced }: AcceptedRun,
): Promise<void> {
  // In the other protocols, a new message takes the place of a decision.
  const stored = settings.protocol === 'ag-ui' && (await openPause(settings, chat, record));
  if (stored && readPause(stored).pending.some(({ runsOnClient }) => !runsOnClient))
    throw new PauseMismatch('An interrupt is open. Answer it in resume first.', post);

  const { id, user } = post.message!;
  const known = record.turns.findLastIndex((turn) => turn.id === id);
  const keep = known < 0 ? record.turns.length : known;
  for (const turn of record.turns.slice(keep)) replaced.push(turn.id, turn.replyId);
  const turns = record.isNew ? postedTurns(post.earlier) : [];
  turns.push({ id, user, replyId: crypto.randomUUID(), pieces: [], messages: [] });
  const entry = { type: 'turns', run: lease.key.run, keep, turns, postedRunId: post.ids?.runId } as const;
  await record.add(entry, lease.whileHeld(settings.withHistoryRetry));
}

/** A POST starts a run, follows the run that is answering that very message, or gets the frames of an earlier reply. */
export type PostAction = { start: AcceptedRun } | { follow: RunKey } | { frames: string };

/** Reads a POST, and takes the chat for it if it starts a run. */
export async function acceptPost(settings: Settings, request: Request, owner: string): Promise<PostAction> {
  const body = await readJsonBody(request, settings.limits.maxBodyBytes);
  const post = fromClient(() => CHAT_FORMATS[settings.protocol].readPost(body));
  const { chatId, message } = post;
  const chat = await chatOf(owner, chatId);
  // A duplicate must not stop the chat's run, so it is looked for before the chat is taken.
  const earlier = message && (await openRecord(settings, chat, post));
  const earlierReply = earlier && (await replyToDuplicate(settings, chat, earlier, post));
  if (earlierReply) return { frames: earlierReply };
  const resumes = message ? undefined : await readDecisions(settings, chat, post);
  const messageDigest = message ? await digest([message.id, message.user]) : (resumes?.pause.question ?? '');
  const tools = resumes?.pause.tools ?? allowedTools(settings, post);
  const context = settings.context ? await settings.context(request, { owner, chatId, body }) : {};

  const lease = await takeChat(
    settings,
    chat,
    messageDigest,
    (holder) => !message || holder.messageDigest === messageDigest,
  );
  if (!(lease instanceof Lease)) {
    if (message) return { follow: lease };
    throw new PauseMismatch(NOT_WAITING, post);
  }
  return lease.releaseOnError<PostAction>(async () => {
    const record = await openRecord(settings, chat, post);
    const frames = await replyToDuplicate(settings, chat, record, post);
    if (frames) return lease.release().then(() => ({ frames }));
    await lease.takeSlot(owner);
    const accepted = { lease, record, chat, context, post, tools, messageDigest, replaced: [], resumes };
    await (message ? recordMessage : recordResumption)(settings, accepted);
    return { start: accepted };
  });
}
