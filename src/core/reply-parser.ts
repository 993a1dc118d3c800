import { isHighSurrogate } from '../common/chars.js';
import { annotate, invalid, StepstreamError } from '../common/errors.js';
import { TextBuffer } from '../common/text-buffer.js';
import type { FinishChunk, ModelChunk, ToolCallChunk } from '../protocol/model.js';
import type { Listener, Step } from '../protocol/step.js';
import { NativeInput } from './native-input.js';
import { readsLabels, type StepOptions } from './options.js';
import { Parser } from './parser.js';
import { ProblemList } from './problems.js';

/** Every native call is kept and answered, even one past `maxActions`, so their number needs a limit of its own. */
const MAX_NATIVE_CALLS = 4096;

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
export class ReplyParser extends Parser {
  /** By `index`. A call that the step had no room for has no input. */
  readonly #calls = new Map<number, { id: string; input: NativeInput } | undefined>();
  readonly #holdsText: boolean;
  /** A model that is asked to write labels may write them in its commentary. */
  readonly #setsCommentaryApart: boolean;
  readonly #maxCalls: number;
  #openCalls = 0;
  /** A label in text that came between a call's fragments would end the call early, so such text waits. */
  readonly #waitingText = new TextBuffer();
  #reasoningSurrogate = '';

  constructor(listener: Listener, options: StepOptions = {}) {
    super(listener, options, new ProblemList());
    this.#maxCalls = Math.max(MAX_NATIVE_CALLS, options.maxActions ?? 0);
    this.#holdsText = readsLabels(options);
    this.#setsCommentaryApart = !this.#holdsText || options.prefersNative === true;
  }

  /** What has been read so far. */
  get step(): Step {
    return this.builder.step;
  }

  /** The action that the native call at `index` became, if it did. */
  actionOf(index: number): { id: string } | undefined {
    return this.#calls.get(index);
  }

  /** Gives the error back with what has been read so far as its `step`. */
  withPartialStep(error: unknown): unknown {
    return annotate(error, 'step', this.step);
  }

  read(chunk: string | ModelChunk): void {
    if (typeof chunk === 'string') return this.#readText(chunk);
    switch (chunk?.type) {
      case 'text':
        return chunk.commentary && this.#setsCommentaryApart
          ? this.#readReasoning(chunk.text)
          : this.#readText(chunk.text);
      case 'reasoning':
        return this.#readReasoning(chunk.text);
      case 'toolCall':
        return this.#readCall(chunk);
      case 'finish':
        return this.#finish(chunk);
      case 'source':
        this.count(chunk.url.length + (chunk.title?.length ?? 0));
        return this.builder.listener?.({ ...chunk });
      case 'usage':
      case 'opaque':
      case 'providerCall':
      case 'warning':
        return;
      default:
        throw invalid(
          'parseReAct reads strings and ModelChunks. Pass bytes through fromResponse or fromStream.',
        );
    }
  }

  override end(): Step {
    for (const call of this.#calls.values()) call?.input.close();
    this.#openCalls = 0;
    this.#readWaitingText();
    return super.end();
  }

  #readText(text: string): void {
    if (!this.#openCalls || !this.#holdsText) return this.push(text);
    this.count(text.length);
    this.#waitingText.append(text);
  }

  #readWaitingText(): void {
    if (this.#openCalls || this.#waitingText.isEmpty) return;
    const text = this.#waitingText.take();
    this.count(-text.length);
    this.push(text);
  }

  #readCall({ index, name, arguments: fragment }: ToolCallChunk): void {
    if (this.builder.settled) return;
    if (!this.#calls.has(index)) this.#openCall(index, name);
    if (!fragment) return;
    this.count(fragment.length);
    const input = this.#calls.get(index)?.input;
    const wasOpen = input?.isOpen;
    input?.read(fragment);
    if (!wasOpen || input.isOpen) return;
    this.#openCalls--;
    this.#readWaitingText();
  }

  #openCall(index: number, name: string | undefined): void {
    const { builder } = this;
    if (this.#calls.size === this.#maxCalls)
      throw new StepstreamError('too_long', `The reply has more than ${this.#maxCalls} tool calls`);
    this.count(name?.length || 1);
    builder.expectNativeCall();
    this.grammar.interrupt(this.length);
    builder.offset = this.length;
    const action = builder.openAction(name ?? '', true);
    this.#calls.set(index, action && { id: action.id, input: new NativeInput(action) });
    if (action) this.#openCalls++;
  }

  #readReasoning(piece: string): void {
    this.count(piece.length);
    const text = this.#reasoningSurrogate + piece;
    const whole = text.length - (isHighSurrogate(text.charCodeAt(text.length - 1)) ? 1 : 0);
    this.#reasoningSurrogate = text.slice(whole);
    if (whole) this.builder.listener?.({ type: 'reasoningDelta', text: text.slice(0, whole) });
  }

  #finish(chunk: FinishChunk): void {
    if (this.builder.settled) return;
    this.builder.offset = this.length;
    if (chunk.reason === 'malformedCall') this.builder.dropOpenCalls();
    if (chunk.reason !== 'length' && chunk.reason !== 'filtered') return void this.end();
    // The text is not ended: that could promote the fragment of a later action or answer.
    if (!this.builder.cut(chunk.reason === 'length')) throw cutShort(chunk);
  }
}
