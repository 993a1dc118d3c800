import type { Observable, Subscriber } from 'rxjs';
import type { FieldReader } from '../core/formats/field-reader.js';
import type { ReadResult } from '../core/formats/types.js';
import type { ModelChunk } from '../protocol/model.js';
import type { RunEvent } from '../protocol/run.js';
import { subscribeWithin } from './subscribe-within.js';

/** A string, a `ModelChunk`, or an event of a step or a run. */
export type AnswerSource = string | { type: string };

/** Gives a reader the text of the answer in a stream, and starts it again when another takes that one's place. */
class AnswerFeed {
  readonly #reader: FieldReader;
  /** The reply is over, so more text is another's. */
  #hasSettled = false;
  /** With no labels, prose is the answer only until there is a call. */
  #hasCalled = false;
  #isCut = false;

  constructor(reader: FieldReader) {
    this.#reader = reader;
  }

  note(item: AnswerSource): void {
    if (typeof item === 'string') return this.#reader.push(item);
    const event = item as ModelChunk | RunEvent;
    switch (event.type) {
      case 'text':
        if (!event.commentary) this.#reader.push(event.text);
        break;
      case 'answerDelta':
        if (this.#hasSettled) this.#restart();
        if (!this.#hasCalled) this.#reader.push(event.text);
        break;
      case 'finalAnswer':
        this.#reader.update(event.text);
        break;
      case 'actionStart':
        this.#restart();
        this.#hasCalled = true;
        break;
      case 'answerCancelled':
        this.#restart();
        break;
      case 'settled':
        this.#hasSettled = true;
        break;
      case 'finish':
        this.#isCut = event.reason === 'length' || event.reason === 'filtered';
        break;
      case 'runEnd':
        this.#isCut = event.answer === null;
        if (event.answer !== null) this.#reader.update(event.answer);
    }
  }

  /** It is a promise only if there is a schema to ask. */
  end(): ReadResult | Promise<ReadResult> {
    return this.#reader.endAsync(this.#isCut);
  }

  #restart(): void {
    if (this.#reader.length > 0) this.#reader.reset();
    this.#hasSettled = this.#hasCalled = false;
  }
}

interface AnswerObserver {
  /** Called after each item. With `isPause`, no more text is due for now. */
  onProgress?: (isPause: boolean) => void;
  onResult: (result: ReadResult) => void;
}

/** Reads the answer in a stream for a subscriber, which it completes after the result, or gives the error. */
export function feedAnswer<Value>(
  source: Observable<AnswerSource>,
  reader: FieldReader,
  subscriber: Subscriber<Value>,
  { onProgress, onResult }: AnswerObserver,
): void {
  const feed = new AnswerFeed(reader);
  const fail = (error: unknown): void => {
    onProgress?.(true);
    subscriber.error(error);
  };
  const finish = (result: ReadResult): void => {
    onResult(result);
    subscriber.complete();
  };
  subscribeWithin(subscriber, source, {
    next(item) {
      try {
        feed.note(item);
        onProgress?.(typeof item !== 'string' && item.type !== 'answerDelta' && item.type !== 'text');
      } catch (error) {
        fail(error);
      }
    },
    error: fail,
    complete() {
      try {
        const result = feed.end();
        if (result instanceof Promise) result.then(finish, fail);
        else finish(result);
      } catch (error) {
        fail(error);
      }
    },
  });
}
