import { invalid } from '../common/errors.js';
import { isRecord } from '../core/json/values.js';
import { isDecisionOn } from '../protocol/decisions.js';
import type { Decisions, PendingAction, RunStart } from '../protocol/run.js';
import { hasEnded } from '../tools/call.js';
import { pendingOf } from './record.js';
import type { Run } from './run.js';

function checkDecisions(decisions: Decisions, pending: PendingAction[]): void {
  if (!isRecord(decisions))
    throw invalid('decisions must be an object, with true, false or a reason under each id');
  const stray = Object.keys(decisions).find((id) => !pending.some((call) => call.id === id));
  if (stray !== undefined) throw invalid(`No call with the id '${stray}' awaits a decision`);
  const undecided = pending.find((call) => !isDecisionOn(call, decisions[call.id]));
  if (!undecided) return;
  const { id, runsOnClient } = undecided;
  throw invalid(
    `The call '${id}' needs a decision: ${runsOnClient ? '{ result }, { error }' : 'true'}, false or a reason`,
  );
}

/** Gives each paused call its decisions, and says which calls the run goes on with. */
export function applyDecisions(run: Run, decisions: Decisions): RunStart['resumed'] {
  const { calls, hadOwnTools } = run.record.loop.open!;
  const paused = calls.filter(({ status }) => status === 'paused');
  const tools = run.tools();
  const unknown = paused.find(({ action }) => !hadOwnTools && !tools.has(action));
  if (unknown) throw invalid(`The snapshot is from another agent: this one has no tool '${unknown.action}'`);
  const pending = pendingOf(run.record);
  checkDecisions(decisions, pending);
  for (const call of paused)
    call.decisions = Object.fromEntries(call.pending!.map(({ id }) => [id, decisions[id]!]));

  const open = [...calls.filter((call) => !hasEnded(call)), ...pending.filter(({ id }) => id.includes('/'))];
  return open.map(({ id, action, input }) => {
    const wasAsked = pending.some((call) => call.id === id && !call.runsOnClient);
    return { id, action, input, ...(wasAsked && { approved: decisions[id] === true }) };
  });
}
