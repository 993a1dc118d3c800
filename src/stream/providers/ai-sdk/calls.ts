import { invalid } from '../../../common/errors.js';
import { TextBuffer } from '../../../common/text-buffer.js';
import { parseJson, toJson } from '../../../core/json/values.js';
import type { ReplyWriter } from '../reply/reply-writer.js';
import { argumentsText, type StreamedCall } from '../reply/streamed-call.js';

export type SdkTools = Readonly<Record<string, { execute?: unknown }>>;

export interface CallPart {
  type?: string;
  id?: string;
  toolCallId?: string;
  toolCall?: { toolCallId?: string };
  toolName?: string;
  delta?: string;
  input?: unknown;
  output?: unknown;
  invalid?: boolean;
  preliminary?: boolean;
  providerExecuted?: boolean;
  providerMetadata?: Record<string, { thoughtSignature?: unknown } | undefined>;
}

interface SdkCall {
  id: string | undefined;
  name: string;
  signature: string | undefined;
  json: TextBuffer;
  /** Set once the call is known to be the subscriber's to run. */
  streamed?: StreamedCall;
  /** The SDK could not read it, and so did not run it. */
  isInvalid?: boolean;
}

/** Gemini's signature, which is under `google` or `vertex`. */
export function signatureOf({ providerMetadata }: CallPart): string | undefined {
  if (!providerMetadata) return undefined;
  return Object.values(providerMetadata)
    .map((about) => about?.thoughtSignature)
    .find((signature) => typeof signature === 'string');
}

/**
 * Tells the calls that the SDK leaves to the subscriber from those that it runs itself, which must not run again. Its
 * stream shows which is which only afterwards, so a call is held to the end unless its tool is known to have no `execute`.
 */
export class SdkCalls {
  readonly #reply: ReplyWriter;
  readonly #tools: SdkTools;
  readonly #calls = new Map<string | undefined, SdkCall>();

  constructor(reply: ReplyWriter, tools: SdkTools) {
    this.#reply = reply;
    this.#tools = tools;
  }

  read(part: CallPart): void {
    const id = part.toolCallId ?? part.toolCall?.toolCallId ?? part.id;
    const known = this.#calls.get(id);
    switch (part.type) {
      case 'tool-input-start':
        if (!part.providerExecuted) this.#open(id, part);
        return;
      case 'tool-input-delta':
        return known && this.#append(known, part.delta ?? '');
      case 'tool-call':
        return part.providerExecuted
          ? void this.#calls.delete(id)
          : this.#close(known ?? this.#open(id, part), part);
      case 'tool-result':
      case 'tool-error':
        if (known?.isInvalid || known?.streamed) return;
        this.#calls.delete(id);
        return part.preliminary ? undefined : this.#report(id, part);
      case 'tool-approval-request':
      case 'tool-output-denied':
        // It has gone out already, and only an error keeps it from running unapproved.
        if (known?.streamed)
          throw invalid(
            `The AI SDK asks for approval of '${known.name}', so leave it out of fromStream's tools`,
          );
        return void this.#calls.delete(id);
      case 'start-step':
        // The SDK goes on only when it has answered every call.
        return this.#calls.clear();
    }
  }

  /** The stream has ended, so the calls that are left are the subscriber's. */
  release(): void {
    for (const call of this.#calls.values()) if (!call.streamed) this.#stream(call).complete(call.json.text);
  }

  #open(id: string | undefined, part: CallPart): SdkCall {
    const { toolName: name = '' } = part;
    const call: SdkCall = { id, name, signature: signatureOf(part), json: new TextBuffer() };
    this.#calls.set(id, call);
    // Calls keep their order, so none goes ahead of one that is held.
    const mayStream = Object.hasOwn(this.#tools, name) && !this.#tools[name]?.execute;
    if (mayStream && [...this.#calls.values()].every((other) => other === call || other.streamed))
      this.#stream(call);
    return call;
  }

  #stream(call: SdkCall): StreamedCall {
    call.streamed = this.#reply.openCall(call);
    call.streamed.sendName();
    return call.streamed;
  }

  #append(call: SdkCall, fragment: string): void {
    call.json.append(fragment);
    call.streamed?.append(fragment);
  }

  #close(call: SdkCall, part: CallPart): void {
    call.signature ??= signatureOf(part);
    call.isInvalid = part.invalid;
    if (!call.json.text.trim()) call.json.append(argumentsText(part.input ?? {}));
    call.streamed?.sign(call.signature);
    call.streamed?.complete(call.json.text);
  }

  #report(id: string | undefined, { type, toolName = '', input, output }: CallPart): void {
    // A result may reach a browser, which an exception's text must not.
    const result = type === 'tool-error' ? { error: 'The tool failed' } : output;
    this.#reply.providerCall(id, toolName, toJson(input), parseJson(toJson(result) ?? 'null'));
  }
}
