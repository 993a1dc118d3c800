import { Observable, type Subscriber } from 'rxjs';
import { invalid } from '../common/errors.js';
import type { ModelChunk } from '../protocol/model.js';
import { BodyDecoder, type StreamOptions } from './body-decoder.js';
import { connectionError, HttpError } from './errors.js';
import type { Pull } from './pull.js';
import type { Reply } from './reply.js';
import { pullBody, readErrorBody } from './response-body.js';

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

/** Reads a response into `subscriber`, calling `onBytes` for each piece of the body. */
export async function readResponse(
  response: Response,
  options: StreamOptions,
  subscriber: Subscriber<ModelChunk>,
  onBytes?: (reply: Reply) => void,
): Promise<void> {
  if (typeof response?.ok !== 'boolean') throw invalid('Expected a fetch Response');
  const reader = new BodyDecoder((chunk) => subscriber.next(chunk), options);
  const { reply } = reader.payloads;
  const body = pullBody(response);
  subscriber.add(() => (reply.isEnded ? linger(body) : body.cancel()));
  if (!response.ok) throw new HttpError(response, await readErrorBody(body));

  while (!reply.isEnded && !subscriber.closed) {
    let bytes: Uint8Array | undefined;
    try {
      bytes = (await body.next()).value;
    } catch (error) {
      throw connectionError(error);
    }
    if (subscriber.closed) return;
    onBytes?.(reply);
    if (bytes) reader.read(bytes);
    else reader.end();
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
