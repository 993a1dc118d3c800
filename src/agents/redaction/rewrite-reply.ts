import { readsLabels } from '../../core/options.js';
import { callsOf } from '../../protocol/messages.js';
import type { Message } from '../../protocol/model.js';
import type { ParseOptions, Step } from '../../protocol/step.js';
import { writtenStep } from '../loop/labels.js';
import { labelNames } from '../loop/prompts.js';

/** A reply written out again from its redacted parts. In the raw text, labels and escapes could hide a match. */
export function rewriteReply(reply: Message, step: Step, options: ParseOptions): string {
  if (reply.inLabels) return writtenStep(reply.content, callsOf(reply), options);
  if (!step.is_final || !readsLabels(options))
    return [reply.content, ...callsOf(reply).map((call) => call.arguments)].join('');
  const answer = `${labelNames(options.labels).ANSWER}: ${step.final_answer}`;
  return step.thought ? `${writtenStep(step.thought, [], options)}\n${answer}` : answer;
}
