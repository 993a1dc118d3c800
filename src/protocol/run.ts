import type { Observable } from 'rxjs';
import type { FinishChunk, Message, ModelInfo, Usage } from './model.js';
import type { Action, Step, StepEvent } from './step.js';

export type ToolEvent =
  | { type: 'inputRepaired'; id: string; action: string; input: string | null; repaired: string }
  | ToolStart
  | { type: 'toolProgress'; id: string; action: string; data: unknown }
  | { type: 'toolResult'; id: string; action: string; observation: string; result: unknown }
  | { type: 'toolError'; id: string; action: string; error: Error; resultUnknown?: true }
  | { type: 'childEvent'; id: string; event: RunEvent }
  | { type: 'warning'; message: string };

export interface ToolStart {
  type: 'toolStart';
  id: string;
  action: string;
  input: string | null;
  sideEffects?: true;
  /** The call was guessed, and began `leadMs` before this. */
  prefetched?: true;
  leadMs?: number;
  /** The guess had already ended, after running this long. */
  ranMs?: number;
  /** The provider ran it, as part of its reply. */
  byProvider?: true;
}

export type ErrorKind = 'format' | 'unknownTool' | 'invalidInput' | 'rejected' | 'toolFailed' | 'plan';

/** Why a run ended. Later releases may add reasons. */
export type Outcome =
  | 'answered'
  | 'paused'
  | 'maxSteps'
  | 'repeating'
  | 'toolFailed'
  | 'maxRecoveries'
  | 'deadline'
  | 'aborted'
  | 'stopWhen'
  | 'invalidPlan'
  | 'maxPlanSteps'
  | 'maxReplans'
  | 'maxTrials';

/** The outcomes with neither an answer nor a way to go on. */
export type StopReason = Exclude<Outcome, 'answered' | 'paused'>;

export interface ToolRecord {
  id: string;
  iteration: number;
  action: string;
  input: string | null;
  /** What the model was told. */
  observation: string;
  success: boolean;
  /** The tool started, but was stopped or timed out before it ended. It may have had its effect. */
  resultUnknown?: true;
  /** Milliseconds since the epoch. */
  startedAt: number;
  endedAt: number;
}

export interface RunState {
  /** The number of steps begun. */
  iteration: number;
  /** The latest settled step. */
  step: Step | null;
  toolHistory: ToolRecord[];
  errors: Partial<Record<ErrorKind, number>>;
  /** The sum of what providers reported. */
  usage: Usage;
  /** The same, by the model's name. A model that gives none is `unknown`. */
  usageByModel: Record<string, Usage>;
  /** A reply ended before its provider had reported all that it used, so `usage` is a lower bound. */
  usageIncomplete?: true;
  /** With `prefetch`: the guesses whose tool began, and those whose result a real call got. */
  prefetch?: { started: number; used: number };
}

/** A call that a paused run waits for: for its approval, or with `runsOnClient` for its result. */
export interface PendingAction extends Action {
  /** The JSON that a sloppy `input` was read as, which is what the tool will get. */
  repaired?: string;
  runsOnClient?: true;
}

/** By a pending call's id: `true`, `false`, the reason for a refusal, or how a tool that the client ran has ended. */
export type Decisions = Readonly<
  Record<string, boolean | string | { result: unknown; error?: undefined } | { error: string }>
>;

/** A paused run, as plain JSON. It holds the whole conversation, so keep it on the server. */
export interface Snapshot {
  version: number;
}

/** What a run has added to the conversation so far. */
export interface Checkpoint {
  readonly messages: readonly Message[];
  /** The round in progress, as it would stand if the run ended now. */
  readonly open: readonly Message[];
  /** The messages of `[...messages, ...open]` that are new or differ since the run's previous checkpoint. */
  changes: { index: number; message: Message }[];
  /** A side effect of this run or a sub-agent has started, is about to, or has been handed to the client. */
  hasActed: boolean;
}

export interface RunStart {
  type: 'runStart';
  agent: 'agent' | 'react' | 'plan' | 'reflexion';
  name?: string;
  task: string;
  traceId: string;
  conversationId?: string;
  /** In a resumed run: the calls that the pause left open, and the decision on each that needed one. */
  resumed?: (Action & { approved?: boolean })[];
}

/** The fields that depend on how a run ended. */
export type RunResult<Output = unknown> =
  | {
      outcome: 'answered';
      answer: string;
      /** The answer, as the `output` option read it. An agent without that option leaves it out. */
      output: string extends Output ? Output | undefined : Output;
      pending?: undefined;
      snapshot?: undefined;
      checkpoint?: undefined;
    }
  | {
      outcome: 'paused';
      answer: null;
      output?: undefined;
      /** The calls that await a decision. */
      pending: PendingAction[];
      /** What `resume` needs. */
      snapshot: Snapshot;
      /** What stands if the run is never resumed. */
      checkpoint: Checkpoint;
    }
  | {
      outcome: StopReason;
      answer: null;
      output?: undefined;
      pending?: undefined;
      snapshot?: undefined;
      checkpoint?: undefined;
    };

/** A run's last event. Its `outcome` narrows the other fields. */
export type RunEnd<Output = unknown> = RunResult<Output> & {
  type: 'runEnd';
  state: RunState;
  /** What this run added to the conversation, fit to append to its input. */
  messages: Message[];
  usageIncomplete?: true;
};

/** A request has ended, or is no longer read. */
export interface ModelEnd {
  type: 'modelEnd';
  id: number;
  /** The model that replied, where it said so. */
  model?: string;
  usage?: Usage;
  usageByModel: Record<string, Usage>;
  usageIncomplete?: true;
  finishReason?: FinishChunk['reason'];
  error?: Error;
}

/** What became of a guess. */
export interface GuessEnd extends Action {
  type: 'guessEnd';
  outcome: 'used' | 'unused' | 'failed';
  /** How long its tool ran. */
  ms: number;
}

type LoopEvent =
  | { type: 'stepStart'; iteration: number }
  | ({ type: 'modelStart'; id: number } & Partial<ModelInfo>)
  | ModelEnd
  | { type: 'guessStart'; id: string; action: string; input: string | null }
  | GuessEnd
  | { type: 'modelReply'; text: string }
  | { type: 'recovery'; kind: ErrorKind; message: string };

type PlanEvent =
  | { type: 'planStep'; index: number; text: string }
  | { type: 'plan'; steps: string[] }
  | { type: 'planStepStart'; index: number; text: string }
  | { type: 'planStepDelta'; text: string }
  | { type: 'planStepEnd'; index: number; text: string; outcome: Outcome; result: string | null }
  | { type: 'planRevised'; steps: string[] };

type TrialEvent =
  | { type: 'trialStart'; trial: number }
  | {
      type: 'trialEnd';
      trial: number;
      accepted: boolean;
      answer: string | null;
      feedback: string | null;
      error?: Error;
    }
  | { type: 'reflectionDelta'; text: string }
  | { type: 'reflection'; trial: number; text: string };

/** Everything that a run can emit. Later releases may add types, so ignore those you do not know. */
export type RunEvent<Output = unknown> =
  StepEvent | ToolEvent | RunStart | RunEnd<Output> | LoopEvent | PlanEvent | TrialEvent;

/** An operator that only watches, and so suits the runs of any agent. */
export type RunObserver = <Event extends RunEvent>(events: Observable<Event>) => Observable<Event>;

declare module '../common/errors.js' {
  interface StepstreamError {
    /** Of a run that failed: its state, and what it had added to the conversation. */
    state?: RunState;
    messages?: Message[];
  }
}
