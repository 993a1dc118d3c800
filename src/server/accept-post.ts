import type { Post, PostedTool } from '../stream/wire/post.js';
import { digestOfPost, type EarlierReply, replyToDuplicate, turnOf, withoutOldMessage } from './duplicate.js';
import type { Chat } from './history.js';
import { HostedRun } from './hosted-run.js';
import { fromClient, PostConflict } from './http.js';
import { Lease, takeChat } from './lease.js';
import { openRecord } from './open-chat.js';
import type { Settings } from './options.js';
import type { ChatRecord } from './record/chat-record.js';
import { missedTurns, postedTurns } from './record/posted-turns.js';
import { decisionsWithMessage, NOT_WAITING, readDecisions, type Resumption } from './resumption.js';
import type { LeaseHolder, RunKey } from './store.js';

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
  /** The decisions that came with its message were carried out first. */
  hasEndedPause?: boolean;
}

function allowedTools({ postedTools }: Settings, post: Post): PostedTool[] {
  const tools = postedTools && post.tools ? fromClient(post.tools) : [];
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  return [...byName.values()].filter(({ name }) => !Array.isArray(postedTools) || postedTools.includes(name));
}

async function recordResumption(settings: Settings, { lease, record, resumes }: AcceptedRun): Promise<void> {
  if (record.turns.at(-1)?.pause?.run !== resumes!.stored.run) throw new PostConflict(NOT_WAITING);
  await record.add({ type: 'resume', run: lease.key.run }, lease.whileHeld(settings.withHistoryRetry));
}

async function recordMessage(settings: Settings, accepted: AcceptedRun, receivedAt: number): Promise<void> {
  const { lease, record, chat, post, postDigest, replaced } = accepted;
  const known = turnOf(record.state, post);
  const turns = record.isNew
    ? postedTurns(post.earlier)
    : known
      ? []
      : missedTurns(record.state, post.earlier);
  turns.push({ ...post.message!, replyId: crypto.randomUUID(), pieces: [], messages: [] });
  // A missed message may have been an edit.
  const edited = known ?? record.turns.findLast(({ id }) => id === turns[0]!.id);
  const keep = edited ? record.turns.lastIndexOf(edited) : record.turns.length;

  const resumes = await decisionsWithMessage(settings, chat, record, post);
  if (resumes && !edited) {
    const paused = { ...accepted, resumes, tools: resumes.pause.tools ?? [] };
    await recordResumption(settings, paused);
    await new HostedRun(settings, paused).recorded;
    accepted.hasEndedPause = true;
  }

  for (const turn of record.turns.slice(keep)) replaced.push(turn.id, turn.replyId);
  const entry = { type: 'turns', run: lease.key.run, keep, turns, postDigest, receivedAt } as const;
  await record.add(entry, lease.whileHeld(settings.withHistoryRetry));
}

/** A POST starts a run, follows the run that is answering that very message, or gets the frames of an earlier reply. */
export type PostAction = { start: AcceptedRun } | { follow: RunKey } | { frames: string };

/**
 * Refuses a message that was held up, as on a frozen server, while the chat took a later one or was deleted. The times
 * come from two clocks, so they count only after a long wait, and only if the other's lies within it.
 */
function checkOrder({ limits }: Settings, { state }: ChatRecord, receivedAt: number): void {
  const now = Date.now();
  if (now - receivedAt > limits.tick && state.receivedAt > receivedAt && state.receivedAt <= now)
    throw new PostConflict('The chat has gone on while this message was held up. Send it again.');
}

/** Takes the chat for a POST, if it starts a run. */
export async function acceptPost(
  settings: Settings,
  chat: Chat,
  posted: Post,
  { request, body, receivedAt }: { request: Request; body: Record<string, unknown>; receivedAt: number },
): Promise<PostAction> {
  const { owner, chatId } = chat;
  const post =
    posted.message && posted.continues
      ? withoutOldMessage((await openRecord(settings, chat, posted)).state, posted)
      : posted;
  const { message } = post;
  const resumes = message ? undefined : await readDecisions(settings, chat, post);
  const postDigest = resumes ? (resumes.pause.question ?? resumes.stored.run) : await digestOfPost(post);

  /** The chat can change at every wait, so this comes again before its run is stopped, and once it is taken. */
  const check = async (): Promise<{ record: ChatRecord } & EarlierReply> => {
    const record = await openRecord(settings, chat, post);
    if (!message) return { record };
    const reply = await replyToDuplicate(settings, chat, record, post, postDigest);
    if (!reply) checkOrder(settings, record, receivedAt);
    return { record, ...reply };
  };
  const insteadOfStopping = async (holder: LeaseHolder): Promise<PostAction | undefined> => {
    if (!message) throw new PostConflict(NOT_WAITING);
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
