import { asapScheduler, catchError, from, last, map, mergeMap, type Observable, observeOn, of } from 'rxjs';
import { checkCounts } from '../common/checks.js';
import type { RunEnd } from '../protocol/run.js';
import type { Agent } from './agent.js';
import type { RunOptions } from './options.js';

type TaskResult = { index: number; task: string } & (
  { end: RunEnd; error?: undefined } | { end?: undefined; error: unknown }
);

/** Runs each task, `concurrency` (default 4) at a time, and emits each result as it comes. One failure stops no other. */
export function runMany(
  agent: Agent,
  tasks: readonly string[],
  { concurrency = 4, ...options }: { concurrency?: number } & Pick<RunOptions, 'signal' | 'allow'> = {},
): Observable<TaskResult> {
  checkCounts({ concurrency }, 1);
  const runOne = (task: string, index: number): Observable<TaskResult> =>
    agent.run(task, options).pipe(
      last(),
      map((end) => ({ index, task, end: end as RunEnd })),
      catchError((error: unknown) => of({ index, task, error })),
      // Runs that end at once, as aborted ones do, would otherwise start each other ever deeper in the stack.
      observeOn(asapScheduler),
    );
  return from(tasks).pipe(mergeMap(runOne, concurrency));
}
