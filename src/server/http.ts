import { hasCode } from '../common/errors.js';
import { DepthLimit } from '../core/json/depth.js';
import { isRecord, parseJson } from '../core/json/values.js';

/** It leaves room for a message around the deepest value that a client is sent. */
const MAX_BODY_DEPTH = 256;

/** A request that is answered with a status and a message, and does nothing. */
export class RequestError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** A POST that does not fit the state of its chat. */
export class PostConflict extends RequestError {
  constructor(message: string) {
    super(409, message);
  }
}

/** Whatever goes wrong in reading what was posted is the client's mistake. */
export function fromClient<Value>(read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw new RequestError(
      400,
      hasCode(error, 'invalid_argument') ? error.message : 'A message is not well formed',
    );
  }
}

/** A body that breaks off is read as none. */
async function readText({ headers, body }: Request, maxBytes: number): Promise<string> {
  const tooLarge = (): RequestError =>
    new RequestError(413, `The request is larger than ${maxBytes} bytes. Only its last message is needed.`);
  if (Number(headers.get('content-length')) > maxBytes) throw tooLarge();
  const utf8 = new TextDecoder();
  let text = '';
  let size = 0;
  try {
    for await (const bytes of (body ?? []) as AsyncIterable<Uint8Array>) {
      if ((size += bytes.length) > maxBytes) break;
      text += utf8.decode(bytes, { stream: true });
    }
  } catch {
    text = '';
  }
  if (size > maxBytes) throw tooLarge();
  return text;
}

export async function readJsonBody(request: Request, maxBytes: number): Promise<Record<string, unknown>> {
  // A page of another site can post a form with the user's cookies, but it cannot post this type unasked.
  if (
    request.headers.has('origin') &&
    !/^application\/json\b/i.test(request.headers.get('content-type') ?? '')
  ) {
    throw new RequestError(415, 'Send the body as application/json');
  }
  const text = await readText(request, maxBytes);
  if (!new DepthLimit(MAX_BODY_DEPTH).admits(text))
    throw new RequestError(400, `The body is nested more than ${MAX_BODY_DEPTH} levels deep`);
  const body = parseJson(text);
  if (!isRecord(body)) throw new RequestError(400, 'The body must be a JSON object');
  return body;
}

/** Reads a path that ends in `/{chatId}/stream` or `/{chatId}/messages`. */
export function readPath(url: string): { chatId: string; resource: 'stream' | 'messages' } {
  const [, chatId, resource] = /\/([^/]+)\/(stream|messages)\/?$/.exec(new URL(url).pathname) ?? [];
  if (!chatId) throw new RequestError(404, 'The path must end in /{chatId}/stream or /{chatId}/messages');
  try {
    return { chatId: decodeURIComponent(chatId), resource: resource as 'stream' | 'messages' };
  } catch {
    throw new RequestError(400, "The chat's id is not well encoded");
  }
}
