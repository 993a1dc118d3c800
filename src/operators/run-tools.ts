import { Observable, type OperatorFunction } from 'rxjs';
import type { ToolEvent } from '../protocol/run.js';
import type { StepEvent } from '../protocol/step.js';
import type { Tools } from '../protocol/tool.js';
import { callTool, prepareTool } from '../tools/call-tool.js';
import type { ActionRequest, Guards } from '../tools/guards.js';
import { findTool } from '../tools/lookup.js';
import { subscribeWithin } from './subscribe-within.js';

export interface RunToolsOptions extends Guards {
  /** Handed to each tool and guard. */
  context?: unknown;
}

/**
 * Passes a step's events on and runs its tool: from `actionReady`, or from `settled` if it has side effects.
 * A failure is a `toolError` event. The stream completes once the source and the tool have both ended.
 */
export function runTools(
  tools: Tools,
  options: RunToolsOptions = {},
): OperatorFunction<StepEvent, StepEvent | ToolEvent> {
  return (source) =>
    new Observable<StepEvent | ToolEvent>((subscriber) => {
      /** The actions that were named or started and have not ended. */
      const open = new Set<AbortController>();
      let current: AbortController | undefined;
      let deferred: (() => void) | undefined;
      let running = 0;
      let sourceIsDone = false;

      const requestFor = (action: string, input: string | null): ActionRequest => {
        open.add((current ??= new AbortController()));
        return { action, input, signal: current.signal, context: options.context };
      };

      const start = (request: ActionRequest, controller: AbortController): void => {
        const release = (): void => {
          request.signal.removeEventListener('abort', release);
          open.delete(controller);
          if (--running === 0 && sourceIsDone) subscriber.complete();
        };
        running++;
        request.signal.addEventListener('abort', release);
        void callTool(tools, request, options, (event) => {
          if (request.signal.aborted) return;
          const isLast = event.type === 'toolResult' || event.type === 'toolError';
          if (isLast) open.delete(controller);
          subscriber.next(event);
          if (isLast) release();
        });
      };

      const react = (event: StepEvent): void => {
        if (event.type === 'actionStart') {
          void prepareTool(tools, requestFor(event.action, null), options);
        } else if (event.type === 'actionReady') {
          const run = start.bind(undefined, requestFor(event.action, event.input), current!);
          if (findTool(tools, event.action)?.sideEffects) deferred = run;
          else run();
        } else if (event.type === 'actionCancelled') {
          deferred = undefined;
          if (current && open.delete(current)) current.abort();
        } else if (event.type === 'settled') {
          const run = deferred;
          deferred = current = undefined;
          run?.();
        }
      };

      subscriber.add(() => open.forEach((controller) => controller.abort()));
      subscribeWithin(subscriber, source, {
        next(event) {
          subscriber.next(event);
          if (!subscriber.closed) react(event);
        },
        error: (error: unknown) => subscriber.error(error),
        complete() {
          sourceIsDone = true;
          if (running === 0) subscriber.complete();
        },
      });
    });
}
