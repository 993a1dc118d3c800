import type { Outcome, PendingAction } from '../../protocol/run.js';

export interface ProsePart {
  /** `text` is text before any label, or prose beside a call. */
  type: 'reasoning' | 'text' | 'thought' | 'reflection';
  text: string;
  isStreaming: boolean;
}

export interface ToolPart {
  type: 'tool';
  id: string;
  action: string;
  input: string;
  status: 'writing' | 'ready' | 'running' | 'done' | 'failed' | 'cancelled';
  /** The observation, or the error's message. */
  output: string | null;
  /** The value that the tool gave, and the latest that it reported on the way. */
  result?: unknown;
  progress?: unknown;
  /** The run of the sub-agent that it called. */
  child?: Turn;
  /** It failed because the user refused it. */
  isDenied?: true;
  /** It failed, but may have had its effect all the same. */
  resultUnknown?: true;
  /** These come from `toolStart`. */
  sideEffects?: true;
  prefetched?: true;
  byProvider?: true;
}

export interface PlanItem {
  text: string;
  /** It has `failed` if it has no result, or if its last call to some tool failed. */
  status: 'waiting' | 'running' | 'done' | 'failed' | 'cancelled';
  result: string;
  /** Once it has begun: the index in the turn's `parts` at which its own begin. */
  firstPart?: number;
}

export interface PlanPart {
  type: 'plan';
  steps: PlanItem[];
}

/** Something to render on the way to the answer. Later releases may add types. */
export type Part =
  | ProsePart
  | ToolPart
  | PlanPart
  | { type: 'source'; url: string; title?: string }
  | { type: 'recovery'; message: string }
  | { type: 'rejected'; trial: number; answer: string | null; feedback: string | null };

/** One run, or one step outside a run. */
export interface Turn {
  task: string | null;
  /** The run's, which decisions on its pause must name. */
  traceId?: string;
  parts: Part[];
  answer: string;
  status: 'streaming' | 'paused' | 'done' | 'error';
  outcome: Outcome | null;
  error: string | null;
  /** While it is `paused`: the calls that it waits for. The run goes on in this turn if it is resumed. */
  pending?: PendingAction[];
}

export type Conversation = readonly Turn[];

/** What a user is told of a side effect that has no result. */
export const MAY_HAVE_RUN = 'It may have run: its result is not known';
