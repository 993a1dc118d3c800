import type { Usage } from './model.js';
import type { Step, StepEvent } from './step.js';

export type ToolEvent =
  | { type: 'inputRepaired'; action: string; input: string | null; repaired: string }
  | { type: 'toolStart'; action: string; input: string | null }
  | { type: 'toolResult'; action: string; observation: string }
  | { type: 'toolError'; action: string; error: Error };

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
  iteration: number;
  action: string;
  input: string | null;
  /** What the model was told. */
  observation: string;
  success: boolean;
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
  /** The sum of what providers reported. A reply that was closed early reports nothing. */
  usage: Usage;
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
