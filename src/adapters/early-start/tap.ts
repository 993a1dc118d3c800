import { Char } from '../../common/chars.js';
import { Nesting } from '../../core/json/nesting.js';
import type { ModelChunk, ToolCallChunk } from '../../protocol/model.js';
import { BodyDecoder } from '../../stream/providers/body-decoder.js';
import { utf8Decoder } from '../../stream/providers/framing/utf8.js';
import { skipProse } from './skip-prose.js';

export interface WrittenCall {
  name: string;
  id: string | undefined;
  json: string;
}

/** Hears of one reply's calls. */
export interface ReplyListener {
  /** False if its arguments are not wanted. */
  onName(name: string, id: string | undefined): boolean;
  /** At the closing brace of its arguments. */
  onCall(call: WrittenCall): void;
  /** The framework may find calls in this reply that the listener has not heard of. */
  onUnreadable(): void;
  /** Once, however a streamed reply ends. */
  onEnd(): void;
}

const STREAM_TYPE = /event-stream|ndjson|jsonl/i;

/** Finds each call's closing brace in a reply's chunks. */
function callReader(listener: ReplyListener): (chunk: ToolCallChunk) => void {
  const open = new Map<number, WrittenCall & { nesting?: Nesting }>();
  let count = 0;
  return ({ index, id, name = '', arguments: fragment }) => {
    if (index === count) {
      count++;
      if (listener.onName(name, id)) open.set(index, { name, id, json: '' });
    }
    const call = open.get(index);
    if (!call) return;
    const from = call.nesting ? 0 : fragment.indexOf('{') + 1;
    if (from) call.nesting = new Nesting(Char.OpenBrace);
    call.json += fragment;
    if (!call.nesting || call.nesting.find(fragment, from, fragment.length) < 0) return;
    open.delete(index);
    listener.onCall(call);
  };
}

/** The same response, whose bytes are also read for calls as its own reader takes them. */
export function tap(response: Response, listener: ReplyListener): Response {
  const { body, ok, status, statusText, headers, url, redirected, type } = response;
  const isStream = STREAM_TYPE.test(headers.get('content-type') ?? 'event-stream');
  if (!ok || !isStream || !(body instanceof ReadableStream) || body.locked) {
    if (ok) listener.onUnreadable();
    return response;
  }

  const readCall = callReader(listener);
  const end = (): void => {
    if (decoder) listener.onEnd();
    decoder = undefined;
  };
  const note = (chunk: ModelChunk): void => {
    if (chunk.type === 'toolCall') readCall(chunk);
    else if (chunk.type === 'finish') end();
  };
  let decoder: BodyDecoder | undefined = new BodyDecoder(note, {});
  const textOf = utf8Decoder();
  const read = skipProse((text) => decoder?.read(text));

  const reader = body.getReader();
  // A connection can break while nobody is reading.
  reader.closed.catch(end);
  let controller: ReadableStreamDefaultController<Uint8Array>;
  let isCancelled = false;
  const pass = ({ value }: { value?: Uint8Array }): void => {
    if (isCancelled) return;
    try {
      // A blank line at the end completes a last event that lacks one.
      if (decoder) read(value ? textOf(value) : '\n\n');
    } catch {
      // The framework finds any fault in the same bytes, and says so in its own way.
      listener.onUnreadable();
      end();
    }
    if (value) return controller.enqueue(value);
    end();
    controller.close();
  };
  const passed = new ReadableStream<Uint8Array>(
    {
      start: (given) => void (controller = given),
      pull: () => reader.read().then(pass),
      cancel(reason) {
        isCancelled = true;
        end();
        return reader.cancel(reason);
      },
    },
    { highWaterMark: 0 },
  );
  // The constructor takes no URL, and refuses some status texts that a server can send.
  return Object.defineProperties(new Response(passed, { status, headers }), {
    statusText: { value: statusText },
    headers: { value: headers },
    url: { value: url },
    redirected: { value: redirected },
    type: { value: type },
  });
}
