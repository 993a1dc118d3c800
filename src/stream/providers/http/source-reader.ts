import { invalid } from '../../../common/errors.js';

/** A web stream, a Node readable, or any async iterable, such as an SDK's stream. */
export type Source<Item = unknown> = ReadableStream<Item> | AsyncIterable<Item>;

export interface SourceReader<Item> {
  next(): Promise<{ done?: boolean; value?: Item }>;
  cancel(): void;
}

function ignore(): void {}

/** One way to read and cancel every kind of source. */
export function readerOf<Item>(source: Source<Item>): SourceReader<Item> {
  if (typeof (source as Partial<ReadableStream> | undefined)?.getReader === 'function') {
    const stream = source as ReadableStream<Item>;
    if (stream.locked) throw invalid('The stream has already been read. It can be subscribed to only once.');
    const reader = stream.getReader();
    return { next: () => reader.read(), cancel: () => void reader.cancel().catch(ignore) };
  }
  if (typeof source?.[Symbol.asyncIterator] !== 'function')
    throw invalid('Expected a stream or an async iterable');

  const iterator = (source as AsyncIterable<Item>)[Symbol.asyncIterator]();
  const handles = source as { destroy?(): void; controller?: Partial<AbortController> };
  return {
    next: () => iterator.next(),
    cancel() {
      // `return` waits behind a pending `next`, which never ends on a silent connection.
      handles.destroy?.();
      handles.controller?.abort?.();
      Promise.resolve(iterator.return?.()).catch(ignore);
    },
  };
}
