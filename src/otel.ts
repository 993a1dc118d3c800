import { type Meter, metrics, trace, type Tracer } from '@opentelemetry/api';
import { defer, tap } from 'rxjs';
import type { RunObserver } from './protocol/run.js';
import { createInstruments } from './otel/instruments.js';
import { RunTrace } from './otel/run-trace.js';

/** Records a run's spans and metrics, with the global providers unless given a tracer or a meter. */
export function traceRun(options: { tracer?: Tracer; meter?: Meter } = {}): RunObserver {
  return (source) =>
    defer(() => {
      // Looked up for each run, since an SDK may be registered after the agent is made.
      const { tracer = trace.getTracer('stepstream'), meter = metrics.getMeter('stepstream') } = options;
      let run: RunTrace | undefined;
      return source.pipe(
        tap({
          next(event) {
            if (event.type === 'runStart') run = new RunTrace(tracer, createInstruments(meter), event);
            else run?.note(event);
          },
          error: (error: unknown) => run?.fail(error),
          unsubscribe: () => run?.end('aborted'),
        }),
      );
    });
}
