import { fingerprint } from '../../common/hash.js';
import type { ErrorKind, Outcome } from '../../protocol/run.js';
import type { AgentOptions } from '../options.js';
import type { LoopState, Round } from './state.js';

/** Counts a round in, and says why the loop should not go on after it, if there is a reason. */
export function stopReason(
  { tallies, rounds }: LoopState,
  round: Round,
  options: AgentOptions,
): Outcome | undefined {
  const { maxSteps = 8, maxRecoveries = 3, maxRepeats = 3, maxToolFailures = 2 } = options;
  /** Each key counts once a round. */
  const count = (keys: string[]): number[] =>
    [...new Set(keys)].map((key) => (tallies[key] = (tallies[key] ?? 0) + 1));

  const failed = round.calls.filter(({ result }) => result?.error === 'toolFailed');
  const failures = count(failed.map(({ action }) => `toolFailed ${action}`));
  const mistakes = count([...mistakesOf(round).keys()].filter((kind) => kind !== 'toolFailed'));
  const succeeded = round.calls.filter(({ result }) => !result?.error);
  const repeats = count(
    succeeded.map(({ action, input, result }) => fingerprint(JSON.stringify([action, input, result]))),
  );

  if (failures.some((times) => times > maxToolFailures)) return 'toolFailed';
  if (mistakes.some((times) => times > maxRecoveries)) return 'maxRecoveries';
  // A round that repeats one call but makes a new one beside it is still getting somewhere.
  if (repeats.length && repeats.every((times) => times >= maxRepeats)) return 'repeating';
  return rounds.length >= maxSteps ? 'maxSteps' : undefined;
}

/** Each kind of mistake in a round, with the first thing that the model is told of it. */
export function mistakesOf({ calls, note, isMistake }: Round): Map<ErrorKind, string> {
  const mistakes = new Map<ErrorKind, string>(isMistake ? [['format', note!]] : []);
  for (const { result } of calls)
    if (result?.error && !mistakes.has(result.error)) mistakes.set(result.error, result.text);
  return mistakes;
}
