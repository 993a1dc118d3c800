import { isRecord } from '../core/json/values.js';
import type { Decisions, PendingAction } from './run.js';

/** Any pending call can be refused. Otherwise the client's own needs a result, and any other an approval. */
export function isDecisionOn(
  { runsOnClient }: PendingAction,
  decision: unknown,
): decision is Decisions[string] {
  if (decision === false || typeof decision === 'string') return true;
  return runsOnClient ? isRecord(decision) : decision === true;
}
