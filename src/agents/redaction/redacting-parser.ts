import type { StepOptions } from '../../core/options.js';
import { ReplyParser } from '../../core/reply-parser.js';
import type { ModelChunk } from '../../protocol/model.js';
import type { Step } from '../../protocol/step.js';
import type { StepRedactor } from './step-redactor.js';

/** A parser whose events and step are redacted. The grammar reads the model's own text, so no rule can break it. */
export class RedactingParser extends ReplyParser {
  readonly #redactor: StepRedactor;

  constructor(redactor: StepRedactor, options: StepOptions) {
    super(redactor.read, options);
    this.#redactor = redactor;
  }

  override get step(): Step {
    return this.#redactor.stepOf(super.step);
  }

  override read(chunk: string | ModelChunk): void {
    const reason = typeof chunk !== 'string' && chunk?.type === 'finish' && chunk.reason;
    if (reason === 'length' || reason === 'filtered') this.#redactor.dropHeld();
    super.read(chunk);
  }
}
