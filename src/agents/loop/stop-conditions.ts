import { fingerprint } from '../../common/hash.js';
import type { ErrorKind, StopReason } from '../../protocol/run.js';
import type { Call } from '../../tools/call.js';
import { DEFAULT_MAX_REPEATS } from '../options.js';
import type { Round } from '../record.js';
import type { Run } from '../run.js';

/** A call that ended before an older snapshot was written has no key, and counts as new. */
const keyOf = ({ key, id }: Call): string => key ?? id;

/** Each kind of mistake in a round, with the first thing that the model is told of it. */
export function mistakesOf({ calls, note, isMistake }: Round): Map<ErrorKind, string> {
  const mistakes = new Map<ErrorKind, string>(isMistake ? [['format', note!]] : []);
  for (const { told } of calls)
    if (told?.error && told.error !== 'held' && !mistakes.has(told.error))
      mistakes.set(told.error, told.text);
  return mistakes;
}

/** Counts a round in, and says why the loop should not go on after it, if there is a reason. */
export function countRound({ record, options }: Run, round: Round): StopReason | undefined {
  const { maxSteps = 20, maxRecoveries = 3, maxRepeats = DEFAULT_MAX_REPEATS, maxToolFailures = 2 } = options;
  const { loop, succeeded } = record;
  const done = round.calls.filter(({ status }) => status === 'done');
  if (done.some((call) => !succeeded[keyOf(call)])) loop.streaks = {};
  for (const call of done) succeeded[keyOf(call)] = true;

  const count = (counts: Record<string, number>, names: string[]): number[] => {
    for (const name of names) counts[name] = (counts[name] ?? 0) + 1;
    return names.map((name) => counts[name]!);
  };
  const failed = round.calls.filter(({ told }) => told?.error === 'toolFailed');
  const failures = count(loop.streaks, [...new Set(failed.map(({ action }) => `toolFailed ${action}`))]);
  const mistakes = count(
    loop.mistakes,
    [...mistakesOf(round).keys()].filter((kind) => kind !== 'toolFailed'),
  );
  // A read is a repeat only if it gave the same again, and then once a round. A side effect always is.
  const reads = done.filter(({ sideEffects }) => !sideEffects);
  const repeats = count(loop.streaks, [
    ...new Set(reads.map((call) => fingerprint(JSON.stringify([keyOf(call), call.told])))),
    ...done.filter(({ sideEffects }) => sideEffects).map(keyOf),
  ]);

  if (failures.some((times) => times > maxToolFailures)) return 'toolFailed';
  if (mistakes.some((times) => times > maxRecoveries))
    return round.calls.some(({ isRepeat }) => isRepeat) ? 'repeating' : 'maxRecoveries';
  // A round that repeats one call but makes a new one beside it is still getting somewhere.
  if (repeats.length && repeats.every((times) => times >= maxRepeats)) return 'repeating';
  return loop.rounds.length >= maxSteps ? 'maxSteps' : undefined;
}
