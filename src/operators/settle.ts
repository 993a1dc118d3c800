import { map, type OperatorFunction, pipe, takeLast } from 'rxjs';
import type { Step } from '../protocol/step.js';
import { ofType } from './of-type.js';

/** The settled step, once the source completes: taking it sooner would abort a tool that is still running. */
export function settle(): OperatorFunction<{ type: string }, Step> {
  return pipe(
    ofType('settled'),
    takeLast(1),
    map((event) => event.step),
  );
}
