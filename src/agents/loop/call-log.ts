import { type CallEvent, CallTracker, endsCall, idOf } from '../../protocol/calls.js';
import { partsOfResult, type ResultPart } from '../../tools/results.js';
import type { Run } from '../run.js';
import { describeFailure, describeResult, wordingOf } from './feedback.js';
import type { RoundCall } from './state.js';

interface Entry {
  call: RoundCall;
  /** The name as the model wrote it. */
  written: string;
  isReady: boolean;
  isCancelled: boolean;
  hasStarted: boolean;
  startedAt: number;
  endedAt: number;
}

/** Follows the calls of one step through their events, and enters them in the run's history. */
export class CallLog {
  /** The ids of the calls that wait for a decision, each with whether the client is to run it. */
  readonly pending = new Map<string, boolean>();
  readonly #run: Run;
  readonly #entries: Entry[] = [];
  readonly #tracker: CallTracker<Entry>;
  #resultParts: ResultPart[] | undefined;

  /** `resumed` are the calls of an earlier run, whose results this one is to fill in. */
  constructor(run: Run, resumed: RoundCall[] = []) {
    this.#run = run;
    this.#tracker = new CallTracker(({ id, action }) => {
      const call = resumed.find((known) => known.id === id) ?? { ...idOf({ id }), action, input: null };
      const entry = {
        call,
        written: action,
        isReady: false,
        isCancelled: false,
        hasStarted: false,
        startedAt: 0,
        endedAt: 0,
      };
      this.#entries.push(entry);
      return entry;
    });
  }

  /** The calls that the step made, whole and not cancelled, each with its name as written. */
  get standing(): { call: RoundCall; written: string }[] {
    return this.#entries.filter(({ isReady, isCancelled }) => isReady && !isCancelled);
  }

  /** The next `toolResult` is for a tool that returned this. */
  noteReturned(result: unknown): void {
    this.#resultParts = partsOfResult(result);
  }

  note(event: CallEvent): void {
    const entry = this.#tracker.follow(event) ?? this.#entries.findLast(({ call }) => call.id === event.id);
    if (!entry || event.type === 'actionInputDelta') return;
    const { call } = entry;
    call.action = event.action;
    if (event.type === 'actionReady') {
      Object.assign(
        call,
        { input: event.input },
        event.unclosed && { unclosed: true },
        event.isCall && { isCall: true },
      );
      Object.assign(entry, { isReady: true, startedAt: Date.now() });
    } else if (event.type === 'toolStart') {
      Object.assign(entry, { hasStarted: true, startedAt: Date.now() });
    } else if (event.type === 'actionCancelled') {
      entry.isCancelled = true;
    } else if (event.type === 'toolResult') {
      call.result = describeResult(event.observation, this.#resultParts, this.#run);
    } else if (event.type === 'toolError') {
      call.result = describeFailure(event.error, this.#run);
    }
    if (endsCall(event)) entry.endedAt ||= Date.now();
  }

  /** Records every call that began or was refused. One that began and has no result may still have had its effect. */
  close(): void {
    const { state, options } = this.#run;
    for (const { call, hasStarted, startedAt, endedAt } of this.#entries) {
      const { action, input, result } = call;
      if (!result && (!hasStarted || this.pending.has(call.id!))) continue;
      state.toolHistory.push({
        ...idOf(call),
        iteration: state.iteration,
        action,
        input,
        observation: result?.text ?? wordingOf(options).unknownResult,
        success: result !== undefined && !result.error,
        ...(!result && { resultUnknown: true }),
        startedAt,
        endedAt: endedAt || Date.now(),
      });
    }
  }

  /** The step is being abandoned, so the calls that had not begun never will. */
  abandon(): void {
    const text = wordingOf(this.#run.options).notRun;
    for (const { call, hasStarted } of this.#entries)
      if (!hasStarted) call.result ??= { text, error: 'rejected' };
  }
}
