import { defer, type MonoTypeOperatorFunction, retry, tap, throwError, timer } from 'rxjs';
import { StepstreamError } from '../../../common/errors.js';
import type { ModelChunk } from '../../../protocol/model.js';
import { HttpError } from '../errors.js';

const MAX_BACKOFF = 8000;
/** A longer `Retry-After` is for the caller to decide on. */
const MAX_RETRY_AFTER = 60_000;

function isTransient(error: unknown): boolean {
  if (!(error instanceof StepstreamError) || error.code === 'context_full') return false;
  if (error instanceof HttpError) {
    const isBusy = [408, 409, 429].includes(error.status) || error.status >= 500;
    return (error.shouldRetry ?? isBusy) && (error.retryAfter ?? 0) <= MAX_RETRY_AFTER;
  }
  return error.shouldRetry ?? ['connection_failed', 'incomplete_stream', 'timeout'].includes(error.code);
}

/** Retries a transient failure, but never after output has gone out: the reply would start twice. */
export function retryUntilFirstChunk(
  maxRetries: number,
  firstDelay: number,
): MonoTypeOperatorFunction<ModelChunk> {
  return (source) =>
    defer(() => {
      let hasEmitted = false;
      return source.pipe(
        tap(({ type }) => (hasEmitted ||= type !== 'usage')),
        retry({
          count: maxRetries,
          delay(error: unknown, attempt) {
            if (hasEmitted || !isTransient(error)) return throwError(() => error);
            const backoff = Math.min(firstDelay * 2 ** (attempt - 1), MAX_BACKOFF) * (1 - Math.random() / 4);
            return timer((error instanceof HttpError ? error.retryAfter : undefined) ?? backoff);
          },
        }),
      );
    });
}
