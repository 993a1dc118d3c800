import { fingerprint } from '../../common/hash.js';
import { copyOf } from '../../core/json/values.js';
import type { Message } from '../../protocol/model.js';
import type { Entry, StepEntry, StoredTurn } from './entries.js';
import { shortMessage } from './shorten.js';

/** A user's message and its reply, built from the record's entries. */
export interface RecordedTurn extends StoredTurn {
  /** The latest run to work on the reply. */
  run: string;
  /** The entry that added the turn. */
  origin: { run: string; postDigest: string | undefined; isMigrated: boolean };
  hasActed: boolean;
  /** The calls and results of turns that this one replaced. An edit does not undo a side effect. */
  replacedCalls: Message[];
  isEnded?: boolean;
  /** A model has accepted the conversation up to here. */
  isAccepted?: boolean;
  isTooLong?: boolean;
  pause?: { run: string; after: number } | undefined;
}

/** What a chat's entries add up to. */
export interface ChatState {
  /** How many entries it is made of. */
  entries: number;
  /** Only the last is ever changed in place. */
  turns: RecordedTurn[];
  /** Of every POST whose message the chat has taken, even if that was replaced or deleted since. */
  postDigests: string[];
  /** Of every user's message that the chat has held, in each of its wordings. */
  fingerprints: string[];
  /** When the latest message or deletion reached its server, or 0. */
  receivedAt: number;
}

export function emptyState(): ChatState {
  return { entries: 0, turns: [], postDigests: [], fingerprints: [], receivedAt: 0 };
}

/** A state to which entries can be applied without changing this one. */
export function forkState({ entries, turns, postDigests, fingerprints, receivedAt }: ChatState): ChatState {
  const last = turns.at(-1);
  const copy = last && { ...last, messages: [...last.messages], pieces: [...last.pieces] };
  return {
    entries,
    turns: copy ? turns.with(-1, copy) : [],
    postDigests: [...postDigests],
    fingerprints: [...fingerprints],
    receivedAt,
  };
}

export function fingerprintOf({ id, user }: StoredTurn): string {
  return fingerprint(user.content, fingerprint(`${id}\n`));
}

export function hasAnswer({ pieces, isEnded }: RecordedTurn): boolean {
  const last = pieces.at(-1);
  return isEnded === true && last?.type === 'runEnd' && last.answer !== null;
}

const REPLACED = 'An earlier message here was edited or sent again. What was done for it still stands:';

function sideEffectMessages({ replacedCalls, hasActed, messages }: RecordedTurn): Message[] {
  if (!hasActed) return replacedCalls;
  const lastResult = messages.findLastIndex(({ role }) => role === 'tool');
  return [...replacedCalls, ...messages.slice(0, lastResult < 0 ? undefined : lastResult + 1)];
}

function addStep(
  turns: RecordedTurn[],
  { keep, changes, pieces, hasActed, end }: StepEntry,
  run: string,
): boolean {
  const turn = turns.at(-1)!;
  if ((keep ?? 0) > turn.messages.length) return false;
  turn.messages.length = keep ?? turn.messages.length;
  for (const { index, message } of changes) {
    if (index > turn.messages.length) return false;
    turn.messages[index] = message;
  }
  for (const event of pieces) turn.pieces.push(event);
  turn.hasActed = hasActed;
  turn.isEnded = end !== undefined;
  turn.isAccepted ||= changes.length > 0;
  turn.pause = end?.pausedAfter === undefined ? undefined : { run, after: end.pausedAfter };
  if (end?.refused === 'length') markTooLong(turns);
  return true;
}

/** What made a request too long is in the messages that no model has accepted yet. */
function markTooLong(turns: RecordedTurn[]): void {
  const accepted = turns.findLastIndex(({ isAccepted }) => isAccepted);
  for (let at = accepted + 1; at < turns.length; at++) turns[at] = { ...turns[at]!, isTooLong: true };
}

/** Changes the state as the entry says, and leaves the entry as it is. False if it cannot follow the entries before it. */
export function applyEntry(state: ChatState, entry: Entry): boolean {
  const { turns } = state;
  const { run } = entry;
  state.entries++;
  if ('receivedAt' in entry) state.receivedAt = entry.receivedAt ?? 0;
  if (entry.type === 'deleted') {
    state.postDigests = [...(entry.postDigests ?? [])];
    state.fingerprints = [...(entry.fingerprints ?? [])];
    return !turns.length;
  }
  if (entry.type === 'turns') {
    if (entry.keep > turns.length) return false;
    const origin = { run, postDigest: entry.postDigest, isMigrated: entry.pausedAfter !== undefined };
    if (origin.postDigest) state.postDigests.push(origin.postDigest);
    const replacedCalls = turns.splice(entry.keep).flatMap(sideEffectMessages);
    for (const [index, turn] of entry.turns.entries()) {
      const { id, user, metadata, replyId, messages, pieces, hasActed = false } = turn;
      state.fingerprints.push(fingerprintOf(turn));
      const isLast = index === entry.turns.length - 1;
      const pause = isLast && entry.pausedAfter !== undefined ? { run, after: entry.pausedAfter } : undefined;
      turns.push({
        id,
        user,
        metadata,
        replyId,
        messages: [...messages],
        pieces: [...pieces],
        run,
        origin,
        hasActed,
        replacedCalls: isLast ? replacedCalls : [],
        isEnded: !isLast || pause !== undefined,
        pause,
      });
    }
    return true;
  }
  const turn = turns.at(-1);
  if (!turn) return false;
  turn.run = run;
  turn.isEnded = false;
  return entry.type === 'resume' || addStep(turns, entry, run);
}

/** The chat as the model is told it, in a copy of its own. */
export function conversationOf(turns: RecordedTurn[]): Message[] {
  const conversation: Message[] = [];
  for (const turn of turns) {
    if (turn.replacedCalls.length) conversation.push({ role: 'user', content: REPLACED });
    for (const message of turn.replacedCalls) conversation.push({ ...message, isReplaced: true });
    conversation.push(turn.isTooLong ? shortMessage(turn.user) : turn.user);
    for (const message of turn.messages) conversation.push(message);
  }
  return copyOf(conversation);
}
