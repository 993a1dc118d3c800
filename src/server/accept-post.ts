import { hasCode } from '../common/errors.js';
import type { Decisions } from '../protocol/run.js';
import { CHAT_FORMATS } from '../stream/wire/chat-formats.js';
import type { Post, PostedTool } from '../stream/wire/post.js';
import { chatOf } from './digest.js';
import { digestOfPost, type EarlierReply, replyToDuplicate, turnOf } from './duplicate.js';
import type { Chat } from './history.js';
import { PostConflict, readJsonBody, RequestError } from './http.js';
import { Lease, takeChat } from './lease.js';
import { openPause, openRecord } from './open-chat.js';
import type { Settings } from './options.js';
import { type Pause, readPause } from './pause.js';
import type { ChatRecord } from './record/chat-record.js';
import { postedTurns } from './record/posted-turns.js';
import type { LeaseHolder, RunKey, StoredPause } from './store.js';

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
  /** Of the POST whose message the run answers. */
  postDigest: string;
  /** The ids of the messages that it replaced. */
  replaced: string[];
  resumes: Resumption | undefined;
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
  if (!stored) throw new PostConflict(NOT_WAITING, post);
  const pause = readPause(stored);
  const entries = pause.pending.map(
    (call) => [call.id, fromClient(() => post.decide!(call, pause))] as const,
  );
  if (entries.some(([, decision]) => decision === undefined))
    throw new PostConflict('The decisions are not one for each call that the run waits for', post);
  return { stored, pause, decisions: Object.fromEntries(entries) as Decisions };
}

async function recordResumption(
  settings: Settings,
  { lease, record, post, resumes }: AcceptedRun,
): Promise<void> {
  if (record.turns.at(-1)?.pause?.run !== resumes!.stored.run) throw new PostConflict(NOT_WAITING, post);
  await record.add({ type: 'resume', run: lease.key.run }, lease.whileHeld(settings.withHistoryRetry));
}

async function recordMessage(
  settings: Settings,
  { lease, record, chat, post, postDigest, replaced }: AcceptedRun,
  receivedAt: number,
): Promise<void> {
  // In the other protocols, a new message takes the place of a decision.
  const stored = settings.protocol === 'ag-ui' && (await openPause(settings, chat, record));
  if (stored && readPause(stored).pending.some(({ runsOnClient }) => !runsOnClient))
    throw new PostConflict('An interrupt is open. Answer it in resume first.', post);

  const { id, user } = post.message!;
  const known = turnOf(record.state, post);
  const keep = known ? record.turns.lastIndexOf(known) : record.turns.length;
  for (const turn of record.turns.slice(keep)) replaced.push(turn.id, turn.replyId);
  const turns = record.isNew ? postedTurns(post.earlier) : [];
  turns.push({ id, user, replyId: crypto.randomUUID(), pieces: [], messages: [] });
  const entry = { type: 'turns', run: lease.key.run, keep, turns, postDigest, receivedAt } as const;
  await record.add(entry, lease.whileHeld(settings.withHistoryRetry));
}

/** A POST starts a run, follows the run that is answering that very message, or gets the frames of an earlier reply. */
export type PostAction = { start: AcceptedRun } | { follow: RunKey } | { frames: string };

/**
 * Refuses a message that was held up, as on a frozen server, while the chat took a later one or was deleted. The times
 * come from two clocks, so they count only after a long wait, and only if the other's lies within it.
 */
function checkOrder({ limits }: Settings, { state }: ChatRecord, post: Post, receivedAt: number): void {
  const now = Date.now();
  if (now - receivedAt > limits.tick && state.receivedAt > receivedAt && state.receivedAt <= now)
    throw new PostConflict('The chat has gone on while this message was held up. Send it again.', post);
}

/** Reads a POST, and takes the chat for it if it starts a run. */
export async function acceptPost(
  settings: Settings,
  request: Request,
  owner: string,
  receivedAt: number,
): Promise<PostAction> {
  const body = await readJsonBody(request, settings.limits.maxBodyBytes);
  const post = fromClient(() => CHAT_FORMATS[settings.protocol].readPost(body));
  const { chatId, message } = post;
  const chat = await chatOf(owner, chatId);
  const resumes = message ? undefined : await readDecisions(settings, chat, post);
  const postDigest = resumes ? (resumes.pause.question ?? resumes.stored.run) : await digestOfPost(post);

  /** The chat can change at every wait, so this comes again before its run is stopped, and once it is taken. */
  const check = async (): Promise<{ record: ChatRecord } & EarlierReply> => {
    const record = await openRecord(settings, chat, post);
    if (!message) return { record };
    const reply = await replyToDuplicate(settings, chat, record, post, postDigest);
    if (!reply) checkOrder(settings, record, post, receivedAt);
    return { record, ...reply };
  };
  const insteadOfStopping = async (holder: LeaseHolder): Promise<PostAction | undefined> => {
    if (!message) throw new PostConflict(NOT_WAITING, post);
    const follow = { chat: chat.key, run: holder.run };
    if (holder.postDigest === postDigest) return { follow };
    const { frames, run } = await check();
    if (frames) return { frames };
    return run === holder.run && holder.postDigest ? { follow } : undefined;
  };

  const earlier = message && (await check());
  if (earlier?.frames) return { frames: earlier.frames };
  const tools = resumes?.pause.tools ?? allowedTools(settings, post);
  const context = settings.context ? await settings.context(request, { owner, chatId, body }) : {};
  const lease = await takeChat(settings, chat, postDigest, insteadOfStopping);
  if (!(lease instanceof Lease)) return lease;
  return lease.releaseOnError<PostAction>(async () => {
    const { record, frames } = await check();
    if (frames) return lease.release().then(() => ({ frames }));
    await lease.takeSlot(owner);
    const accepted = { lease, record, chat, context, post, tools, postDigest, replaced: [], resumes };
    await (message ? recordMessage(settings, accepted, receivedAt) : recordResumption(settings, accepted));
    return { start: accepted };
  });
}
