import { hasCode, StepstreamError } from '../common/errors.js';
import { fitsTimer } from '../common/timers.js';
import type { ToolCall } from '../protocol/tool.js';
import { GATES } from './stages.js';

export type Execute = (args: unknown, call: ToolCall) => unknown;

/** Gives up after `ms`, or when the caller does, whether or not the work heeds its signal. */
export function withTimeout(execute: Execute, subject: string, ms: number): Execute {
  return async (args, call) => {
    call.signal.throwIfAborted();
    const controller = new AbortController();
    const gate = GATES.get(call.signal);
    if (gate) GATES.set(controller.signal, gate);
    const forward = (): void => controller.abort(call.signal.reason);
    const expire = (): void =>
      controller.abort(new StepstreamError('timeout', `${subject} timed out after ${ms} ms`));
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

/** Tries again after `delay` ms, doubling each time. A refusal or a fault in the input would only repeat, so it is not retried. */
export function withRetries(execute: Execute, retries: number, delay: number): Execute {
  return async (args, call) => {
    for (let attempt = 0; ; attempt++) {
      try {
        return await execute(args, call);
      } catch (error) {
        const wouldRepeat = hasCode(error, 'invalid_input') || hasCode(error, 'action_rejected');
        if (attempt >= retries || wouldRepeat || call.signal.aborted) throw error;
        await pause(delay * 2 ** attempt, call.signal);
      }
    }
  };
}
