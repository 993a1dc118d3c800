import { concat, defer, EMPTY, filter, map, type Observable } from 'rxjs';
import { TextBuffer } from '../../../common/text-buffer.js';
import type { MessagePart, ModelChunk, ModelRequest, Usage } from '../../../protocol/model.js';
import { sumUsage, ZERO_USAGE } from '../../../protocol/usage.js';
import type { SendRequest } from '../client/create-client.js';

/** After this many, the reply counts as cut. */
const MAX_PAUSES = 10;

/** One reply that takes several requests. */
class PausedReply {
  readonly #send: SendRequest;
  readonly #request: ModelRequest;
  readonly #parts: MessagePart[] = [];
  readonly #text = new TextBuffer();
  #earlier: Usage = ZERO_USAGE;
  #pauses = 0;
  #hasCalls = false;
  #isPaused = false;

  constructor(send: SendRequest, request: ModelRequest) {
    this.#send = send;
    this.#request = request;
  }

  chunks(request = this.#request): Observable<ModelChunk> {
    this.#isPaused = false;
    const reply = this.#send(request).pipe(
      map((chunk) => this.#note(chunk)),
      filter(() => !this.#isPaused),
    );
    return concat(
      reply,
      defer(() => (this.#isPaused ? this.chunks(this.#continuation()) : EMPTY)),
    );
  }

  #note(chunk: ModelChunk): ModelChunk {
    switch (chunk.type) {
      case 'text':
        this.#text.append(chunk.text);
        return chunk;
      case 'opaque':
        this.#parts.push({ type: 'text', text: this.#text.take() }, chunk);
        return chunk;
      case 'toolCall':
        this.#hasCalls = true;
        return chunk;
      case 'providerCall':
        return this.#pauses ? { ...chunk, ...this.#earlierCall(chunk.id) } : chunk;
      case 'usage':
        return { ...chunk, usage: sumUsage(this.#earlier, chunk.usage) };
      case 'finish': {
        const usage = chunk.usage && sumUsage(this.#earlier, chunk.usage);
        const finish = usage ? { ...chunk, usage } : chunk;
        if (chunk.providerReason !== 'pause_turn') return finish;
        // The results of the caller's own tools will go on with the turn.
        if (this.#hasCalls) return { ...finish, reason: 'toolCall' };
        this.#isPaused = this.#pauses++ < MAX_PAUSES;
        this.#earlier = usage ?? this.#earlier;
        return finish;
      }
      default:
        return chunk;
    }
  }

  /** A pause can fall between a call and its result. */
  #earlierCall(id: string): { name: string; input: string } | undefined {
    type Use = { id?: string; name: string; input: unknown };
    const blocks = this.#parts.flatMap((part) => (part.type === 'opaque' ? (part.data as Use) : []));
    const use = blocks.find((block) => block.id === id);
    return use && { name: use.name, input: JSON.stringify(use.input) };
  }

  #continuation(): ModelRequest {
    const parts: MessagePart[] = [...this.#parts, { type: 'text', text: this.#text.text }];
    const content = parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
    return {
      ...this.#request,
      messages: [...this.#request.messages, { role: 'assistant', content, parts }],
      // A call that was forced has been made.
      toolChoice: 'auto',
    };
  }
}

/** Anthropic pauses a turn in which its own tools run long. Sending the reply back makes it go on. */
export function continuingPauses(send: SendRequest): SendRequest {
  return (request) => defer(() => new PausedReply(send, request).chunks());
}
