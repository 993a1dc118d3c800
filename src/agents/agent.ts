import { lastValueFrom, Observable, tap } from 'rxjs';
import { onAbort } from '../common/callbacks.js';
import { checkKeys } from '../common/checks.js';
import { invalid, StepstreamError } from '../common/errors.js';
import { randomHex } from '../common/hash.js';
import { fitsTimer } from '../common/timers.js';
import { logWarning } from '../protocol/calls.js';
import { checkMessages, upgradeMessage } from '../protocol/messages.js';
import type { Message } from '../protocol/model.js';
import type {
  Decisions,
  RunEnd,
  RunEvent,
  RunResult,
  RunStart,
  Snapshot,
  StopReason,
} from '../protocol/run.js';
import { checkGuards } from '../tools/guards.js';
import { applyDecisions } from './apply-decisions.js';
import { abandonRound } from './loop/round.js';
import { type AgentOptions, RESUME_OPTIONS, type RunOptions } from './options.js';
import { OutputReader } from './output.js';
import { append, newRecord, pendingOf, type RunRecord } from './record.js';
import { Run } from './run.js';
import { AGENT_TOOLS } from './side-effects/tool-origins.js';
import { readSnapshot, writeSnapshot } from './stored/snapshot.js';

/** The options of a run, which must give `context` if the agent's tools or guards need one. */
type RunArguments<Context> = unknown extends Context
  ? [options?: RunOptions<Context>]
  : [options: RunOptions<Context> & { context: Context }];

export interface Agent<Context = unknown, Output = string> {
  /** `input` is the user's message, or a conversation that ends with one. Each subscription is a run of its own. */
  run(input: string | readonly Message[], ...options: RunArguments<Context>): Observable<RunEvent<Output>>;
  /** Only the answer, or with `output` its value. Rejects with the code `no_answer` if the run ends without one. */
  ask(input: string | readonly Message[], ...options: RunArguments<Context>): Promise<Output>;
  /** Goes on from a pause. Each pending call needs `true`, `false` or the reason for refusing it, under its id. */
  resume(
    snapshot: Snapshot,
    decisions: Decisions,
    ...options: RunArguments<Context>
  ): Observable<RunEvent<Output>>;
}

export type AgentResult =
  | {
      outcome: 'answered';
      answer: string;
      output?: unknown;
      /** The message that holds the answer, as the model gave it. */
      reply?: Message;
    }
  | { outcome: 'paused'; answer: null }
  | { outcome: StopReason; answer: null };

/** Takes a run from where its record stands to an ending. All that must outlast a pause is in that record. */
export type Strategy = (run: Run, output: OutputReader | undefined) => Promise<AgentResult>;

export function noAnswer(end: RunEnd): StepstreamError {
  return new StepstreamError('no_answer', `The run ended without an answer: ${end.outcome}`, { cause: end });
}

function conversationOf(input: string | readonly Message[], history: readonly Message[] = []): Message[] {
  checkMessages(history, 'history');
  if (typeof input === 'string' ? !input.trim() : !input)
    throw invalid('A run needs a task, as text or as messages');
  const messages = typeof input === 'string' ? [{ role: 'user', content: input }] : input;
  checkMessages(messages, 'The input');
  if (messages.at(-1)?.role !== 'user') throw invalid("The input must end with the user's message");
  return [...history, ...messages].map(upgradeMessage);
}

function endRun(run: Run, result: AgentResult): void {
  const { record } = run;
  if (run.signal.aborted) return;
  if (result.outcome === 'answered') {
    const { reply = { role: 'assistant', content: result.answer }, ...answered } = result;
    append(record, [reply]);
    return run.end(answered as RunResult);
  }
  if (result.outcome !== 'paused') return run.end(result);
  const pause = {
    pending: pendingOf(record),
    snapshot: writeSnapshot(record),
    checkpoint: run.checkpointOfPause(),
  };
  record.loop.open = undefined;
  run.end({ ...result, ...pause });
}

/** An agent whose runs play `strategy`. The options have been checked. */
export function buildAgent<Context, Output>(
  agent: RunStart['agent'],
  settings: AgentOptions,
  strategy: Strategy,
): Agent<Context, Output> {
  const output = settings.output && new OutputReader(settings.output, settings);
  const options = output ? { ...settings, reasoningTags: output.reasoningTags } : settings;
  const { name, deadline = Infinity, observers = [] } = options;

  const observe = (
    given: RunOptions,
    open: () => RunRecord,
    decisions?: Decisions,
  ): Observable<RunEvent<Output>> => {
    const events = new Observable<RunEvent>((subscriber) => {
      checkGuards({ allow: given.allow, confirm: given.confirm });
      if (typeof (given.scope ?? '') !== 'string') throw invalid('scope must be text');
      const run = new Run(open(), options, given, subscriber);
      const { task, traceId } = run.record;
      const resumed = run.record.loop.open && applyDecisions(run, decisions!);
      // However the run stops, a round that it leaves open goes on record.
      onAbort(run.signal, () => abandonRound(run));
      run.emit({
        type: 'runStart',
        agent,
        task,
        traceId,
        ...(name && { name }),
        ...(given.conversationId && { conversationId: given.conversationId }),
        ...(resumed && { resumed }),
      });

      const stop = (outcome: StopReason) => (): void => run.end({ outcome, answer: null });
      const timer = fitsTimer(deadline) ? setTimeout(stop('deadline'), deadline) : undefined;
      subscriber.add(() => clearTimeout(timer));
      if (given.signal) subscriber.add(onAbort(given.signal, stop('aborted')));
      if (run.signal.aborted) return;
      strategy(run, output)
        .then((result) => endRun(run, result))
        .catch((error: unknown) => run.fail(error));
    });
    return observers.reduce((observed, observer) => observer(observed), events) as Observable<
      RunEvent<Output>
    >;
  };

  const run = (input: string | readonly Message[], given: RunOptions = {}): Observable<RunEvent<Output>> =>
    observe(given, () => {
      checkKeys(given, [...RESUME_OPTIONS, 'history'], 'run');
      const { traceId = randomHex(16), scope, history } = given;
      return newRecord({ agent, traceId, scope, input: conversationOf(input, history) });
    });

  const resume = (
    snapshot: Snapshot,
    decisions: Decisions,
    given: RunOptions = {},
  ): Observable<RunEvent<Output>> => {
    const open = (): RunRecord => {
      checkKeys(given, RESUME_OPTIONS, 'resume');
      const record = readSnapshot(snapshot);
      if (record.agent !== agent)
        throw invalid(`The snapshot is from another kind of agent: ${record.agent}`);
      return { ...record, traceId: given.traceId ?? record.traceId, scope: record.scope ?? given.scope };
    };
    return observe(given, open, decisions);
  };

  const ask = async (input: string | readonly Message[], given?: RunOptions): Promise<Output> => {
    // The caller sees no events, and would never hear of a warning.
    const events = run(input, given).pipe(tap(logWarning));
    const end = (await lastValueFrom(events)) as RunEnd;
    if (end.answer === null) throw noAnswer(end);
    return (output ? end.output : end.answer) as Output;
  };
  const built = { run, ask, resume };
  AGENT_TOOLS.set(built, options.tools ?? []);
  return built;
}
