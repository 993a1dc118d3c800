import { StepstreamError } from '../common/errors.js';

/** Asks a store or a history. It gives the reply, or else rejects with `store_unavailable` and the cause. */
export type Ask = <Reply>(question: () => Promise<Reply>) => Promise<Reply>;

interface Patience {
  /** What is asked, for the error's message. */
  subject: string;
  /** Milliseconds for all attempts together. */
  limit: number;
  retries: number;
}

interface Waiting {
  ticks: number;
  giveUp(): void;
}

/**
 * Time is counted in ticks of one steady timer. However long the event loop is blocked, that is one tick, so a reply
 * that came meanwhile is read before its question is given up.
 */
const TICKS = 8;
const FIRST_WAIT = 20;
const LONGEST_WAIT = 320;

export function asker({ subject, limit, retries }: Patience): Ask {
  const waiting = new Set<Waiting>();
  let timer: ReturnType<typeof setInterval> | undefined;
  const tick = (): void => {
    for (const each of waiting) if (++each.ticks >= TICKS) each.giveUp();
    if (waiting.size) return;
    clearInterval(timer);
    timer = undefined;
  };

  return (question) =>
    new Promise((resolve, reject) => {
      let failures = 0;
      let cause: unknown;
      const mine: Waiting = {
        ticks: 0,
        giveUp() {
          waiting.delete(mine);
          cause ??= new Error(`No reply within ${limit} ms`);
          reject(new StepstreamError('store_unavailable', `${subject} cannot be reached`, { cause }));
        },
      };
      const attempt = async (): Promise<void> => {
        if (!waiting.has(mine)) return;
        try {
          const reply = await question();
          if (waiting.delete(mine)) resolve(reply);
          // A subscription that comes too late has nobody to end it.
          else if (typeof reply === 'function') (reply as () => void)();
        } catch (error) {
          cause = error;
          if (failures >= retries) mine.giveUp();
          else setTimeout(() => void attempt(), Math.min(FIRST_WAIT * 2 ** failures++, LONGEST_WAIT));
        }
      };
      waiting.add(mine);
      if (!timer) (timer = setInterval(tick, limit / TICKS)).unref?.();
      void attempt();
    });
}
