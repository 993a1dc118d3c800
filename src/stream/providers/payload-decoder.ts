import { invalid, StepstreamError } from '../../common/errors.js';
import type { ModelChunk } from '../../protocol/model.js';
import type { SdkTools } from './ai-sdk/calls.js';
import { aiSdk } from './ai-sdk/decoder.js';
import { anthropic } from './anthropic/decoder.js';
import type { Decoder } from './reply/decoder.js';
import { gemini } from './gemini/decoder.js';
import { ollama } from './ollama/decoder.js';
import { openaiChat } from './openai-chat/decoder.js';
import { openaiResponses } from './openai-responses/decoder.js';
import { providerError, streamError } from './errors.js';
import { ReplyWriter } from './reply/reply-writer.js';

export type Provider = 'openai-chat' | 'openai-responses' | 'anthropic' | 'gemini' | 'ollama';

const PROVIDERS: Record<Provider, Decoder<object>> = {
  'openai-chat': openaiChat,
  'openai-responses': openaiResponses,
  anthropic,
  gemini,
  ollama,
};

export function isErrorPayload(payload: unknown): boolean {
  const { error, type, object } = (payload ?? {}) as Record<string, unknown>;
  // The AI SDK's `tool-error` is about one call, and the reply goes on.
  return (Boolean(error) && type !== 'tool-error') || type === 'error' || object === 'error';
}

function modelOf(payload: object): string | undefined {
  type Named = { model?: unknown; modelVersion?: unknown; modelId?: unknown };
  const { model, modelVersion, message, response } = payload as Named & { message?: Named; response?: Named };
  const name = model ?? modelVersion ?? message?.model ?? response?.model ?? response?.modelId;
  return typeof name === 'string' && name ? name : undefined;
}

export function incomplete(): StepstreamError {
  return streamError('incomplete_stream', "The stream ended without the provider's end mark");
}

/** Turns a reply's JSON payloads into chunks, with the decoder that first recognises one. */
export class PayloadDecoder {
  readonly reply: ReplyWriter;
  readonly #candidates: Decoder<object>[];
  #decoder: Decoder<object> | undefined;
  #decode: ((payload: object) => void) | undefined;

  constructor(emit: (chunk: ModelChunk) => void, provider: Provider | undefined, tools: SdkTools = {}) {
    if (provider !== undefined && !Object.hasOwn(PROVIDERS, provider)) {
      throw invalid(`provider must be one of ${Object.keys(PROVIDERS).join(', ')}`);
    }
    this.#candidates = provider ? [PROVIDERS[provider]] : [...Object.values(PROVIDERS), aiSdk(tools)];
    this.reply = new ReplyWriter(emit);
  }

  read(payload: unknown): void {
    if (this.reply.isEnded || typeof payload !== 'object' || payload === null) return;
    if (isErrorPayload(payload)) throw providerError(payload);
    this.#decoder ??= this.#candidates.find((decoder) => decoder.recognises(payload));
    this.reply.model ??= modelOf(payload);
    try {
      (this.#decode ??= this.#decoder?.open(this.reply))?.(payload);
    } catch (error) {
      if (error instanceof StepstreamError) throw error;
      throw streamError('malformed_stream', `An event has an unexpected shape: ${String(error)}`);
    }
  }

  /** `data: [DONE]` has come. */
  done(): void {
    if (this.#decoder === openaiChat) this.reply.end();
    else this.end();
  }

  /** No more payloads will come. Some servers send no `[DONE]`, and an SDK does not pass it on, so a finish reason must do. */
  end(): void {
    const mayEndHere = this.#decoder === gemini || this.#decoder === openaiChat;
    if (mayEndHere && this.reply.hasReason) this.reply.end();
    if (this.reply.isEnded) return;
    throw this.#decoder
      ? incomplete()
      : streamError('incomplete_stream', 'The stream ended with no event of the expected provider');
  }
}
