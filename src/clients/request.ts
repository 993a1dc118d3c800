import { Observable } from 'rxjs';
import { fitsTimer } from '../common/timers.js';
import type { ModelChunk } from '../protocol/model.js';
import type { StreamOptions } from '../stream/body-decoder.js';
import { connectionError, streamError } from '../stream/errors.js';
import { readResponse } from '../stream/from-response.js';
import type { Reply } from '../stream/reply.js';
import type { ClientOptions } from './api.js';

/** One attempt: a POST, its time-outs and its reply. */
export function request(
  url: string,
  init: RequestInit,
  options: ClientOptions & StreamOptions,
): Observable<ModelChunk> {
  const { fetch: send = fetch, firstByteTimeout = 120_000, idleTimeout = 60_000 } = options;

  return new Observable<ModelChunk>((subscriber) => {
    const controller = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const expectWithin = (ms: number, complaint: string): void => {
      clearTimeout(timer);
      if (fitsTimer(ms))
        timer = setTimeout(() => subscriber.error(streamError('timeout', `${complaint} ${ms} ms`)), ms);
    };
    let reply: Reply | undefined;

    const run = async (): Promise<void> => {
      expectWithin(firstByteTimeout, 'The provider sent no first byte within');
      let response: Response;
      try {
        // A followed redirect would carry a key header to another host.
        response = await send(url, {
          ...init,
          method: 'POST',
          redirect: 'manual',
          signal: controller.signal,
        });
      } catch (error) {
        throw connectionError(error);
      }
      await readResponse(response, options, subscriber, (replySoFar) => {
        reply = replySoFar;
        expectWithin(idleTimeout, 'The provider was silent for');
      });
    };

    run().catch((error: unknown) => subscriber.error(error));
    return () => {
      clearTimeout(timer);
      // A whole reply's socket can serve the next request.
      if (!reply?.isEnded) controller.abort();
    };
  });
}
