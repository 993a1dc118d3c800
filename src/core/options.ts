import { checkCounts, checkKeys } from '../common/checks.js';
import { invalid } from '../common/errors.js';
import type { ParseOptions } from '../protocol/step.js';
import type { DialectGrammar } from './sink.js';
import { checkReasoningTags } from './text/tokens.js';

export const UNTIL = ['end', 'observation', 'action'];
export const START = ['text', 'thought', 'reasoning'];
export const SEVERAL_ACTIONS = 16;
export const PARSE_OPTIONS = [
  'until',
  'start',
  'labels',
  'dialect',
  'reasoningTags',
  'maxActions',
  'maxLength',
] as const;

/** What an agent's loop adds to the options. */
export interface StepOptions extends ParseOptions {
  /** Keeps ids apart from those of the run's other steps. */
  idPrefix?: string;
  /** There is a tool named `finish`, so that name is no way to answer. */
  hasFinishTool?: boolean;
  /** Tools were offered natively, so a real call may still follow the end of the text. */
  prefersNative?: boolean;
  /** Text under no label is the answer, unless a label or a call follows it. */
  acceptUnlabelled?: boolean;
  /** A call that the token limit cuts settles the step, so that the model can be told. */
  survivesCutCall?: boolean;
  /** Given the name of each action that an answer overrules. */
  onOverruled?: (name: string) => void;
}

export function maxActionsOf(options: ParseOptions): number {
  return options.maxActions ?? (readsLabels(options) ? 1 : SEVERAL_ACTIONS);
}

export function readsLabels({ labels, dialect }: ParseOptions): boolean {
  return labels !== false && !dialect;
}

/** For options that come from a user, who cannot give an agent's. */
export function ownOptions(options: ParseOptions | undefined): ParseOptions | undefined {
  if (options) checkKeys(options, PARSE_OPTIONS, 'The parser');
  return options;
}

/** Refuses bad options, and gives the length limit. */
export function checkOptions({
  until,
  start,
  dialect,
  reasoningTags,
  maxActions,
  maxLength = 2 ** 24,
}: ParseOptions): number {
  if (until !== undefined && !UNTIL.includes(until))
    throw invalid(`until must be one of ${UNTIL.join(', ')}`);
  if (start !== undefined && !START.includes(start))
    throw invalid(`start must be one of ${START.join(', ')}`);
  if (dialect !== undefined && !(dialect as Partial<DialectGrammar> | null)?.open)
    throw invalid('dialect must come from stepstream/dialects, and be called, as in hermes()');
  checkReasoningTags(reasoningTags);
  if (maxActions !== undefined) checkCounts({ maxActions }, 1);
  if (!(maxLength > 0)) throw invalid('maxLength must be a positive number');
  return maxLength;
}
