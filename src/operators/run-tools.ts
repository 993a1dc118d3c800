import { Observable, type OperatorFunction } from 'rxjs';
import { checkCounts } from '../common/checks.js';
import type { ToolEvent } from '../protocol/run.js';
import type { StepEvent } from '../protocol/step.js';
import type { Tools } from '../protocol/tool.js';
import { checkTools } from '../tools/lookup.js';
import { type RunToolsOptions, Scheduler } from '../tools/scheduler.js';
import { subscribeWithin } from './subscribe-within.js';

/**
 * Passes a step's events on and runs its tools: each from its `actionReady`, or from `settled` if it has side effects.
 * A failure is a `toolError` event. The stream completes once the source and the tools have all ended.
 */
export function runTools(
  tools: Tools,
  options: RunToolsOptions = {},
): OperatorFunction<StepEvent, StepEvent | ToolEvent> {
  checkTools(tools);
  checkCounts({ concurrency: options.concurrency }, 1);
  return (source) =>
    new Observable<StepEvent | ToolEvent>((subscriber) => {
      const scheduler = new Scheduler(tools, options, (event) => subscriber.next(event));
      subscriber.add(() => scheduler.abort());
      subscribeWithin(subscriber, source, {
        next(event) {
          subscriber.next(event);
          if (!subscriber.closed) scheduler.note(event);
        },
        error: (error: unknown) => subscriber.error(error),
        complete: () => scheduler.finish(() => subscriber.complete()),
      });
    });
}
