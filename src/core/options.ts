import { checkCounts } from '../common/checks.js';
import { invalid } from '../common/errors.js';
import type { ParseOptions } from '../protocol/step.js';
import type { DialectGrammar } from './sink.js';

export const UNTIL = ['end', 'observation', 'action'];
export const START = ['text', 'thought', 'reasoning'];
export const SEVERAL_ACTIONS = 16;

/** What an agent's loop adds to the options. */
export interface StepOptions extends ParseOptions {
  /** Keeps ids apart from those of the run's other steps. */
  idPrefix?: string;
  /** Even a step of one action has ids, since approvals go by them. */
  needsIds?: boolean;
  /** There is a tool named `finish`, so that name is no way to answer. */
  hasFinishTool?: boolean;
  /** Tools were offered natively, so an `Action:` line counts only if the reply makes no real call. */
  prefersNative?: boolean;
}

export function maxActionsOf({ maxActions, dialect }: ParseOptions): number {
  return maxActions ?? (dialect ? SEVERAL_ACTIONS : 1);
}

export function readsLabels({ labels, dialect }: ParseOptions): boolean {
  return labels !== false && !dialect;
}

/** Refuses bad options, and gives the length limit. */
export function checkOptions({
  until,
  start,
  dialect,
  maxActions,
  maxLength = 2 ** 24,
}: ParseOptions): number {
  if (until !== undefined && !UNTIL.includes(until))
    throw invalid(`until must be one of ${UNTIL.join(', ')}`);
  if (start !== undefined && !START.includes(start))
    throw invalid(`start must be one of ${START.join(', ')}`);
  if (dialect !== undefined && !(dialect as Partial<DialectGrammar> | null)?.open)
    throw invalid('dialect must come from stepstream/dialects, and be called, as in hermes()');
  if (maxActions !== undefined) checkCounts({ maxActions }, 1);
  if (!(maxLength > 0)) throw invalid('maxLength must be a positive number');
  return maxLength;
}
