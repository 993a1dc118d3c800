import { StepstreamError } from '../common/errors.js';
import { fitsTimer } from '../common/timers.js';

/** Gives up after `ms`, or when the caller does, whether or not the work heeds its signal. The work can `restart` the time. */
export async function withinTime<Result>(
  { ms, subject, signal }: { ms: number; subject: string; signal: AbortSignal },
  work: (signal: AbortSignal, restart: () => void) => Result | PromiseLike<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const controller = new AbortController();
  const forward = (): void => controller.abort(signal.reason);
  const expire = (): void =>
    controller.abort(new StepstreamError('timeout', `${subject} timed out after ${ms} ms`));
  let timer = fitsTimer(ms) ? setTimeout(expire, ms) : undefined;
  const restart = (): void => {
    if (timer === undefined) return;
    clearTimeout(timer);
    timer = setTimeout(expire, ms);
  };
  signal.addEventListener('abort', forward);
  try {
    return await new Promise<Result>((resolve, reject) => {
      controller.signal.addEventListener('abort', () => reject(controller.signal.reason));
      Promise.resolve(work(controller.signal, restart)).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    timer = undefined;
    signal.removeEventListener('abort', forward);
  }
}
