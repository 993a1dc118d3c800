import { Observable } from 'rxjs';
import { fitsTimer } from '../../../common/timers.js';
import type { ModelChunk } from '../../../protocol/model.js';
import type { StreamOptions } from '../body-decoder.js';
import { connectionError, streamError } from '../errors.js';
import { readResponse } from '../from-response.js';
import type { ReplyWriter } from '../reply/reply-writer.js';
import type { ClientOptions } from '../client/api.js';
import type { Connection } from './connection.js';

/** Fires when no bytes have come for too long. New bytes only note the time, since resetting a timer at each token is slow. */
class IdleTimer {
  readonly #onTimeout: (message: string) => void;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #message = '';
  #activeAt = 0;

  constructor(onTimeout: (message: string) => void) {
    this.#onTimeout = onTimeout;
  }

  expect(ms: number, message: string): void {
    this.#activeAt = Date.now();
    if (message === this.#message) return;
    this.#message = message;
    this.stop();
    const check = (): void => {
      const left = this.#activeAt + ms - Date.now();
      if (left > 0) this.#timer = setTimeout(check, Math.min(left, ms));
      else this.#onTimeout(`${message} ${ms} ms`);
    };
    if (fitsTimer(ms)) this.#timer = setTimeout(check, ms);
  }

  stop(): void {
    clearTimeout(this.#timer);
  }
}

interface Settings extends ClientOptions, StreamOptions {
  connection: Connection | undefined;
  onResponse: ((response: Response) => void) | undefined;
}

/** One attempt: a POST, its time-outs and its reply. */
export function request(url: string, init: RequestInit, options: Settings): Observable<ModelChunk> {
  const { fetch: send = fetch, firstByteTimeout = 120_000, idleTimeout = 60_000, connection } = options;

  return new Observable<ModelChunk>((subscriber) => {
    const controller = new AbortController();
    let reply: ReplyWriter | undefined;
    const idle = new IdleTimer((message) => {
      const error = streamError('timeout', message);
      subscriber.error(reply?.withUsage(error) ?? error);
    });

    const run = async (): Promise<void> => {
      idle.expect(firstByteTimeout, 'The provider sent no first byte within');
      const free = connection?.whenFree();
      if (free) await free;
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
      // The status has come, and a time-out would hide it.
      if (!response?.ok) idle.stop();
      else options.onResponse?.(response);
      await readResponse(response, options, subscriber, {
        onReply: (opened) => (reply = opened),
        onBytes: () => idle.expect(idleTimeout, 'The provider was silent for'),
        onEnd: (drained) => connection?.noteEnd(drained),
        errorBodyTimeout: Math.min(firstByteTimeout, idleTimeout),
      });
    };

    run().catch((error: unknown) => subscriber.error(error));
    return () => {
      idle.stop();
      // A whole reply's socket can serve the next request.
      if (!reply?.isEnded) controller.abort();
    };
  });
}
