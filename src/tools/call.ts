import { mayHaveRun } from '../protocol/calls.js';
import type { FilePart, ImagePart, SideEffect } from '../protocol/model.js';
import type { Decisions, ErrorKind, PendingAction, Snapshot } from '../protocol/run.js';
import type { Action } from '../protocol/step.js';

/** What the model is told of a call. */
export interface CallFeedback {
  text: string;
  /** `held` is no mistake of the model's: it is asked whether it means a repeat. */
  error?: ErrorKind | 'held';
  attachments?: (ImagePart | FilePart)[];
}

/** An action and all that has become of it, as plain JSON. `action` is the tool's real name. */
export interface Call extends Action {
  /** The name as the model wrote it. */
  written: string;
  status: 'writing' | 'waiting' | 'running' | 'paused' | 'done' | 'failed' | 'cancelled';
  sideEffects: boolean;
  unclosed?: true;
  /** The input stood in parentheses, where `a=1` is a keyword argument. */
  isCall?: true;
  repaired?: string;
  /** In an agent, once its arguments have been read: see `callKey`. */
  key?: string;
  /** Milliseconds since the epoch. `startedAt` is there only if the tool began. */
  startedAt?: number;
  endedAt?: number;
  /** What a paused call waits for: a decision on itself, or on the calls of its sub-agent, whose pause is `saved`. */
  pending?: PendingAction[];
  saved?: Snapshot;
  decisions?: Decisions;
  told?: CallFeedback;
  /** The tool ended with an error of its own, and not by a time-out or a stop. */
  threw?: true;
  /** It failed, or follows a call that could not be read, so its reply's side effects from here on are skipped. */
  isLost?: true;
  /** It was refused, because it has run as often as it may. */
  isRepeat?: true;
  /** The side effects of its sub-agent, at any depth, by their keys. */
  childEffects?: Record<string, SideEffect>;
  /** The whole result of a tool that `isAnswer`. */
  answer?: string;
}

export function hasEnded({ status }: Call): boolean {
  return status === 'done' || status === 'failed' || status === 'cancelled';
}

export function isDoneByClient({ id, decisions }: Call): boolean {
  return typeof decisions?.[id] === 'object';
}

/** The tool has begun, or the call has been handed to the client, which runs it at once. */
export function hasStarted({ startedAt, pending }: Call): boolean {
  return startedAt !== undefined || pending?.some(({ runsOnClient }) => runsOnClient) === true;
}

/** Whether the call may have had an effect that no result confirms. The same call is then held once. */
export function mayHaveActed(call: Call): boolean {
  return mayHaveRun(call.status, call.sideEffects || call.childEffects !== undefined, hasStarted(call));
}

/** It may have run, and there is not even an error of the tool's own to show for it. */
export function isResultUnknown(call: Call): boolean {
  return mayHaveActed(call) && !call.threw;
}

/** What the tool of a sub-agent returns when that agent has paused. */
export class SubagentPause {
  readonly pending: PendingAction[];
  readonly snapshot: Snapshot;

  constructor(pending: PendingAction[], snapshot: Snapshot) {
    this.pending = pending;
    this.snapshot = snapshot;
  }
}
