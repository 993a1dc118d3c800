import { TextBuffer } from '../../common/text-buffer.js';
import { withCalls, withText } from '../../protocol/messages.js';
import type {
  Message,
  MessagePart,
  ModelChunk,
  NativeCall,
  OpaquePart,
  ToolCallChunk,
} from '../../protocol/model.js';

export interface RecordedCall {
  index: number;
  id: string | undefined;
  name: string;
  signature: string | undefined;
  arguments: TextBuffer;
}

/** A reply as its provider sent it, from which the message that goes back is made. */
export class ReplyRecord {
  readonly calls = new Map<number, RecordedCall>();
  readonly #text = new TextBuffer();
  /** Until a call's arguments come, this would only repeat `#text`. */
  #written: TextBuffer | undefined;
  #length = 0;
  #commentary = '';
  /** What stands between the runs of text, each with the length of the text before it. */
  readonly #pieces: { textOffset: number; piece: OpaquePart | RecordedCall }[] = [];

  /** The text and the calls' arguments, as they came. */
  get written(): string {
    return (this.#written ?? this.#text).text;
  }

  note(chunk: string | ModelChunk): void {
    if (typeof chunk === 'string') return this.#noteText(chunk);
    if (chunk?.type === 'text') {
      if (chunk.commentary) this.#commentary += chunk.text;
      this.#noteText(chunk.text);
    } else if (chunk?.type === 'opaque') this.#pieces.push({ textOffset: this.#length, piece: chunk });
    else if (chunk?.type === 'toolCall') this.#noteCall(chunk);
  }

  /**
   * The assistant's message. `content` is the text as parsed, and `sent` says how each recorded call goes back, if it
   * does. `calls` may hold others too, which were read from the text.
   */
  message(
    content: string,
    calls: NativeCall[],
    sent: Map<RecordedCall, NativeCall>,
    basis: () => string,
  ): Message {
    const message = withCalls({ role: 'assistant', content }, calls);
    const opaque = this.#pieces.flatMap(({ piece }) => ('type' in piece ? piece : []));
    if (opaque.some(({ unsigned }) => !unsigned) || calls.some(({ signature }) => signature))
      message.signedUnder = basis();
    if (!opaque.length) return message;

    const { text } = this.#text;
    const parts: MessagePart[] = [];
    let start = 0;
    const addText = (end: number): void => {
      if (end > start) parts.push({ type: 'text', text: text.slice(start, (start = end)) });
    };
    for (const { textOffset, piece } of this.#pieces.toSorted((a, b) => a.textOffset - b.textOffset)) {
      addText(Math.min(textOffset, text.length));
      if ('type' in piece) parts.push(piece);
      else if (sent.has(piece)) parts.push({ type: 'call', id: sent.get(piece)!.id });
    }
    addText(text.length);
    // Where the parser took nothing out, the text goes back exactly as it came, each run in its place.
    if (text.replace(this.#commentary, '').trim() === content) message.content = text;
    return { ...message, parts: withText(parts, message.content) };
  }

  #noteText(text: string): void {
    if (typeof text !== 'string') return;
    this.#text.append(text);
    this.#written?.append(text);
    this.#length += text.length;
  }

  #noteCall({ index, id, name = '', signature, arguments: fragment }: ToolCallChunk): void {
    let call = this.calls.get(index);
    if (!call) {
      this.calls.set(index, (call = { index, id, name, signature, arguments: new TextBuffer() }));
      this.#pieces.push({ textOffset: this.#length, piece: call });
    }
    call.signature ??= signature;
    if (!fragment) return;
    call.arguments.append(fragment);
    if (!this.#written) (this.#written = new TextBuffer()).append(this.#text.text);
    this.#written.append(fragment);
  }
}
