import type { ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ReadableStream } from 'node:stream/web';
import type { Observable } from 'rxjs';
import { invalid } from '../common/errors.js';
import type { RunEvent } from '../protocol/run.js';
import { type SSEOptions, toSSEResponse } from '../stream/wire/to-sse-response.js';

/** Sends a web `Response` through a Node or Express one. It resolves when the body ends or the client leaves. */
export async function writeResponse(
  { status, headers, body }: Response,
  response: ServerResponse,
): Promise<void> {
  const source = body ? Readable.fromWeb(body as ReadableStream) : Readable.from([]);
  try {
    if (!response.headersSent) {
      if (status !== 200) response.statusCode = status;
      response.setHeaders(headers);
    }
    response.socket?.setNoDelay(true);
    await pipeline(source, response);
  } catch (error) {
    // Cancelling the body stops a run. A client that leaves is no fault.
    source.destroy();
    if (!response.destroyed) throw error;
  }
}

/** Streams events to a Node or Express response. It resolves when they end or the client leaves. */
export async function writeSSE(
  events: Observable<RunEvent>,
  response: ServerResponse,
  options?: SSEOptions,
): Promise<void> {
  if (response.destroyed) return;
  if (response.writableEnded) throw invalid('The response has already ended');
  await writeResponse(toSSEResponse(events, options), response);
}
