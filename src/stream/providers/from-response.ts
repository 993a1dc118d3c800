import { Observable, type Subscriber } from 'rxjs';
import { checkKeys } from '../../common/checks.js';
import { invalid } from '../../common/errors.js';
import type { ModelChunk } from '../../protocol/model.js';
import { BodyDecoder, STREAM_OPTIONS, type StreamOptions } from './body-decoder.js';
import { connectionError, HttpError, noteRequestId } from './errors.js';
import type { ReplyWriter } from './reply/reply-writer.js';
import { drain, pullBody, readErrorBody } from './http/response-body.js';

/** What a client wants to know of a response while it is read. */
export interface ResponseHooks {
  onReply?: (reply: ReplyWriter) => void;
  onBytes?: () => void;
  /** The reply is whole, and its connection is free once the promise resolves. */
  onEnd?: (drained: Promise<void>) => void;
  /** Milliseconds to wait for the body of an error. */
  errorBodyTimeout?: number;
}

export async function readResponse(
  response: Response,
  options: StreamOptions,
  subscriber: Subscriber<ModelChunk>,
  { onReply, onBytes, onEnd, errorBodyTimeout }: ResponseHooks = {},
): Promise<void> {
  if (typeof response?.ok !== 'boolean') throw invalid('Expected a fetch Response');
  const decoder = new BodyDecoder((chunk) => subscriber.next(chunk), options);
  const { reply } = decoder.payloads;
  const body = pullBody(response);
  let drained: Promise<void> | undefined;
  const release = (): void => {
    if (!reply.isEnded) return body.cancel();
    if (drained) return;
    drained = drain(body);
    onEnd?.(drained);
  };
  subscriber.add(release);
  if (!response.ok) throw new HttpError(response, await readErrorBody(body, errorBodyTimeout));
  onReply?.(reply);

  let isReading = false;
  try {
    while (!reply.isEnded && !subscriber.closed) {
      isReading = true;
      const { value: bytes } = await body.next();
      isReading = false;
      if (subscriber.closed) return;
      onBytes?.();
      if (bytes) decoder.read(bytes);
      else decoder.end();
    }
  } catch (thrown) {
    const error = isReading ? connectionError(thrown) : thrown;
    noteRequestId(error, response.headers);
    throw reply.withUsage(error);
  }
  // Before the subscriber hears of the end, since it may send its next request at once.
  release();
  subscriber.complete();
}

/** The chunks of a provider's streaming response. Unsubscribing cancels the body. */
export function fromResponse(
  response: Response | PromiseLike<Response>,
  options: StreamOptions = {},
): Observable<ModelChunk> {
  checkKeys(options, STREAM_OPTIONS, 'fromResponse');
  return new Observable((subscriber) => {
    Promise.resolve(response)
      .then(
        (arrived) => readResponse(arrived, options, subscriber),
        (error: unknown) => subscriber.error(connectionError(error)),
      )
      .catch((error: unknown) => subscriber.error(error));
  });
}
