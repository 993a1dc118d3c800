import type { Message } from '../../protocol/model.js';
import type { LogEntry } from './stored-log.js';

/** What a message of an earlier turn says of a side effect. */
export interface EarlierEntry extends LogEntry {
  /**
   * `warned`: the run's own model was told of it by a hold. `settled`: asking again means doing it again.
   * `replaced`: it succeeded in a turn that this one replaces, and its message lists what any sub-agent did.
   */
  outcome?: 'warned' | 'settled' | 'replaced';
  /** The entries before it are what its sub-agent did. */
  isDelegation?: boolean;
}

/** It is no read, hold or delegation. */
export function isAttempt({ key, outcome, wasHeld, isDelegation }: EarlierEntry): boolean {
  return Boolean(key) && outcome !== 'warned' && !wasHeld && !isDelegation;
}

/** What became of a message's turn. Only the turn that takes its place sees it as `replaced`. */
type Fate = 'answered' | 'unanswered' | 'replaced';

/** A call that was skipped or refused has no key. Older releases stored none at all, but did mark a time-out. */
function mayHaveActed({ resultUnknown, isError, callKey, wasHeld }: Message): boolean {
  return Boolean(resultUnknown ?? (isError && callKey && !wasHeld));
}

function hasUnknown(message: Message): boolean {
  return (
    mayHaveActed(message) || (message.childEffects ?? []).some((each) => each.isUnknown && !each.wasHeld)
  );
}

function beginsTurn({ role, isFeedback }: Message): boolean {
  return role === 'user' && !isFeedback;
}

/** The number of messages up to the last answer. What follows was stopped, has failed or has been replaced. */
function answeredLength(messages: readonly Message[]): number {
  const isAnswer = ({ role, toolCalls }: Message, at: number): boolean =>
    role === 'assistant' && !toolCalls?.length && !messages[at + 1]?.isFeedback;
  return messages.findLastIndex(isAnswer) + 1;
}

/** Work that led to no answer is likely to be asked for again, so it counts as this run's: even a success is not settled. */
function entriesIn(message: Message, fate: Fate): EarlierEntry[] {
  const isAnswered = fate === 'answered';
  const { toolCall, content, callKey, isError, wasHeld, childEffects = [] } = message;
  const isUnknown = mayHaveActed(message);
  if (!toolCall || (isError && !isUnknown && !wasHeld)) return [];
  const entries = childEffects.flatMap((effect): EarlierEntry[] => {
    const entry = { ...effect, by: '', knownTo: {} };
    // The sub-agent that was held is gone, so the hold is spent only once the user has had an answer.
    if (effect.wasHeld) return isAnswered ? [{ ...entry, outcome: 'settled' }] : [];
    // A sub-agent that never answered may be asked again, and then knows nothing of what it had finished.
    return [isAnswered && !isUnknown && !effect.isUnknown ? { ...entry, outcome: 'settled' } : entry];
  });
  const { name: action, arguments: input } = toolCall;
  const isDelegation = childEffects.length > 0;
  const own = { key: callKey, action, input, result: content, isUnknown, by: '', knownTo: {}, isDelegation };
  // A hold goes with its turn, so each regeneration is held anew.
  if (wasHeld) return fate === 'replaced' ? [] : [{ ...own, outcome: 'warned' }];
  if (isUnknown) return [...entries, own];
  if (fate === 'replaced') return [...entries, callKey ? { ...own, outcome: 'replaced' } : own];
  return [
    ...entries,
    isAnswered || !callKey ? { ...own, outcome: 'settled' } : { ...own, knownTo: { '': 0 } },
  ];
}

/** The side effects of a conversation, from the first that a new call may be held for. */
export function earlierEntries(messages: readonly Message[]): EarlierEntry[] {
  const kept = messages.slice(0, -1).findLastIndex(({ isReplaced }) => !isReplaced) + 1;
  const answered = answeredLength(messages.slice(0, kept));
  const fateAt = (at: number): Fate => (at < answered ? 'answered' : at < kept ? 'unanswered' : 'replaced');
  const first = messages.findIndex((message, at) => at >= answered || hasUnknown(message));
  if (first < 0) return [];
  return messages.slice(first).flatMap((message, at) => entriesIn(message, fateAt(first + at)));
}

/** Whether a side effect with no result may still be at work: one of the last answered turn, or of any since. */
export function hasRecentUnknown(messages: readonly Message[]): boolean {
  const start = messages.slice(0, answeredLength(messages)).findLastIndex(beginsTurn);
  return messages.slice(start + 1).some(hasUnknown);
}
