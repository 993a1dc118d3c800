import type { FinishChunk, ModelChunk, ToolCallChunk, Usage } from '../protocol/model.js';
import { streamError } from './errors.js';

/** What the decoders write to. It drops empty pieces, numbers the tool calls and gathers the finish chunk. */
export class Reply {
  /** The finish chunk has been emitted. */
  isEnded = false;
  readonly #emit: (chunk: ModelChunk) => void;
  #reason: FinishChunk['reason'] | undefined;
  #providerReason: string | undefined;
  #refusal = '';
  #usage: Usage | undefined;
  #calls = 0;
  /** Each provider has its own way to tell calls apart. */
  readonly #callIndexes = new Map<unknown, number>();

  constructor(emit: (chunk: ModelChunk) => void) {
    this.#emit = emit;
  }

  get hasReason(): boolean {
    return this.#reason !== undefined;
  }

  text(text: string | null | undefined): void {
    if (text) this.#emit({ type: 'text', text });
  }

  reasoning(text: string | null | undefined): void {
    if (text) this.#emit({ type: 'reasoning', text });
  }

  refusal(text: string | null | undefined): void {
    if (text) this.#refusal += text;
  }

  openCall(
    key: unknown,
    call: Pick<ToolCallChunk, 'id' | 'name' | 'signature'>,
    fragment?: string | null,
  ): void {
    const index = this.#calls++;
    this.#callIndexes.set(key, index);
    const chunk: ToolCallChunk = { type: 'toolCall', index, name: call.name, arguments: fragment ?? '' };
    if (call.id) chunk.id = call.id;
    if (call.signature) chunk.signature = call.signature;
    this.#emit(chunk);
  }

  /** Fragments of a call that was never opened belong to a tool that the provider runs itself. */
  callArguments(key: unknown, fragment: string | null | undefined): void {
    const index = this.#callIndexes.get(key);
    if (fragment && index !== undefined) this.#emit({ type: 'toolCall', index, arguments: fragment });
  }

  usage(inputTokens: number | null | undefined, outputTokens: number | null | undefined): void {
    if (typeof (inputTokens ?? outputTokens) !== 'number') return;
    this.#usage = {
      inputTokens: inputTokens ?? this.#usage?.inputTokens ?? 0,
      outputTokens: outputTokens ?? this.#usage?.outputTokens ?? 0,
    };
  }

  /** `'error'` is for a provider's reason that means it failed. */
  reason(reason: FinishChunk['reason'] | 'error', providerReason: string | undefined): void {
    if (reason === 'error')
      throw streamError('provider_error', `The provider stopped the reply: ${providerReason}`);
    this.#reason = reason;
    this.#providerReason = providerReason;
  }

  /** More content has come, so the reason given earlier was not the last word. */
  resume(): void {
    if (this.#reason === 'stop') this.#reason = undefined;
  }

  end(): void {
    if (this.isEnded) return;
    this.isEnded = true;
    let reason = this.#refusal ? 'filtered' : (this.#reason ?? 'stop');
    if (reason === 'stop' && this.#calls) reason = 'toolCall';
    const chunk: FinishChunk = { type: 'finish', reason };
    if (this.#providerReason) chunk.providerReason = this.#providerReason;
    if (this.#refusal) chunk.refusal = this.#refusal;
    if (this.#usage) chunk.usage = this.#usage;
    this.#emit(chunk);
  }
}
