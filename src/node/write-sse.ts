import type { ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import type { ReadableStream } from 'node:stream/web';
import type { Observable } from 'rxjs';
import { invalid } from '../common/errors.js';
import type { RunEvent } from '../protocol/run.js';
import { type EventStream, takeEventStream } from '../stream/wire/event-stream.js';
import { type SSEOptions, toSSEResponse } from '../stream/wire/to-sse-response.js';

function writeHead({ status, headers }: Response, response: ServerResponse): void {
  if (!response.headersSent) {
    if (status !== 200) response.statusCode = status;
    response.setHeaders(headers);
  }
  response.socket?.setNoDelay(true);
}

function writeFrames(stream: EventStream, response: ServerResponse): Promise<void> {
  const write = (text: string): boolean => !response.writableEnded && response.write(text);
  stream.sink = { write, end: () => response.end() };
  response.on('drain', () => stream.resume());
  stream.resume();
  return finished(response);
}

/** Sends a web `Response` through a Node or Express one. It resolves when the body ends or the client leaves. */
export async function writeResponse(reply: Response, response: ServerResponse): Promise<void> {
  const frames = takeEventStream(reply);
  const body = reply.body && !frames ? Readable.fromWeb(reply.body as ReadableStream) : Readable.from([]);
  try {
    writeHead(reply, response);
    await (frames ? writeFrames(frames, response) : pipeline(body, response));
  } catch (error) {
    // A client that leaves is no fault.
    if (!response.destroyed) throw error;
  } finally {
    frames?.cancel();
    body.destroy();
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
