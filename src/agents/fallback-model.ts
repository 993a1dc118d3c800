import { catchError, defer, from, Observable, takeWhile, tap } from 'rxjs';
import { annotate, invalid } from '../common/errors.js';
import type { Model, ModelChunk, ModelRequest, Usage } from '../protocol/model.js';
import { sumUsage, ZERO_USAGE } from '../protocol/usage.js';

type Chunk = string | ModelChunk;

function isOutput(chunk: Chunk): boolean {
  if (typeof chunk === 'string') return chunk !== '';
  return chunk?.type === 'text' || chunk?.type === 'reasoning' ? chunk.text !== '' : chunk?.type !== 'usage';
}

/** One model's reply. Its usage names the model, and includes what the models before it have `spent`. */
function replyOf(model: Model, request: ModelRequest, spent: Usage): Observable<Chunk> {
  let name = model.about?.model;
  return new Observable((subscriber) => {
    const next = (chunk: Chunk): void => {
      if (typeof chunk === 'string' || (chunk?.type !== 'usage' && chunk?.type !== 'finish') || !chunk.usage)
        return subscriber.next(chunk);
      const usage = sumUsage(spent, { ...ZERO_USAGE, ...chunk.usage });
      if (chunk.type === 'usage') name = chunk.model ?? name;
      // Only a usage chunk can say which model the last of the tokens belong to.
      subscriber.next({
        ...(chunk.type === 'usage' && chunk),
        type: 'usage',
        usage,
        ...(name && { model: name }),
      });
      if (chunk.type === 'finish') subscriber.next({ ...chunk, usage });
    };
    // A source that never yields to the event loop must stop with its subscriber too.
    const reply = from(model(request)).pipe(takeWhile(() => !subscriber.closed));
    return reply.subscribe({
      next,
      error: (error: unknown) => subscriber.error(error),
      complete: () => subscriber.complete(),
    });
  });
}

/** Asks each model in turn, until one gives output. A failure after that is the reply's, so no two replies are joined. */
export function fallbackModel(
  models: readonly Model[],
): ((request: ModelRequest) => Observable<Chunk>) & Model {
  const list: unknown = models;
  if (!Array.isArray(list) || !list.length || list.some((model) => typeof model !== 'function'))
    throw invalid('fallbackModel needs a list of one or more models');
  const all = [...models];
  /** How many models the latest request came to. The next is likely to come to as many. */
  let reached = 1;

  const attempt = (request: ModelRequest, spent: Usage, errors: unknown[]): Observable<Chunk> => {
    let hasOutput = false;
    let total = spent;
    reached = errors.length + 1;
    return replyOf(all[errors.length]!, request, spent).pipe(
      tap((chunk) => {
        hasOutput ||= isOutput(chunk);
        if (typeof chunk !== 'string' && chunk?.type === 'usage') total = chunk.usage ?? total;
      }),
      catchError((error: unknown) => {
        if (!hasOutput && errors.length + 1 < all.length) return attempt(request, total, [...errors, error]);
        throw errors.length ? annotate(error, 'earlierErrors', errors) : error;
      }),
    );
  };

  return Object.assign((request: ModelRequest) => defer(() => attempt(request, ZERO_USAGE, [])), {
    about: all[0]!.about,
    keepWarm(signal: AbortSignal) {
      for (const model of all.slice(0, reached)) model.keepWarm?.(signal);
    },
  });
}

declare module '../common/errors.js' {
  interface StepstreamError {
    /** From `fallbackModel`: why each model before this one failed. */
    earlierErrors?: unknown[];
  }
}
