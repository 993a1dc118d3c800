import { invalid } from '../../common/errors.js';
import type { ModelChunk } from '../../protocol/model.js';
import type { SdkTools } from './ai-sdk/calls.js';
import { streamError } from './errors.js';
import type { Framing } from './framing/framing.js';
import { jsonFraming } from './framing/json.js';
import { PayloadDecoder, type Provider } from './payload-decoder.js';
import { sseFraming } from './framing/sse.js';
import { utf8Decoder } from './framing/utf8.js';

export interface StreamOptions {
  /** Read off the payload if absent. */
  provider?: Provider;
  /** The most characters in one event or line. Default 4 Mi. */
  maxEventLength?: number;
}

export interface SourceOptions extends StreamOptions {
  /** For the AI SDK's `fullStream`: the tools that it was given. A call to one with no `execute` then streams at once. */
  tools?: SdkTools;
}

export const STREAM_OPTIONS = ['provider', 'maxEventLength'] satisfies (keyof StreamOptions)[];

/** Turns a response body into chunks. Its first character, not a header, tells the framing: proxies mislabel. */
export class BodyDecoder {
  readonly payloads: PayloadDecoder;
  readonly #decode = utf8Decoder();
  readonly #limit: number;
  #framing: Framing | undefined;

  constructor(
    emit: (chunk: ModelChunk) => void,
    { provider, maxEventLength = 2 ** 22, tools }: SourceOptions,
  ) {
    if (!(maxEventLength > 0)) throw invalid('maxEventLength must be a positive number');
    this.payloads = new PayloadDecoder(emit, provider, tools);
    this.#limit = maxEventLength;
  }

  read(piece: Uint8Array | string): void {
    const text = typeof piece === 'string' ? piece : this.#decode(piece);
    if (this.#framing) return this.#framing.feed(text);

    const start = text.trimStart();
    if (!start) return;
    if (start.startsWith('<')) {
      throw streamError(
        'not_a_stream',
        'Expected a stream, but the body is an HTML page. Check the base URL.',
      );
    }
    this.#framing = (/^[{[]/.test(start) ? jsonFraming : sseFraming)(this.payloads, this.#limit);
    this.#framing.feed(start);
  }

  end(): void {
    this.#framing?.end();
    this.payloads.end();
  }
}
