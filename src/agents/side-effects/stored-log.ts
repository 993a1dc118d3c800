import type { SideEffect } from '../../protocol/model.js';

/** An agent within a run: `''` for the run's own, and otherwise the ids of the calls that lead to it, each with a `/`. */
export type AgentPath = string;

/** The latest attempt at one side effect. */
export interface LogEntry extends SideEffect {
  by: AgentPath;
  /**
   * The runs whose model has been told how it went, each with the first step that may repeat it. For others it is held.
   * The outermost run is `''`, and a sub-agent's is its `traceId`.
   */
  knownTo: Record<string, number>;
  /** The log's `started` when this was written, or -1 if others had followed it before this run. */
  startedThen?: number;
  /** Some attempt at it has ended, so it is no longer new. */
  hasEnded?: boolean;
  /** It was made in an earlier turn. */
  isEarlier?: boolean;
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
  /** How many side effects have started, delegations aside. */
  started: number;
  /** Some side effect has ended with no result, and may still be at work. */
  hasUnknown: boolean;
}

export function emptyLog(): StoredLog {
  return { entries: {}, migrated: [], repeats: {}, started: 0, hasUnknown: false };
}
