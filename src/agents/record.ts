import { withLazy } from '../common/lazy.js';
import { copyOf, isRecord } from '../core/json/values.js';
import type { Message } from '../protocol/model.js';
import type { ErrorKind, PendingAction, RunStart, RunState } from '../protocol/run.js';
import type { Call } from '../tools/call.js';
import { emptyLog, type StoredLog } from './side-effects/stored-log.js';

/** One reply that was no answer, and what the model is told in return. */
export interface Round {
  /** Its `toolCalls` are `calls`, in the same order. */
  reply: Message;
  calls: Call[];
  /** What was wrong with the reply itself. */
  note?: string;
  /** The note counts as a mistake of format. */
  isMistake?: boolean;
  /** `beforeStep` chose its tools, and so is asked for them again after a pause. */
  hadOwnTools?: true;
  /** Once it has paused: the side effects that its request did not show. */
  hiddenKeys?: string[];
}

export interface LoopState {
  /** Takes the place of the text of the user's last message. */
  task?: string;
  /** Where in the run's messages the loop begins, and where each of its rounds does. */
  from: number;
  rounds: number[];
  mistakes: Partial<Record<ErrorKind, number>>;
  /** How often each call, and each tool's failure, has come since the run last did something new. */
  streaks: Record<string, number>;
  /** The round whose calls do not all have a result yet. */
  open?: Round;
}

/** All that a run knows, as plain JSON. It is what a snapshot stores. */
export interface RunRecord {
  agent: RunStart['agent'];
  task: string;
  traceId: string;
  /** The tools that the run is limited to, or null for all. */
  allow: readonly string[] | null;
  scope?: string;
  state: RunState;
  /** The conversation that the run began with. */
  input: Message[];
  /** What it has added. Messages are only ever appended. */
  messages: Message[];
  /** The keys of the calls that have succeeded. */
  succeeded: Record<string, true>;
  /** A sub-agent writes to its parent's, and leaves its own empty. */
  sideEffects: StoredLog;
  /** What hooks have stored since the last reply. The next one takes it. */
  newMemo?: Record<string, unknown>;
  /** The latest loop. */
  loop: LoopState;
  /** Where the agent's strategy has got to. */
  strategy?: unknown;
}

export function newLoop(from: number, task?: string): LoopState {
  return { task, from, rounds: [], mistakes: {}, streaks: {} };
}

export function newRecord(given: Pick<RunRecord, 'agent' | 'traceId' | 'scope' | 'input'>): RunRecord {
  const usage = { inputTokens: 0, outputTokens: 0 };
  return {
    ...given,
    task: given.input.at(-1)!.content,
    allow: null,
    state: { iteration: 0, step: null, toolHistory: [], errors: {}, usage, usageByModel: {} },
    messages: [],
    succeeded: {},
    sideEffects: emptyLog(),
    loop: newLoop(0),
  };
}

/** A copy for a user's function. The history, which only grows, is copied when it is read. */
export function copyOfState({ toolHistory, ...state }: RunState): RunState {
  const { length } = toolHistory;
  return withLazy(copyOf(state), 'toolHistory', () => copyOf(toolHistory.slice(0, length)));
}

export function memoOf({ newMemo, input, messages }: RunRecord): Record<string, unknown> {
  return newMemo ?? [...input, ...messages].map(({ memo }) => memo).findLast(isRecord) ?? {};
}

/** Appends a reply, and whatever answers it. */
export function append(record: RunRecord, [reply, ...results]: Message[]): void {
  record.messages.push(record.newMemo ? { ...reply!, memo: record.newMemo } : reply!, ...results);
  record.newMemo = undefined;
}

export function pendingOf({ loop }: RunRecord): PendingAction[] {
  return loop.open?.calls.flatMap(({ status, pending }) => (status === 'paused' ? pending! : [])) ?? [];
}
