import type { Readable } from 'node:stream';
import { from, type Observable } from 'rxjs';
import type { ModelChunk } from '../../protocol/model.js';
import { fromStream } from '../../stream/providers/from-stream.js';
import type { Provider } from '../../stream/providers/payload-decoder.js';

export type InputKind = 'auto' | 'text' | Provider;

/** A stream may open with comments, but `:)` alone makes none. */
const COMMENTS = /^(:.*\s*)*/;
const SSE_START = /^(data: ?([{[]|\r?\n)|(event|id|retry): ?[\w.-]+\r?\n)/;
const OLLAMA_START = /^\{\s*"model"\s*:\s*"[^"]*"\s*,\s*"(created_at|remote_model)"/;
/** A call in a JSON dialect may begin with `"type": "function"`. */
const JSON_BODY =
  /^(\[\s*)?\{\s*"((model|created_at|done|id|object|choices|candidates|message|error|detail)"|type"\s*:\s*"[^f])/;
const HTML_PAGE = /^<(!doctype|html)/i;
/** The start of a text that could still turn out to be one of the above. */
const MAY_BE_BODY = /^($|[deir{[]|<($|[!h]))/i;
const ENOUGH_CHARACTERS = 128;
const MOST_BYTES = 65_536;
// oxlint-disable no-control-regex
const COLOUR_CODE = /\x1b\[[\d;:]{0,64}m/g;
/** What the next piece may turn into a colour code, or into a CRLF. */
const UNDECIDED_END = /(\x1b(\[[\d;:]{0,64})?|\r)$/;

/** What the reply is written in. */
export type Syntax = 'labels' | 'dialect' | 'format';

/** A reply in a user's own format may be any JSON or markup, so then only a stream is taken for a body. */
function isBody(start: string, syntax: Syntax): boolean {
  const patterns = syntax === 'format' ? [SSE_START, OLLAMA_START] : [SSE_START, JSON_BODY, HTML_PAGE];
  return patterns.some((pattern) => pattern.test(start));
}

/** Reads no further than it takes to tell a response's body from a transcript, so that a pipe shows live. */
async function peek(pieces: AsyncIterator<Buffer>, syntax: Syntax): Promise<{ head: Buffer; start: string }> {
  let head = Buffer.alloc(0);
  let start = '';
  while (
    MAY_BE_BODY.test(start) &&
    !isBody(start, syntax) &&
    start.length < ENOUGH_CHARACTERS &&
    head.length < MOST_BYTES
  ) {
    const next = await pieces.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
    start = new TextDecoder().decode(head, { stream: true }).trimStart().replace(COMMENTS, '');
  }
  return { head, start };
}

/** A transcript that was pasted from a terminal loses its colours. */
async function* decode(bytes: AsyncIterable<Buffer>, dropsReturns: boolean): AsyncGenerator<string> {
  const utf8 = new TextDecoder('utf-8', { fatal: true });
  let held = '';
  for await (const piece of bytes) {
    const text = held + utf8.decode(piece, { stream: true });
    held = UNDECIDED_END.exec(text)?.[0] ?? '';
    const plain = text.slice(0, text.length - held.length).replace(COLOUR_CODE, '');
    yield dropsReturns ? plain.replaceAll('\r\n', '\n') : plain;
  }
  yield held + utf8.decode();
}

/** A transcript or a captured response body, as what `parseReAct` reads. */
export async function readInput(
  input: Readable,
  format: InputKind,
  syntax: Syntax,
): Promise<Observable<string | ModelChunk>> {
  const pieces = input[Symbol.asyncIterator]() as AsyncIterableIterator<Buffer>;
  const { head, start } = await peek(pieces, syntax);
  async function* bytes(): AsyncGenerator<Buffer> {
    yield head;
    yield* pieces;
  }
  // The label grammar reads CRLF as LF itself, but a dialect or a format keeps a raw value exactly.
  if (format === 'text' || (format === 'auto' && !isBody(start, syntax)))
    return from(decode(bytes(), syntax !== 'labels'));
  return fromStream(bytes(), { provider: format === 'auto' ? undefined : format });
}
