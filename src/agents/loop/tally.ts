import { rejection, StepstreamError } from '../../common/errors.js';
import { fingerprint } from '../../common/hash.js';
import { canonicalInput } from '../../core/json/canonical.js';
import type { ErrorKind, Outcome } from '../../protocol/run.js';
import type { Call } from '../../tools/call.js';
import type { Failed } from '../../tools/run-call.js';
import type { Round, RunRecord } from '../record.js';
import type { Run } from '../run.js';
import { wordingOf } from './prompts.js';

const MAX_REPEATS = 3;

/** The same for two calls that ask for the same. */
function keyOf({ action, input, repaired }: Pick<Call, 'action' | 'input' | 'repaired'>): string {
  return fingerprint(JSON.stringify(action) + canonicalInput(repaired ?? input ?? ''));
}

/** The ending of a side effect that is not to run again now. */
export function holdOf({ record, options }: Run, call: Call): Failed | undefined {
  const wording = wordingOf(options);
  const key = keyOf(call);
  const deed = record.deeds[key];
  if (deed?.mustHold) {
    const error = new StepstreamError('action_held', wording.held(deed.told, deed.isUnknown));
    return { status: 'failed', error, ...(!deed.isUnknown && { wasDone: true }) };
  }
  const twins = record.loop.open!.calls.filter(
    (other) => other.status === 'done' && other.action === call.action && keyOf(other) === key,
  );
  const runs = (record.repeats[key] ?? 0) + twins.length;
  if (runs < (options.maxRepeats ?? MAX_REPEATS)) return undefined;
  return { status: 'failed', error: rejection(wording.repeated(runs)) };
}

/** Holds the side effects of earlier turns whose results are unknown, unless they have come again since. */
export function holdEarlier({ input, deeds }: RunRecord): void {
  const first = input.findIndex(({ resultUnknown }) => resultUnknown);
  for (const { toolCall, content: told, resultUnknown } of first < 0 ? [] : input.slice(first)) {
    if (!toolCall) continue;
    const call = { action: toolCall.name, input: toolCall.arguments };
    if (resultUnknown) deeds[keyOf(call)] = { ...call, told, isUnknown: true, mustHold: true };
    else if (Object.values(deeds).some(({ action }) => action === call.action)) delete deeds[keyOf(call)];
  }
}

/** Each kind of mistake in a round, with the first thing that the model is told of it. */
export function mistakesOf({ calls, note, isMistake }: Round): Map<ErrorKind, string> {
  const mistakes = new Map<ErrorKind, string>(isMistake ? [['format', note!]] : []);
  for (const { told } of calls)
    if (told?.error && told.error !== 'held' && !mistakes.has(told.error))
      mistakes.set(told.error, told.text);
  return mistakes;
}

function noteDeed({ deeds, repeats }: RunRecord, call: Call, key: string): void {
  const { action, input, told, resultUnknown: isUnknown = false } = call;
  if (told?.error === 'held') deeds[key]!.mustHold = false;
  if (!call.sideEffects || (call.status !== 'done' && !isUnknown)) return;
  repeats[key] = (repeats[key] ?? 0) + 1;
  deeds[key] = { action, input, told: told!.text, isUnknown, mustHold: isUnknown };
}

/** Counts a round in, and says why the loop should not go on after it, if there is a reason. */
export function countRound({ record, options }: Run, round: Round): Outcome | undefined {
  const { maxSteps = 8, maxRecoveries = 3, maxRepeats = MAX_REPEATS, maxToolFailures = 2 } = options;
  const { loop, succeeded } = record;
  const keys = new Map(round.calls.map((call) => [call, keyOf(call)]));
  const done = round.calls.filter(({ status }) => status === 'done');
  if (done.some((call) => !succeeded[keys.get(call)!])) {
    loop.streaks = {};
    record.repeats = {};
  }
  for (const call of done) succeeded[keys.get(call)!] = true;
  for (const [call, key] of keys) noteDeed(record, call, key);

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
    ...new Set(reads.map((call) => fingerprint(JSON.stringify([keys.get(call), call.told])))),
    ...done.filter(({ sideEffects }) => sideEffects).map((call) => keys.get(call)!),
  ]);

  if (failures.some((times) => times > maxToolFailures)) return 'toolFailed';
  if (mistakes.some((times) => times > maxRecoveries)) return 'maxRecoveries';
  // A round that repeats one call but makes a new one beside it is still getting somewhere.
  if (repeats.length && repeats.every((times) => times >= maxRepeats)) return 'repeating';
  return loop.rounds.length >= maxSteps ? 'maxSteps' : undefined;
}
