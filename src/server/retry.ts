import { StepstreamError } from '../common/errors.js';

/** Calls a store or a history, with retries. It gives the reply, or rejects with `store_unavailable` and the cause. */
export type WithRetry = <Reply>(call: () => Promise<Reply>) => Promise<Reply>;

interface RetryOptions {
  /** What is called, for the error's message. */
  subject: string;
  /** Milliseconds for all attempts together. */
  limit: number;
  retries: number;
}

/**
 * Time is counted in a timer's ticks. However long the event loop is blocked, that is one tick, so a reply that came
 * meanwhile is read before the call is given up.
 */
const TICKS = 8;
const FIRST_WAIT = 20;
const LONGEST_WAIT = 320;

export function retrier({ subject, limit, retries }: RetryOptions): WithRetry {
  const tick = Math.ceil(limit / TICKS);
  return (call) =>
    new Promise((resolve, reject) => {
      let ticks = 0;
      let failures = 0;
      let cause: unknown;
      let isGivenUp = false;
      const giveUp = (): void => {
        isGivenUp = true;
        clearInterval(timer);
        cause ??= new Error(`No reply within ${limit} ms`);
        reject(new StepstreamError('store_unavailable', `${subject} cannot be reached`, { cause }));
      };
      const timer = setInterval(() => ++ticks >= TICKS && giveUp(), tick);
      timer.unref?.();
      const attempt = async (): Promise<void> => {
        if (isGivenUp) return;
        try {
          const reply = await call();
          clearInterval(timer);
          if (!isGivenUp) resolve(reply);
          // A subscription that comes too late has nobody to end it.
          else if (typeof reply === 'function') (reply as () => void)();
        } catch (error) {
          cause = error;
          if (failures >= retries) giveUp();
          else setTimeout(() => void attempt(), Math.min(FIRST_WAIT * 2 ** failures++, LONGEST_WAIT));
        }
      };
      void attempt();
    });
}
