import type { Observable } from 'rxjs';
import { Backlog, type BacklogOptions } from './backlog.js';

/** Events for `for await`. Each loop is a subscription, and leaving the loop unsubscribes. */
export function toAsyncIterable<T>(events: Observable<T>, options?: BacklogOptions): AsyncIterable<T> {
  return { [Symbol.asyncIterator]: () => new Backlog(events, options) };
}
