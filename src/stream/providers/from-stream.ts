import { Observable, type Subscriber } from 'rxjs';
import { checkKeys } from '../../common/checks.js';
import type { ModelChunk } from '../../protocol/model.js';
import { BodyDecoder, type SourceOptions, STREAM_OPTIONS } from './body-decoder.js';
import { connectionError } from './errors.js';
import { readerOf, type Source } from './http/source-reader.js';

async function readSource(
  source: Source,
  options: SourceOptions,
  subscriber: Subscriber<ModelChunk>,
): Promise<void> {
  const body = new BodyDecoder((chunk) => subscriber.next(chunk), options);
  const { payloads } = body;
  const items = readerOf(source);
  subscriber.add(() => items.cancel());
  // After `setEncoding`, a Node readable gives the body as strings.
  const stringsAreBody = Boolean((source as { readableEncoding?: unknown }).readableEncoding);
  let kind: 'body' | 'text' | 'payloads' | undefined;

  while (!payloads.reply.isEnded && !subscriber.closed) {
    const { done, value } = await items.next().catch((error: unknown) => {
      // An SDK's own errors say more than a wrapper could.
      throw kind === 'body' ? connectionError(error) : error;
    });
    if (done) {
      if (kind === 'body') body.end();
      else if (kind === 'text') payloads.reply.end();
      else payloads.end();
    } else if (ArrayBuffer.isView(value) || stringsAreBody) {
      kind = 'body';
      body.read(value as Uint8Array | string);
    } else if (typeof value === 'string') {
      kind = 'text';
      payloads.reply.text(value);
    } else {
      kind = 'payloads';
      payloads.read(value);
    }
  }
  subscriber.complete();
}

/**
 * The chunks of a stream of bytes (a response body), of objects (an SDK's events) or of strings (a model's text).
 * Unsubscribing cancels the source. Given a function, it opens a source for each subscription, with a signal.
 */
export function fromStream(
  source: Source | PromiseLike<Source> | ((signal: AbortSignal) => Source | PromiseLike<Source>),
  options: SourceOptions = {},
): Observable<ModelChunk> {
  checkKeys(options, [...STREAM_OPTIONS, 'tools'], 'fromStream');
  return new Observable((subscriber) => {
    const controller = new AbortController();
    Promise.resolve(typeof source === 'function' ? source(controller.signal) : source)
      .then((opened) => readSource(opened, options, subscriber))
      .catch((error: unknown) => subscriber.error(error));
    return () => controller.abort();
  });
}
