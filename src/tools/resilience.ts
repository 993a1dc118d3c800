import { StepstreamError } from '../common/errors.js';
import { fitsTimer } from '../common/timers.js';
import type { ToolCall } from '../protocol/tool.js';

export type Execute = (args: unknown, call: ToolCall) => unknown;

/** Gives up after `ms`, or when the caller does, whether or not the work heeds its signal. */
export function withTimeout(execute: Execute, name: string, ms: number): Execute {
  return async (args, call) => {
    call.signal.throwIfAborted();
    const controller = new AbortController();
    const forward = (): void => controller.abort(call.signal.reason);
    const expire = (): void =>
      controller.abort(new StepstreamError('timeout', `Tool '${name}' timed out after ${ms} ms`));
    const timer = fitsTimer(ms) ? setTimeout(expire, ms) : undefined;
    call.signal.addEventListener('abort', forward);
    try {
      return await new Promise((resolve, reject) => {
        controller.signal.addEventListener('abort', () => reject(controller.signal.reason));
        Promise.resolve(execute(args, { ...call, signal: controller.signal })).then(resolve, reject);
      });
    } finally {
      clearTimeout(timer);
      call.signal.removeEventListener('abort', forward);
    }
  };
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    signal.addEventListener('abort', wake);
  });
}

/** Tries again after `delay` ms, doubling each time. A fault in the input would only repeat, so it is not retried. */
export function withRetries(execute: Execute, retries: number, delay: number): Execute {
  return async (args, call) => {
    for (let attempt = 0; ; attempt++) {
      try {
        return await execute(args, call);
      } catch (error) {
        const isBadInput = error instanceof StepstreamError && error.code === 'invalid_input';
        if (attempt >= retries || isBadInput || call.signal.aborted) throw error;
        await pause(delay * 2 ** attempt, call.signal);
      }
    }
  };
}
