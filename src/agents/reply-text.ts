import { map, type OperatorFunction, pipe } from 'rxjs';
import { ofType } from '../operators/of-type.js';
import { parseReAct } from '../operators/parse-react.js';
import type { ModelChunk } from '../protocol/model.js';

export const NO_LABELS = { thought: [], action: [], input: [], answer: [], observation: [] };

/** A reply that is no step, as text: without its reasoning, and an error if it was cut short. */
export function replyText(): OperatorFunction<string | ModelChunk, string> {
  return pipe(
    parseReAct({ labels: NO_LABELS }),
    ofType('textDelta'),
    map((event) => event.text),
  );
}
