import { type Call, isResultUnknown } from '../../tools/call.js';
import { append, type Round } from '../record.js';
import type { Run } from '../run.js';
import { roundMessages, feedbackOf } from './round-messages.js';

/** Enters in the run's history each call that began or was refused, and is not there yet. */
export function logCalls({ state, options, sideEffects }: Run, calls: readonly Call[]): void {
  const { iteration, toolHistory } = state;
  const ofStep = toolHistory.slice(toolHistory.findLastIndex((entry) => entry.iteration < iteration) + 1);
  const logged = new Set(ofStep.map(({ id }) => id));
  for (const call of calls) {
    const { id, action, input, told, endedAt = Date.now(), startedAt = endedAt } = call;
    if ((call.endedAt ?? call.startedAt) === undefined || logged.has(id)) continue;
    const observation = feedbackOf(call, options).text;
    const success = told !== undefined && !told.error;
    const entry = { id, iteration, action, input, observation, success, startedAt, endedAt };
    const isUnknown = isResultUnknown(call);
    if (isUnknown) sideEffects.noteUnknown();
    toolHistory.push(told && !isUnknown ? entry : { ...entry, resultUnknown: true });
  }
}

export function closeRound(run: Run, round: Round): void {
  const { loop, messages } = run.record;
  loop.open = undefined;
  loop.rounds.push(messages.length);
  append(run.record, roundMessages(round, run.options));
}

/** Keeps what the open round had said and done, so that the record is true and can be continued from. */
export function abandonRound(run: Run, round = run.record.loop.open): void {
  if (!round?.calls.length) return;
  logCalls(run, round.calls);
  closeRound(run, round);
}
