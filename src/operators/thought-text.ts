import { map, type OperatorFunction, pipe } from 'rxjs';
import { ofType } from './of-type.js';

/** Only the thought's text, in pieces as it arrives. */
export function thoughtText(): OperatorFunction<{ type: string }, string> {
  return pipe(
    ofType('thoughtDelta'),
    map((event) => event.text),
  );
}
