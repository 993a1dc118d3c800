import { fingerprint } from '../../common/hash.js';
import { upgradeMessage } from '../../protocol/messages.js';
import type { Message, MessagePart, ModelChunk, ModelRequest } from '../../protocol/model.js';
import type { Api } from './api.js';

const MAX_STEM_LENGTH = 48;

/** Makes one request fit for one provider, and its reply fit for the caller again. */
export class Translation {
  readonly #api: Api;
  readonly #host: string;
  /** The real name behind each that had to be changed. */
  readonly #realNames = new Map<string, string>();

  constructor(api: Api, host: string) {
    this.#api = api;
    this.#host = host;
  }

  request(request: ModelRequest): ModelRequest {
    const stop = request.stop?.filter((text) => text.trim()).slice(0, this.#api.maxStops);
    const tools = request.tools?.map((tool) => ({ ...tool, function: this.#withLegalName(tool.function) }));
    return {
      ...request,
      messages: request.messages.map((message) => this.#message(upgradeMessage(message))),
      stop: stop?.length ? stop : undefined,
      tools: tools?.length ? tools : undefined,
    };
  }

  chunk(chunk: ModelChunk): ModelChunk {
    if (chunk.type === 'opaque' && this.#api.isShared) return { ...chunk, host: this.#host };
    const name = chunk.type === 'toolCall' && chunk.name && this.#realNames.get(chunk.name);
    return name ? { ...chunk, name } : chunk;
  }

  #message(message: Message): Message {
    const { toolCall, toolCalls, parts } = message;
    const isForThis = (part: MessagePart): boolean =>
      part.type !== 'opaque' ||
      (part.provider === this.#api.provider && (part.host ?? this.#host) === this.#host);
    return {
      ...message,
      toolCall: toolCall && this.#withLegalName(toolCall),
      toolCalls: toolCalls?.map((call) => this.#withLegalName(call)),
      parts: parts?.filter(isForThis),
    };
  }

  /** The fingerprint keeps apart names that differ only in what had to go, and is the same in every request. */
  #withLegalName<Named extends { name: string }>(named: Named): Named {
    if (this.#api.names.test(named.name)) return named;
    const stem = named.name
      .replace(/\W+/g, '_')
      .replace(/^[\d_]+|_+$/g, '')
      .slice(0, MAX_STEM_LENGTH);
    const name = `${stem || 'tool'}_${fingerprint(named.name).split('-')[0]}`;
    this.#realNames.set(name, named.name);
    return { ...named, name };
  }
}
