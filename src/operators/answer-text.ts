import { map, type OperatorFunction, pipe } from 'rxjs';
import { ofType } from './of-type.js';

/** Only the answer's text, in pieces as it arrives. */
export function answerText(): OperatorFunction<{ type: string }, string> {
  return pipe(
    ofType('answerDelta'),
    map((event) => event.text),
  );
}
