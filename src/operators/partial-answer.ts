import type { StandardSchemaV1 } from '@standard-schema/spec';
import { Observable, type OperatorFunction } from 'rxjs';
import { definitionOf, isFormat } from '../core/formats/definition.js';
import { FieldReader } from '../core/formats/field-reader.js';
import { jsonFormat } from '../core/formats/json/json-format.js';
import { Pacer } from '../core/formats/pacer.js';
import type { DeepPartial, Format, FormatTypes } from '../core/formats/types.js';
import { type AnswerSource, feedAnswer } from './answer-feed.js';

/**
 * The answer's value so far, for display and not yet validated, as a new object at each change. Where lists are long it
 * comes less often, and the last value always comes.
 */
export function partialAnswer<Output = Record<string, unknown>>(
  schema?: StandardSchemaV1<Output, unknown>,
): OperatorFunction<AnswerSource, DeepPartial<Output>>;
export function partialAnswer<Types extends FormatTypes>(
  format: Format<Types>,
): OperatorFunction<AnswerSource, Types['partial']>;
export function partialAnswer(given?: StandardSchemaV1 | Format): OperatorFunction<AnswerSource, unknown> {
  const definition = definitionOf(isFormat(given) ? given : jsonFormat(given));
  return (source) =>
    new Observable((subscriber) => {
      const reader = new FieldReader(definition);
      const pacer = new Pacer(reader);
      const emit = (isUrgent: boolean): void => {
        const value = pacer.next(isUrgent);
        if (value !== undefined) subscriber.next(value);
      };
      feedAnswer(source, reader, subscriber, { onProgress: emit, onResult: () => emit(true) });
    });
}
