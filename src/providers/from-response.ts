import { Observable, type Subscriber } from 'rxjs';
import { invalid } from '../common/errors.js';
import type { ModelChunk } from '../protocol/model.js';
import { BodyDecoder, type StreamOptions } from './body-decoder.js';
import { connectionError, HttpError, noteRequestId } from './errors.js';
import type { Pull } from './http/pull.js';
import type { Reply } from './reply/reply.js';
import { pullBody, readErrorBody } from './http/response-body.js';

/** How long the body may take to end after the end mark. A body read to its end leaves the socket for reuse. */
const LINGER_MS = 250;

function linger(body: Pull<Uint8Array>): void {
  const close = (): void => {
    clearTimeout(timer);
    body.cancel();
  };
  const timer = setTimeout(close, LINGER_MS);
  body.next().then(close, close);
}

/** What a client wants to know of a response while it is read. */
export interface Watcher {
  onReply?: (reply: Reply) => void;
  onBytes?: () => void;
  /** Milliseconds to wait for the body of an error. */
  patience?: number;
}

export async function readResponse(
  response: Response,
  options: StreamOptions,
  subscriber: Subscriber<ModelChunk>,
  { onReply, onBytes, patience }: Watcher = {},
): Promise<void> {
  if (typeof response?.ok !== 'boolean') throw invalid('Expected a fetch Response');
  const decoder = new BodyDecoder((chunk) => subscriber.next(chunk), options);
  const { reply } = decoder.payloads;
  const body = pullBody(response);
  subscriber.add(() => (reply.isEnded ? linger(body) : body.cancel()));
  if (!response.ok) throw new HttpError(response, await readErrorBody(body, patience));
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
  subscriber.complete();
}

/** The chunks of a provider's streaming response. Unsubscribing cancels the body. */
export function fromResponse(
  response: Response | PromiseLike<Response>,
  options: StreamOptions = {},
): Observable<ModelChunk> {
  return new Observable((subscriber) => {
    Promise.resolve(response)
      .then(
        (arrived) => readResponse(arrived, options, subscriber),
        (error: unknown) => subscriber.error(connectionError(error)),
      )
      .catch((error: unknown) => subscriber.error(error));
  });
}
