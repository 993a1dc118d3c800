import { annotate } from '../../../common/errors.js';
import { stringifyExact } from '../../../core/json/exact.js';
import type { FinishChunk, ModelChunk, OpaquePart, Usage } from '../../../protocol/model.js';
import { USAGE_PARTS, ZERO_USAGE } from '../../../protocol/usage.js';
import { malformed, streamError } from '../errors.js';
import { argumentsText, StreamedCall } from './streamed-call.js';

/** `error` is for a provider's reason that means it failed. */
export type Reason = FinishChunk['reason'] | 'error';

type Counts = { [Name in keyof Usage]?: number | null };

function countOr(count: unknown, otherwise: number): number {
  return typeof count === 'number' ? count : otherwise;
}

/** What the decoders write to. It drops empty pieces, numbers the tool calls and gathers the finish chunk. */
export class ReplyWriter {
  /** The finish chunk has been emitted. */
  isEnded = false;
  readonly calls: StreamedCall[] = [];
  /** The model's name, as the provider gives it. */
  model: string | undefined;
  /** A decoder's last chance to keep something. */
  beforeEnd: (() => void) | undefined;
  readonly #send: (chunk: ModelChunk) => void;
  /** Opaque pieces wait for the first output, so that a reply which fails before it can be asked for again. */
  #waiting: OpaquePart[] | undefined = [];
  readonly #sources = new Set<string>();
  #finish: Omit<FinishChunk, 'type'> | undefined;
  #refusal = '';
  #usage: Usage | undefined;
  #sentCalls = 0;
  #providerCalls = 0;

  constructor(emit: (chunk: ModelChunk) => void) {
    this.#send = emit;
  }

  get hasReason(): boolean {
    return this.#finish !== undefined;
  }

  text(text: string | null | undefined, isCommentary = false): void {
    if (!text) return;
    this.#emit(isCommentary ? { type: 'text', text, commentary: true } : { type: 'text', text });
  }

  reasoning(text: string | null | undefined): void {
    if (text) this.#emit({ type: 'reasoning', text });
  }

  refusal(text: string | null | undefined): void {
    if (text) this.#refusal += text;
  }

  /** Gives a copy of something that the provider wants back. */
  keep(provider: string, data: unknown, isSigned = true): void {
    const part: OpaquePart = { type: 'opaque', provider, data: JSON.parse(stringifyExact(data)) };
    if (!isSigned) part.unsigned = true;
    if (this.#waiting) this.#waiting.push(part);
    else this.#send(part);
  }

  /** A page that the reply cites. Each is given once. */
  source(url: unknown, title?: unknown): void {
    if (typeof url !== 'string' || !url || this.#sources.has(url)) return;
    this.#sources.add(url);
    this.#emit({ type: 'source', url, ...(typeof title === 'string' && title && { title }) });
  }

  /** A finished call of a tool that the provider runs itself. */
  providerCall(id: string | undefined, name: string, input: unknown, result: unknown): void {
    this.#providerCalls++;
    this.#emit({
      type: 'providerCall',
      id: id ?? `provider_${this.#providerCalls}`,
      name,
      input: argumentsText(input) || '{}',
      result: JSON.parse(stringifyExact(result ?? null)),
    });
  }

  openCall({ id, name, signature }: { id?: string; name?: string; signature?: string } = {}): StreamedCall {
    const previous = this.calls.at(-1);
    previous?.sendName();
    if (previous?.mayCommit) previous.commitProvisional();
    let index: number | undefined;
    const call = new StreamedCall((chunk) => {
      this.#emit({ type: 'toolCall', index: (index ??= this.#sentCalls++), ...chunk });
    });
    this.calls.push(Object.assign(call, { id, name: name ?? '', signature }));
    return call;
  }

  /** A call that comes in one piece. */
  wholeCall(about: { id?: string; name?: string; signature?: string }, input: unknown): void {
    this.openCall(about).sendName(argumentsText(input ?? {}));
  }

  /** Counts that are missing stay as they were. */
  usage(counts: Counts): void {
    if (typeof (counts.inputTokens ?? counts.outputTokens) !== 'number') return;
    const last = this.#usage ?? ZERO_USAGE;
    const usage: Usage = {
      inputTokens: countOr(counts.inputTokens, last.inputTokens),
      outputTokens: countOr(counts.outputTokens, last.outputTokens),
    };
    for (const part of USAGE_PARTS) {
      const count = countOr(counts[part], last[part] ?? 0);
      if (count) usage[part] = count;
    }
    this.#usage = usage;
    const { model } = this;
    this.#send(model ? { type: 'usage', usage, model } : { type: 'usage', usage });
  }

  withUsage(error: unknown): unknown {
    return this.#usage ? annotate(error, 'usage', this.#usage) : error;
  }

  reason(reason: Reason, providerReason: string | undefined): void {
    if (reason === 'error') {
      const error = streamError('provider_error', `The provider stopped the reply: ${providerReason}`);
      throw Object.assign(
        error,
        { providerCode: providerReason },
        providerReason === 'insufficient_system_resource' && { shouldRetry: true },
      );
    }
    // Some servers follow a cut with a plain `stop`.
    if (this.#isCut) return;
    this.#finish = { reason };
    if (providerReason) this.#finish.providerReason = providerReason;
  }

  /** More content has come, so the reason given earlier is not final. */
  resume(): void {
    if (!this.#isCut && this.#finish?.reason !== 'malformedCall') this.#finish = undefined;
  }

  end(): void {
    if (this.isEnded) return;
    for (const call of this.calls) {
      call.sendName();
      if (this.#isCut) continue;
      if (!call.isNameSent && !call.isBlank) throw malformed('A tool call has arguments and no name');
      call.commitProvisional();
    }
    this.beforeEnd?.();
    this.isEnded = true;
    const chunk: FinishChunk = { type: 'finish', reason: 'stop', ...this.#finish };
    if (this.#refusal) Object.assign(chunk, { reason: 'filtered', refusal: this.#refusal });
    if (chunk.reason === 'stop' && this.#sentCalls) chunk.reason = 'toolCall';
    if (this.#usage) chunk.usage = this.#usage;
    this.#emit(chunk);
  }

  #emit(chunk: ModelChunk): void {
    if (this.#waiting) {
      for (const part of this.#waiting) this.#send(part);
      this.#waiting = undefined;
    }
    this.#send(chunk);
  }

  get #isCut(): boolean {
    return this.#finish?.reason === 'length' || this.#finish?.reason === 'filtered';
  }
}
