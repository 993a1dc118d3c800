import { Observable, type OperatorFunction } from 'rxjs';
import { ownOptions } from '../core/options.js';
import { ReplyParser } from '../core/reply-parser.js';
import type { ModelChunk } from '../protocol/model.js';
import type { Listener, ParseOptions, StepEvent } from '../protocol/step.js';
import { subscribeWithin } from './subscribe-within.js';

/**
 * Reads one step from a model's reply. It completes, and unsubscribes from the reply, at `settled`.
 * An error is passed on with the partial step as its `step`.
 */
export function parseReAct(options?: ParseOptions): OperatorFunction<string | ModelChunk, StepEvent> {
  return parseWith((listener) => new ReplyParser(listener, ownOptions(options)));
}

export function parseWith(
  create: (listener: Listener) => ReplyParser,
): OperatorFunction<string | ModelChunk, StepEvent> {
  return (source) =>
    new Observable<StepEvent>((subscriber) => {
      const parser = create((event) => {
        subscriber.next(event);
        if (event.type === 'settled') subscriber.complete();
      });
      const fail = (error: unknown): void => subscriber.error(parser.withPartialStep(error));

      subscribeWithin(subscriber, source, {
        next(chunk) {
          try {
            parser.read(chunk);
          } catch (error) {
            fail(error);
          }
        },
        error: fail,
        complete: () => parser.end(),
      });
    });
}
