import type { Problem } from '../core/problems.js';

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
