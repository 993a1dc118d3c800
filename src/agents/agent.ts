import { lastValueFrom, Observable } from 'rxjs';
import { onAbort } from '../common/callbacks.js';
import { invalid, StepstreamError } from '../common/errors.js';
import { randomHex } from '../common/hash.js';
import { fitsTimer } from '../common/timers.js';
import type { AgentEvent, AgentRunEnd, AgentRunStart, AnyEvent, RunEnd } from '../protocol/run.js';
import { type AgentOptions, checkAgentOptions, type RunOptions } from './options.js';
import { type Ending, Run } from './run.js';

export interface Agent {
  /** Each subscription is a run of its own. Its last event is `runEnd`, unless the model fails. */
  run(task: string, options?: RunOptions): Observable<AgentEvent>;
  /** Only the answer. Rejects with the code `no_answer` if the run ends without one. */
  ask(task: string, options?: RunOptions): Promise<string>;
}

type AgentName = Extract<AgentEvent, { type: 'runStart' }>['agent'];

export function newTraceId(): string {
  return randomHex(16);
}

/** How one run begins. */
export interface Opening {
  start: Omit<Extract<AgentEvent, { type: 'runStart' }>, 'traceId'> | Omit<AgentRunStart, 'traceId'>;
  runOptions: RunOptions;
  prepare?(run: Run): void;
  play(run: Run): Promise<Parameters<Run['end']>[0]>;
}

/** What every run has: `runStart` and `runEnd`, the caller's signal, the deadline and the observers. */
export function observeRun<Event extends AnyEvent>(
  options: AgentOptions,
  open: () => Opening,
): Observable<Event> {
  const events = new Observable<AnyEvent>((subscriber) => {
    const opening = open();
    const { signal, traceId = newTraceId() } = opening.runOptions;
    const run = new Run(options, opening.runOptions, subscriber);
    opening.prepare?.(run);
    run.emit({ ...opening.start, traceId });

    const { deadline = Infinity } = options;
    const timer = fitsTimer(deadline)
      ? setTimeout(() => run.end({ outcome: 'deadline', answer: null }), deadline)
      : undefined;
    subscriber.add(() => clearTimeout(timer));
    if (signal) subscriber.add(onAbort(signal, () => run.end({ outcome: 'aborted', answer: null })));
    if (subscriber.closed) return;
    opening.play(run).then(
      (ending) => run.end(ending),
      (error: unknown) => run.fail(error),
    );
  }) as Observable<AgentEvent>;
  return (options.observers ?? []).reduce(
    (observed, observer) => observer(observed),
    events,
  ) as Observable<Event>;
}

/** The end of a run that has an answer. Any other rejects with the code `no_answer`. */
export async function answered<End extends RunEnd | AgentRunEnd>(
  events: Observable<AnyEvent>,
): Promise<End & { answer: string }> {
  const end = (await lastValueFrom(events)) as End;
  if (end.answer !== null) return end as End & { answer: string };
  throw new StepstreamError('no_answer', `The run ended without an answer: ${end.outcome}`, { cause: end });
}

export function checkTask(task: string): void {
  if (typeof task !== 'string' || !task.trim()) throw invalid('A run needs a task, as text');
}

/** An agent whose runs play `loop` on a task. */
export function agentOf(
  agent: AgentName,
  options: AgentOptions,
  loop: (run: Run, task: string) => Promise<Ending>,
): Agent {
  checkAgentOptions(options);
  const start = (task: string, runOptions: RunOptions = {}): Observable<AgentEvent> =>
    observeRun(options, () => {
      checkTask(task);
      return { start: { type: 'runStart', agent, task }, runOptions, play: (run) => loop(run, task) };
    });
  return { run: start, ask: async (task, runOptions) => (await answered(start(task, runOptions))).answer };
}
