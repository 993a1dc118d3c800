import { Observable, type OperatorFunction } from 'rxjs';
import { definitionOf } from '../core/formats/definition.js';
import { FieldReader } from '../core/formats/field-reader.js';
import type { ResultOf } from '../core/formats/reader.js';
import type { FieldEvent, Format, FormatTypes } from '../core/formats/types.js';
import { type AnswerSource, feedAnswer } from './answer-feed.js';

export interface FieldsEnd<Types extends FormatTypes = FormatTypes> {
  type: 'fieldsEnd';
  result: ResultOf<Types>;
}

/** The field events of strings, `ModelChunk`s or a run's answer, and then the result. */
export function readFields<Types extends FormatTypes>(
  format: Format<Types>,
): OperatorFunction<AnswerSource, FieldEvent | FieldsEnd<Types>> {
  const definition = definitionOf(format);
  return (source) =>
    new Observable((subscriber) => {
      const reader = new FieldReader(definition, (event) => subscriber.next(event));
      feedAnswer(source, reader, subscriber, {
        onResult: (result) => subscriber.next({ type: 'fieldsEnd', result }),
      });
    });
}
