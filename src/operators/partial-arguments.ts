import { Observable, type OperatorFunction } from 'rxjs';
import { isRecord } from '../core/json/values.js';
import { ArgumentFeed, type CallName, type OpenCall } from './argument-feed.js';
import { subscribeWithin } from './subscribe-within.js';

export interface PartialArguments extends CallName {
  args: Record<string, unknown>;
}

/**
 * Each call's arguments so far, for display, as a new object at each change. Where lists are long they come less often,
 * and the last value always comes.
 */
export function partialArguments(): OperatorFunction<{ type: string }, PartialArguments> {
  return (source) =>
    new Observable((subscriber) => {
      const feed = new ArgumentFeed();
      const emit = ({ id, action, reader }: OpenCall, isUrgent: boolean): void => {
        const args = reader.pacer.next(isUrgent);
        if (isRecord(args)) subscriber.next({ id, action, args });
      };
      const flush = (): void => {
        for (const call of feed) emit(call, true);
      };
      subscribeWithin(subscriber, source, {
        next(event) {
          const call = feed.note(event);
          if (call) emit(call, event.type !== 'actionInputDelta');
        },
        error(error) {
          flush();
          subscriber.error(error);
        },
        complete() {
          flush();
          subscriber.complete();
        },
      });
    });
}
