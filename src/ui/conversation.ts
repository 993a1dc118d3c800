import type { Outcome, PendingAction } from '../protocol/run.js';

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
}

export interface PlanItem {
  text: string;
  status: 'waiting' | 'running' | 'done' | 'failed' | 'cancelled';
  result: string;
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
  | { type: 'recovery'; message: string }
  | { type: 'rejected'; trial: number; answer: string | null; feedback: string | null };

/** One run, or one step outside a run. */
export interface Turn {
  task: string | null;
  parts: Part[];
  answer: string;
  status: 'streaming' | 'done' | 'error';
  outcome: Outcome | null;
  error: string | null;
  /** The run has paused for these calls. It has no outcome yet, and goes on in this turn if it is resumed. */
  pending?: PendingAction[];
}

export type Conversation = readonly Turn[];
