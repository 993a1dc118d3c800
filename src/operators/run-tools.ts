import { Observable, type OperatorFunction } from 'rxjs';
import { checkCounts, checkKeys } from '../common/checks.js';
import { randomHex } from '../common/hash.js';
import type { ToolEvent } from '../protocol/run.js';
import type { StepEvent } from '../protocol/step.js';
import type { Tools } from '../protocol/tool.js';
import { checkGuards, GUARDS, type Guards } from '../tools/guards.js';
import { UnmarkedDelay } from '../tools/unmarked-delay.js';
import { Scheduler } from '../tools/scheduler.js';
import { type ToolTable, toolTable } from '../tools/tool-table.js';
import { subscribeWithin } from './subscribe-within.js';

export interface RunToolsOptions extends Guards {
  /** The most tools to run at once. Default 8. */
  concurrency?: number;
  /** Handed to tools and guards. */
  context?: unknown;
  /** What holds for the tools that do not say. Default true. */
  sideEffects?: boolean;
}

/**
 * Passes a step's events on and runs its tools: each from its `actionReady`, or from `settled` if it has side effects.
 * A failure is a `toolError` event. The stream completes once the source and the tools have all ended.
 */
export function runTools(
  given: Tools,
  options: RunToolsOptions = {},
): OperatorFunction<StepEvent, StepEvent | ToolEvent> {
  checkKeys(options, [...GUARDS, 'concurrency', 'context', 'sideEffects'], 'runTools');
  checkGuards(options);
  checkCounts({ concurrency: options.concurrency }, 1);
  const tools = (): ToolTable => toolTable(given, options.sideEffects);
  tools();
  return (source) =>
    new Observable<StepEvent | ToolEvent>((subscriber) => {
      const emit = (event: StepEvent | ToolEvent): void => subscriber.next(event);
      const scheduler = new Scheduler({
        ...options,
        tools,
        emit,
        runId: randomHex(16),
        unmarkedDelay: new UnmarkedDelay(),
      });
      subscriber.add(() => scheduler.abort());
      subscribeWithin(subscriber, source, {
        next: (event) => scheduler.pass(event, emit),
        error: (error: unknown) => subscriber.error(error),
        complete: () => scheduler.finish(() => subscriber.complete()),
      });
    });
}
