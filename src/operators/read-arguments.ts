import { Observable, type OperatorFunction } from 'rxjs';
import type { FieldEvent } from '../core/formats/types.js';
import { ArgumentFeed, type CallName } from './argument-feed.js';
import { subscribeWithin } from './subscribe-within.js';

export type ArgumentEvent = FieldEvent & CallName;

/** The field events of each call's arguments, with its `id` and `action`. */
export function readArguments(): OperatorFunction<{ type: string }, ArgumentEvent> {
  return (source) =>
    new Observable((subscriber) => {
      const feed = new ArgumentFeed((event) => subscriber.next(event));
      subscribeWithin(subscriber, source, {
        next: (event) => void feed.note(event),
        error: (error) => subscriber.error(error),
        complete: () => subscriber.complete(),
      });
    });
}
