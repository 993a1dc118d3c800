import type { Observable } from 'rxjs';
import { checkKeys } from '../common/checks.js';
import { Backlog, type BacklogOptions } from './backlog.js';

function iterate<T>(events: Observable<T>, options: BacklogOptions): AsyncIterableIterator<T> {
  const readers: (() => void)[] = [];
  const wakeReaders = (): void => readers.splice(0).forEach((wake) => wake());
  const backlog = new Backlog(events, options, wakeReaders);
  return {
    async next() {
      for (;;) {
        const result = backlog.take();
        if (result) return result;
        await new Promise<void>((wake) => readers.push(wake));
      }
    },
    async return() {
      backlog.close();
      wakeReaders();
      return { done: true, value: undefined };
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

/** Events for `for await`. Each loop is a subscription, and leaving the loop unsubscribes. */
export function toAsyncIterable<T>(events: Observable<T>, options: BacklogOptions = {}): AsyncIterable<T> {
  checkKeys(options, ['maxBuffered'], 'toAsyncIterable');
  return { [Symbol.asyncIterator]: () => iterate(events, options) };
}
