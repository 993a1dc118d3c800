import { invalid, StepstreamError } from '../common/errors.js';
import type { ChatStore } from './store.js';

/** The store could not be asked. Its message is fit for a client, and its cause is for the server. */
export class StoreError extends StepstreamError {
  constructor(cause: unknown) {
    super('incomplete_stream', 'The store of chats cannot be reached', { cause });
  }
}

function within<Value>(patience: number, asked: Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(new StoreError(new Error(`No reply within ${patience} ms`)));
      // A subscription that comes too late has nobody to end it.
      asked.then((late) => typeof late === 'function' && (late as () => void)(), reject);
    }, patience);
    asked.then(resolve, (cause: unknown) => reject(new StoreError(cause))).finally(() => clearTimeout(timer));
  });
}

/** The same store, but each call gives its reply or a `StoreError` within `patience` milliseconds. */
export function timely(store: ChatStore, patience: number): ChatStore {
  if (typeof store?.append !== 'function')
    throw invalid('store must come from memoryStore() or redisStore()');
  return {
    start: (...values) => within(patience, store.start(...values)),
    append: (...values) => within(patience, store.append(...values)),
    renew: (...values) => within(patience, store.renew(...values)),
    read: (...values) => within(patience, store.read(...values)),
    liveRun: (chat) => within(patience, store.liveRun(chat)),
    pause: (chat) => within(patience, store.pause(chat)),
    cancel: (chat) => within(patience, store.cancel(chat)),
    onBatch: (...values) => within(patience, store.onBatch(...values)),
    onCancel: (...values) => within(patience, store.onCancel(...values)),
  };
}
