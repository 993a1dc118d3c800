/** One turn of a ReAct model. */
export interface Step {
  /** `''` where there is none. */
  thought: string;
  action: string | null;
  action_input: string | null;
  final_answer: string | null;
  /** When true, `action` and `action_input` are null. */
  is_final: boolean;
}

/** Label words without the colon. A list replaces that field's default. */
export interface Labels {
  thought?: readonly string[];
  action?: readonly string[];
  input?: readonly string[];
  answer?: readonly string[];
  observation?: readonly string[];
}

/** How a family of models writes its tool calls. `stepstream/dialects` makes them. */
export interface Dialect {
  readonly name: string;
}

/** Pairs of tags between which a model writes its reasoning. */
export type ReasoningTags = readonly (readonly [opener: string, closer: string])[];

export interface ParseOptions {
  /** Where the step ends. Default `'end'`. */
  until?: 'end' | 'observation' | 'action';
  /** The field that the prompt left open. Default `'text'`. */
  start?: 'text' | 'thought' | 'reasoning';
  /** With `false` no label is read, and prose is addressed to the user. */
  labels?: Labels | false;
  /** Reads tool calls written in a model's own markup. It implies `labels: false`. */
  dialect?: Dialect;
  /** Replaces the built-in list, which has `<think>` and its like. With `[]`, such tags are plain text. */
  reasoningTags?: ReasoningTags;
  /** The most actions in a step. Default 1 for labelled ones, and 16 for all others. */
  maxActions?: number;
  /** The most characters to accept. Default 16 Mi. */
  maxLength?: number;
}

/** A request for a tool, as the model wrote it. */
export interface Action {
  id: string;
  action: string;
  input: string | null;
  /** It may be an example or a draft, so no tool with side effects runs on it. */
  doubtful?: true;
}

export type DeltaType = 'reasoningDelta' | 'textDelta' | 'thoughtDelta' | 'actionInputDelta' | 'answerDelta';

export type StepEvent =
  | { type: 'reasoningDelta'; text: string }
  | { type: 'textDelta'; text: string }
  | { type: 'thoughtDelta'; text: string }
  | { type: 'actionStart'; id: string; action: string; dynamic?: true }
  | { type: 'actionInputDelta'; id: string; text: string }
  | { type: 'actionReady'; id: string; action: string; input: string | null; unclosed?: true; isCall?: true }
  | { type: 'actionCancelled'; id: string; action: string }
  | { type: 'answerDelta'; text: string }
  | { type: 'answerCancelled' }
  | { type: 'finalAnswer'; text: string }
  | { type: 'source'; url: string; title?: string }
  | Settled;

export interface Settled {
  type: 'settled';
  step: Step;
  problems: Problem[];
  actions: Action[];
  /** The id of the first action that follows a call which could not be read. */
  lostBefore?: string;
}

export type Listener = (event: StepEvent) => void;

export interface StepParser {
  /** Reads more text. Text after the step has settled (see `until`) is ignored. */
  push(chunk: string): void;
  /** Marks the text as complete and gives the step. */
  end(): Step;
}

export type ProblemCode =
  | 'no_label'
  | 'no_action'
  | 'missing_action_name'
  | 'input_without_action'
  | 'unclosed_input'
  | 'ambiguous_input'
  | 'malformed_call'
  | 'unclosed_reasoning'
  | 'invented_observation'
  | 'extra_action'
  | 'action_overruled'
  | 'cut_short';

/** The problems of a call that was begun and could not be read. */
export const UNREAD_CALL: readonly ProblemCode[] = ['unclosed_input', 'ambiguous_input', 'malformed_call'];

/** A fault in the model's text that the parser read past. */
export interface Problem {
  code: ProblemCode;
  /** An index into the pushed text: the label concerned, or the text's end. */
  offset: number;
  /** Fit to send back to the model. */
  message: string;
}

declare module '../common/errors.js' {
  interface StepstreamError {
    /** What had been read when a step was cut short. */
    step?: Step;
  }
}
