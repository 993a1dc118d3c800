import { invalid, StepstreamError } from '../common/errors.js';
import type { Listener, Step, StepParser } from '../protocol/step.js';
import { LabelGrammar } from './labels/grammar.js';
import { vocabularyFor } from './labels/vocabulary.js';
import { checkOptions, type StepOptions } from './options.js';
import type { ProblemList } from './problems.js';
import type { DialectGrammar, Grammar } from './sink.js';
import { StepBuilder } from './step-builder.js';

/** One step's text, within its limit, through a grammar and into a step. */
export class Parser implements StepParser {
  protected readonly builder: StepBuilder;
  protected readonly grammar: Grammar;
  protected length = 0;
  readonly #maxLength: number;
  /** How long the text may grow: the limit, less what came by other ways. Negative once ended. */
  #room: number;
  #isEnded = false;

  /** Only events tell of `problems`, so one who has no listener need not bundle their messages. */
  constructor(listener: Listener | undefined, options: StepOptions = {}, problems?: ProblemList) {
    this.#room = this.#maxLength = checkOptions(options);
    const vocabulary = vocabularyFor(options.labels, options.reasoningTags);
    this.builder = new StepBuilder(listener, options, vocabulary.names, problems);
    this.grammar =
      (options.dialect as DialectGrammar | undefined)?.open(this.builder, options) ??
      new LabelGrammar(this.builder, vocabulary, options);
  }

  push(chunk: string): void {
    if (typeof chunk !== 'string') throw invalid(`A chunk must be a string, not ${typeof chunk}`);
    const offset = this.length;
    if ((this.length += chunk.length) <= this.#room) this.grammar.push(chunk, offset);
    else this.#pushPastLimit(chunk, offset);
  }

  end(): Step {
    if (this.builder.settled === undefined) this.checkLength();
    this.#isEnded = true;
    this.#room = -1;
    if (this.builder.settled) return this.builder.settled;
    const fault = this.grammar.end(this.length);
    this.builder.offset = this.length;
    return this.builder.end(fault);
  }

  /** Counts what reaches the step other than as text towards the limit. */
  protected count(length: number): void {
    this.#room -= length;
    this.checkLength();
  }

  protected checkLength(): void {
    if (this.length > this.#room && !this.builder.settled) {
      throw new StepstreamError('too_long', `The text is longer than maxLength (${this.#maxLength})`);
    }
  }

  #pushPastLimit(chunk: string, offset: number): void {
    if (this.#isEnded) throw new StepstreamError('parser_ended', 'push() was called after end()');
    // The text within the limit is read first: the step may end there, as it would in smaller chunks.
    if (offset < this.#room) this.grammar.push(chunk.slice(0, this.#room - offset), offset);
    this.checkLength();
  }
}
