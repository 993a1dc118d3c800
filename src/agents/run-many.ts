import { asapScheduler, catchError, from, last, map, mergeMap, type Observable, observeOn, of } from 'rxjs';
import { checkCounts, checkKeys } from '../common/checks.js';
import type { RunEvent } from '../protocol/run.js';
import { RESUME_OPTIONS, type RunOptions } from './options.js';

type TaskResult<End> = { index: number; task: string } & (
  { end: End; error?: undefined } | { end?: undefined; error: unknown }
);

type EndOf<Event> = Extract<Event, { type: 'runEnd' }>;

/** Runs each task, `concurrency` (default 4) at a time, and emits each result as it comes. One failure stops no other. */
export function runMany<Event extends RunEvent = RunEvent>(
  agent: { run(task: string, options?: RunOptions): Observable<Event> },
  tasks: readonly string[],
  { concurrency = 4, ...options }: { concurrency?: number } & RunOptions = {},
): Observable<TaskResult<EndOf<Event>>> {
  checkKeys(options, ['concurrency', ...RESUME_OPTIONS, 'history'], 'runMany');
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
