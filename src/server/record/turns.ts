import { withText } from '../../protocol/messages.js';
import type { Message } from '../../protocol/model.js';
import type { Entry, StepEntry, StoredTurn } from './entries.js';

/** A user's message and its reply, as the record's entries add up to. */
export interface Turn extends StoredTurn {
  /** The latest run to work on the reply. */
  run: string;
  hasActed: boolean;
  /** The calls and results of turns that this one replaced. An edit does not undo a side effect. */
  standing: Message[];
  isEnded?: boolean;
  /** A model has taken the conversation up to here. */
  isAccepted?: boolean;
  isTooLong?: boolean;
  pause?: { run: string; after: number } | undefined;
}

const REPLACED = 'An earlier message here was edited or sent again. What was done for it still stands:';
const CUT = '[The rest was left out, as it was too long.]';
const KEPT_OF_TOO_LONG = 2000;

function workOf({ standing, hasActed, messages }: Turn): Message[] {
  if (!hasActed) return standing;
  const lastResult = messages.findLastIndex(({ role }) => role === 'tool');
  return [...standing, ...messages.slice(0, lastResult < 0 ? undefined : lastResult + 1)];
}

function addStep(turns: Turn[], { keep, messages, pieces, hasActed, end }: StepEntry, run: string): void {
  const turn = turns.at(-1)!;
  turn.messages.length = keep;
  for (const message of messages) turn.messages.push(message);
  for (const piece of pieces) turn.pieces.push(piece);
  turn.hasActed = hasActed;
  turn.isEnded = end !== undefined;
  turn.isAccepted ||= messages.length > 0;
  turn.pause = end?.pausedAfter === undefined ? undefined : { run, after: end.pausedAfter };
  if (end?.refused === 'length') markTooLong(turns);
}

/** What made a request too long is in the messages that no model has taken yet. */
function markTooLong(turns: Turn[]): void {
  const accepted = turns.findLastIndex(({ isAccepted }) => isAccepted);
  for (const turn of turns.slice(accepted + 1)) turn.isTooLong = true;
}

/** Changes `turns` as the entry says. False if it cannot follow the entries before it. */
export function applyEntry(turns: Turn[], entry: Entry): boolean {
  const { run } = entry;
  if (entry.type === 'turns') {
    if (entry.keep > turns.length) return false;
    let standing = turns.splice(entry.keep).flatMap(workOf);
    for (const turn of entry.turns) {
      turns.push({ ...turn, run, hasActed: false, standing, isEnded: turn !== entry.turns.at(-1) });
      standing = [];
    }
    return true;
  }
  const turn = turns.at(-1);
  if (!turn || (entry.type === 'step' && entry.keep > turn.messages.length)) return false;
  turn.run = run;
  if (entry.type === 'step') addStep(turns, entry, run);
  else turn.isEnded = false;
  return true;
}

/** A message that was too long once would be too long with every later one. */
function questionOf({ user, isTooLong }: Turn): Message {
  if (!isTooLong || user.content.length <= KEPT_OF_TOO_LONG) return user;
  const content = `${user.content.slice(0, KEPT_OF_TOO_LONG)}\n${CUT}`;
  return { ...user, content, parts: user.parts && withText(user.parts, content) };
}

/** The chat as the model is told it. */
export function conversationOf(turns: Turn[]): Message[] {
  return turns.flatMap((turn) => {
    const note: Message[] = turn.standing.length ? [{ role: 'user', content: REPLACED }] : [];
    return [...note, ...turn.standing, questionOf(turn), ...turn.messages];
  });
}
