import { asapScheduler, catchError, from, last, map, mergeMap, type Observable, observeOn, of } from 'rxjs';
import { checkCounts } from '../common/checks.js';
import type { AgentEvent, AnyEvent } from '../protocol/run.js';
import type { RunOptions } from './options.js';

type TaskResult<End> = { index: number; task: string } & (
  { end: End; error?: undefined } | { end?: undefined; error: unknown }
);

type EndOf<Event> = Extract<Event, { type: 'runEnd' }>;

/** Runs each task, `concurrency` (default 4) at a time, and emits each result as it comes. One failure stops no other. */
export function runMany<Event extends AnyEvent = AgentEvent>(
  agent: { run(task: string, options?: RunOptions): Observable<Event> },
  tasks: readonly string[],
  { concurrency = 4, ...options }: { concurrency?: number } & Pick<RunOptions, 'signal' | 'allow'> = {},
): Observable<TaskResult<EndOf<Event>>> {
  checkCounts({ concurrency }, 1);
  const runOne = (task: string, index: number): Observable<TaskResult<EndOf<Event>>> =>
    agent.run(task, options).pipe(
      last(),
      map((end) => ({ index, task, end: end as EndOf<Event> })),
      catchError((error: unknown) => of({ index, task, error })),
      // Runs that end at once, as aborted ones do, would otherwise start each other ever deeper in the stack.
      observeOn(asapScheduler),
    );
  return from(tasks).pipe(mergeMap(runOne, concurrency));
}
