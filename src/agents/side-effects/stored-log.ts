import type { Message, SideEffect } from '../../protocol/model.js';

/** An agent within a run: `''` for the run's own, and otherwise the ids of the calls that lead to it, each with a `/`. */
export type AgentPath = string;

/** The latest attempt at one side effect. */
export interface LogEntry extends SideEffect {
  by: AgentPath;
  /** The agents whose model knows how it went, each with the first step that may repeat it. For others it is held. */
  knownTo: Record<AgentPath, number>;
  /** Some attempt at it has ended, so it is no longer new. */
  hasEnded?: boolean;
  /** In a snapshot of version 2: what `repeats` has it under. */
  formerKey?: string;
}

/** The side effects of a run and its sub-agents, as plain JSON. */
export interface StoredLog {
  entries: Record<string, LogEntry>;
  /** From a snapshot of version 2, oldest first. They get their keys when their tool is next called. */
  migrated: LogEntry[];
  /** By key: how often a side effect has run since a new one succeeded. */
  repeats: Record<string, number>;
  /** Some side effect has ended with no result, and may still be at work. */
  hasUnknown: boolean;
}

export function emptyLog(): StoredLog {
  return { entries: {}, migrated: [], repeats: {}, hasUnknown: false };
}

/** What a message of an earlier turn says of a side effect. */
export interface EarlierEntry extends LogEntry {
  /** `held`: the model was warned then. `confirmed`: it got a result, so asking again means doing it again. */
  outcome?: 'held' | 'confirmed';
}

/** A call that was skipped or refused has no key. Older releases stored none at all, but did mark a time-out. */
function mayHaveActed({ resultUnknown, isError, callKey, wasHeld }: Message): boolean {
  return Boolean(resultUnknown ?? (isError && callKey && !wasHeld));
}

function entriesIn(message: Message): EarlierEntry[] {
  const { toolCall, content, callKey, isError, wasHeld, childEffects = [] } = message;
  const isUnknown = mayHaveActed(message);
  if (!toolCall || (isError && !isUnknown && !wasHeld)) return [];
  const own = { key: callKey, action: toolCall.name, input: toolCall.arguments, result: content, isUnknown };
  // A sub-agent that never answered may be asked again, and then knows nothing of what it had finished.
  return [...childEffects, own].map((effect) => {
    const outcome = wasHeld ? 'held' : isUnknown || effect.isUnknown ? undefined : 'confirmed';
    return { ...effect, by: '', knownTo: {}, outcome };
  });
}

/** The side effects of a conversation, from the first whose result is unknown. */
export function earlierEntries(messages: readonly Message[]): EarlierEntry[] {
  const first = messages.findIndex(
    (message) => mayHaveActed(message) || message.childEffects?.some(({ isUnknown }) => isUnknown),
  );
  return first < 0 ? [] : messages.slice(first).flatMap(entriesIn);
}
