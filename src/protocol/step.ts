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

export interface ParseOptions {
  /** Where the step ends. Default `'end'`. */
  until?: 'end' | 'observation' | 'action';
  /** The field that the prompt left open. Default `'text'`. */
  start?: 'text' | 'thought' | 'reasoning';
  labels?: Labels;
  /** The most characters to accept. Default 16 Mi. */
  maxLength?: number;
}

export type DeltaType = 'reasoningDelta' | 'textDelta' | 'thoughtDelta' | 'actionInputDelta' | 'answerDelta';

export type StepEvent =
  | { type: 'reasoningDelta'; text: string }
  | { type: 'textDelta'; text: string }
  | { type: 'thoughtDelta'; text: string }
  | { type: 'actionStart'; action: string }
  | { type: 'actionInputDelta'; text: string }
  | { type: 'actionReady'; action: string; input: string | null }
  | { type: 'actionCancelled'; action: string }
  | { type: 'answerDelta'; text: string }
  | { type: 'finalAnswer'; text: string }
  | { type: 'settled'; step: Step; problems: Problem[] };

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
  | 'unclosed_reasoning'
  | 'invented_observation'
  | 'extra_action'
  | 'action_overruled'
  | 'cut_short';

/** A fault in the model's text that the parser read past. */
export interface Problem {
  code: ProblemCode;
  /** An index into the pushed text: the label concerned, or the text's end. */
  offset: number;
  /** Fit to send back to the model. */
  message: string;
}
