import { context, type Meter, metrics, trace, type Tracer } from '@opentelemetry/api';
import { defer, tap } from 'rxjs';
import { checkKeys } from '../../common/checks.js';
import type { RunObserver } from '../../protocol/run.js';
import { createInstruments } from './instruments.js';
import { RunTrace } from './run-trace.js';

/** The ids of the runs under way that have a `traceRun` of their own, which a parent's must not record again. */
const observed = new Set<string>();

/** Records a run's spans and metrics, with the global providers unless given a tracer or a meter. */
export function traceRun(options: { tracer?: Tracer; meter?: Meter } = {}): RunObserver {
  checkKeys(options, ['tracer', 'meter'], 'traceRun');
  return (source) =>
    defer(() => {
      // Looked up for each run, since an SDK may be registered after the agent is made.
      const { tracer = trace.getTracer('stepstream'), meter = metrics.getMeter('stepstream') } = options;
      const telemetry = { tracer, instruments: createInstruments(meter), observed };
      let run: RunTrace | undefined;
      let traceId = '';
      return source.pipe(
        tap({
          next(event) {
            if (event.type !== 'runStart') return run?.note(event);
            observed.add((traceId = event.traceId));
            run = new RunTrace(telemetry, event, context.active());
          },
          error: (error: unknown) => run?.fail(error),
          finalize() {
            run?.end('aborted');
            observed.delete(traceId);
          },
        }),
      );
    });
}
