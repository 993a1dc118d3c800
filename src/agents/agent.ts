import { lastValueFrom, Observable } from 'rxjs';
import { invalid, StepstreamError } from '../common/errors.js';
import { fitsTimer } from '../common/timers.js';
import type { AgentEvent, RunEnd } from '../protocol/run.js';
import { type AgentOptions, checkAgentOptions, type RunOptions } from './options.js';
import { type Ending, Run } from './run.js';

export interface Agent {
  /** Each subscription is a run of its own. Its last event is `runEnd`, unless the model fails. */
  run(task: string, options?: RunOptions): Observable<AgentEvent>;
  /** Only the answer. Rejects with the code `no_answer` if the run ends without one. */
  ask(task: string, options?: RunOptions): Promise<string>;
}

type AgentName = Extract<AgentEvent, { type: 'runStart' }>['agent'];

function newTraceId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, '0'),
  ).join('');
}

/** Ends the run from outside, at the caller's signal or at the deadline. Gives the clean-up. */
function watchLimits(run: Run, signal: AbortSignal | undefined, deadline = Infinity): () => void {
  const abort = (): void => run.end({ outcome: 'aborted', answer: null });
  const timer = fitsTimer(deadline)
    ? setTimeout(() => run.end({ outcome: 'deadline', answer: null }), deadline)
    : undefined;
  signal?.addEventListener('abort', abort);
  if (signal?.aborted) abort();
  return () => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  };
}

/** Gives a loop what every agent shares: `runStart` and `runEnd`, limits, observers and the promise helper. */
export function createAgent(
  name: AgentName,
  options: AgentOptions,
  loop: (run: Run, task: string) => Promise<Ending>,
): Agent {
  checkAgentOptions(options);

  const start = (task: string, runOptions: RunOptions = {}): Observable<AgentEvent> => {
    const events = new Observable<AgentEvent>((subscriber) => {
      if (typeof task !== 'string' || !task.trim()) throw invalid('A run needs a task, as text');
      const run = new Run(options, runOptions, subscriber);
      run.emit({ type: 'runStart', agent: name, task, traceId: runOptions.traceId ?? newTraceId() });
      subscriber.add(watchLimits(run, runOptions.signal, options.deadline));
      if (subscriber.closed) return;
      loop(run, task).then(
        (ending) => run.end(ending),
        (error: unknown) => run.fail(error),
      );
    });
    return (options.observers ?? []).reduce((observed, observer) => observer(observed), events);
  };

  return {
    run: start,
    async ask(task, runOptions) {
      const end = (await lastValueFrom(start(task, runOptions))) as RunEnd;
      if (end.answer !== null) return end.answer;
      throw new StepstreamError('no_answer', `The run ended without an answer: ${end.outcome}`, {
        cause: end,
      });
    },
  };
}
