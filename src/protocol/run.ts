import type { Observable } from 'rxjs';
import type { Message, Usage } from './model.js';
import type { Action, Step, StepEvent } from './step.js';

export type ToolEvent =
  | { type: 'inputRepaired'; id?: string; action: string; input: string | null; repaired: string }
  | { type: 'toolStart'; id?: string; action: string; input: string | null }
  | { type: 'toolResult'; id?: string; action: string; observation: string }
  | { type: 'toolError'; id?: string; action: string; error: Error };

export type ErrorKind = 'format' | 'unknownTool' | 'invalidInput' | 'rejected' | 'toolFailed' | 'plan';

/** Why a run ended. Later releases may add reasons. */
export type Outcome =
  | 'answered'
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

export interface ToolRecord {
  id?: string;
  iteration: number;
  action: string;
  input: string | null;
  /** What the model was told. */
  observation: string;
  success: boolean;
  /** The tool started, but was stopped before it ended. It may have had its effect. */
  resultUnknown?: true;
  /** Milliseconds since the epoch. */
  startedAt: number;
  endedAt: number;
}

export interface RunState {
  /** The number of ReAct steps begun. */
  iteration: number;
  /** The latest settled step. */
  step: Step | null;
  toolHistory: ToolRecord[];
  errors: Partial<Record<ErrorKind, number>>;
  /** The sum of what providers reported. */
  usage: Usage;
  /** A reply ended before its provider had reported all that it used, so `usage` is a lower bound. */
  usageIncomplete?: true;
}

export interface RunEnd {
  type: 'runEnd';
  outcome: Outcome;
  answer: string | null;
  state: RunState;
}

type LoopEvent =
  | { type: 'runStart'; agent: 'react' | 'plan' | 'reflexion'; task: string; traceId: string }
  | { type: 'stepStart'; iteration: number }
  | { type: 'modelReply'; text: string }
  | { type: 'recovery'; kind: ErrorKind; message: string }
  | { type: 'warning'; message: string }
  | RunEnd;

type PlanEvent =
  | { type: 'planStep'; index: number; text: string }
  | { type: 'plan'; steps: string[] }
  | { type: 'planStepStart'; index: number; text: string }
  | { type: 'planStepDelta'; text: string }
  | { type: 'planStepEnd'; index: number; text: string; outcome: Outcome; result: string | null }
  | { type: 'planRevised'; steps: string[] };

type TrialEvent =
  | { type: 'trialStart'; trial: number }
  | { type: 'trialEnd'; trial: number; accepted: boolean; answer: string | null; feedback: string | null }
  | { type: 'reflectionDelta'; text: string }
  | { type: 'reflection'; trial: number; text: string };

/** Everything that a run can emit. Later releases may add types, so ignore those you do not know. */
export type AgentEvent = StepEvent | ToolEvent | LoopEvent | PlanEvent | TrialEvent;

/** A call that a paused run waits for: for its approval, or with `runsOnClient` for its result. */
export interface PendingAction extends Action {
  runsOnClient?: true;
}

/** By a pending call's id: `true`, `false`, the reason for a refusal, or the result of a tool that the client ran. */
export type Decisions = Readonly<Record<string, boolean | string | { result: unknown }>>;

/** A paused run, as plain JSON. It holds the whole conversation, so keep it on the server. */
export interface Snapshot {
  version: number;
}

export interface AgentRunStart {
  type: 'runStart';
  agent: 'agent';
  task: string;
  traceId: string;
  /** In a resumed run: the calls that the pause left open, and the decision on each that needed one. */
  resumed?: (Action & { approved?: boolean })[];
}

export interface AgentRunEnd<Output = unknown> extends Omit<RunEnd, 'outcome'> {
  outcome: Outcome | 'paused';
  /** What this run added to the conversation, fit to append to its input. */
  messages: Message[];
  /** The answer, as the `output` schema read it. */
  output?: Output;
  /** When paused: the calls that await approval, and what `resume` needs. */
  pending?: PendingAction[];
  snapshot?: Snapshot;
}

/** Everything that a run of `createAgent` can emit. */
export type RunEvent<Output = unknown> =
  Exclude<AgentEvent, { type: 'runStart' | 'runEnd' }> | AgentRunStart | AgentRunEnd<Output>;

/** An event of any agent. */
export type AnyEvent = AgentEvent | RunEvent;

/** An operator that only watches, and so suits the runs of any agent. */
export type RunObserver = <Event extends AnyEvent>(events: Observable<Event>) => Observable<Event>;

declare module '../common/errors.js' {
  interface StepstreamError {
    /** Of a run that failed: its state, and what it had added to the conversation. */
    state?: RunState;
    messages?: Message[];
  }
}
