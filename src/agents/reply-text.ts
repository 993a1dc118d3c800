import { type OperatorFunction, pipe } from 'rxjs';
import { answerText } from '../operators/answer-text.js';
import { parseReAct } from '../operators/parse-react.js';
import type { ModelChunk } from '../protocol/model.js';

/** A reply that is no step, as text: without its reasoning, and an error if it was cut short. */
export function replyText(): OperatorFunction<string | ModelChunk, string> {
  return pipe(parseReAct({ labels: false }), answerText());
}
