import { Observable } from 'rxjs';
import { fitsTimer } from '../../../common/timers.js';
import type { ModelChunk } from '../../../protocol/model.js';
import type { StreamOptions } from '../body-decoder.js';
import { connectionError, streamError } from '../errors.js';
import { readResponse } from '../from-response.js';
import type { Reply } from '../reply/reply.js';
import type { ClientOptions } from '../client/api.js';
import type { Connection } from './connection.js';

/** Complains when nothing has been heard for too long. Hearing something only notes the time, since it happens at each token. */
class SilenceTimer {
  readonly #onSilence: (complaint: string) => void;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #complaint = '';
  #heardAt = 0;

  constructor(onSilence: (complaint: string) => void) {
    this.#onSilence = onSilence;
  }

  expect(ms: number, complaint: string): void {
    this.#heardAt = Date.now();
    if (complaint === this.#complaint) return;
    this.#complaint = complaint;
    this.stop();
    const check = (): void => {
      const left = this.#heardAt + ms - Date.now();
      if (left > 0) this.#timer = setTimeout(check, Math.min(left, ms));
      else this.#onSilence(`${complaint} ${ms} ms`);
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
    let reply: Reply | undefined;
    const silence = new SilenceTimer((complaint) => {
      const error = streamError('timeout', complaint);
      subscriber.error(reply?.withUsage(error) ?? error);
    });

    const run = async (): Promise<void> => {
      silence.expect(firstByteTimeout, 'The provider sent no first byte within');
      if (connection?.free) await connection.free;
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
      if (!response?.ok) silence.stop();
      else options.onResponse?.(response);
      await readResponse(response, options, subscriber, {
        onReply: (opened) => (reply = opened),
        onBytes: () => silence.expect(idleTimeout, 'The provider was silent for'),
        onEnd: (drained) => connection?.noteEnd(drained),
        patience: Math.min(firstByteTimeout, idleTimeout),
      });
    };

    run().catch((error: unknown) => subscriber.error(error));
    return () => {
      silence.stop();
      // A whole reply's socket can serve the next request.
      if (!reply?.isEnded) controller.abort();
    };
  });
}
