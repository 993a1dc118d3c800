import { isHighSurrogate } from '../common/chars.js';
import { invalid, StepstreamError } from '../common/errors.js';
import type { FinishChunk, ModelChunk } from '../protocol/model.js';
import type { Listener, ParseOptions } from '../protocol/step.js';
import { Scanner } from './labels/scanner.js';
import { NativeCallReader } from './native-calls.js';

function cutShort({ reason, refusal, providerReason }: FinishChunk): StepstreamError {
  if (reason === 'length') {
    return new StepstreamError(
      'token_limit',
      'The reply reached its token limit before the step was complete',
    );
  }
  const cause = refusal ?? providerReason ?? 'no reason was given';
  return new StepstreamError('filtered', `The model or its provider declined to reply: ${cause}`);
}

/** Reads everything that a model's reply can hold into one step. */
export class ReplyParser {
  readonly #listener: Listener;
  readonly #scanner: Scanner;
  #call: NativeCallReader | undefined;
  #reasoningSurrogate = '';

  constructor(listener: Listener, options: ParseOptions | undefined) {
    this.#listener = listener;
    this.#scanner = new Scanner(listener, options);
  }

  /** Gives the error back with what has been read so far as its `step`. */
  withPartialStep(error: unknown): unknown {
    const step = { value: this.#scanner.builder.step, configurable: true, writable: true };
    if (error instanceof Object) Reflect.defineProperty(error, 'step', step);
    return error;
  }

  read(chunk: string | ModelChunk): void {
    if (typeof chunk === 'string') return this.#readText(chunk);
    switch (chunk?.type) {
      case 'text':
        return this.#readText(chunk.text);
      case 'reasoning':
        return this.#readReasoning(chunk.text);
      case 'toolCall':
        return (this.#call ??= new NativeCallReader(this.#scanner, chunk)).read(chunk);
      case 'finish':
        return this.#finish(chunk);
      default:
        throw invalid(
          'parseReAct reads strings and ModelChunks. Pass bytes through fromResponse or fromStream.',
        );
    }
  }

  end(): void {
    this.#call?.close();
    this.#scanner.end();
  }

  #readText(text: string): void {
    if (this.#call) this.#call.readText(text);
    else this.#scanner.push(text);
  }

  #readReasoning(piece: string): void {
    const text = this.#reasoningSurrogate + piece;
    const whole = text.length - (isHighSurrogate(text.charCodeAt(text.length - 1)) ? 1 : 0);
    this.#reasoningSurrogate = text.slice(whole);
    if (whole) this.#listener({ type: 'reasoningDelta', text: text.slice(0, whole) });
  }

  #finish(chunk: FinishChunk): void {
    if (chunk.reason === 'length' || chunk.reason === 'filtered') {
      const { builder, length } = this.#scanner;
      // Only a step whose action or answer has an end of its own can be known to be whole.
      if (!(builder.hasAnswer ? builder.isAnswered : builder.isReady)) throw cutShort(chunk);
      builder.offset = length;
      builder.report('cut_short');
      // The text is not ended: that could promote the fragment of a later action or answer.
      builder.settle();
    } else {
      this.end();
    }
  }
}
