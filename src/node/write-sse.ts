import type { ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ReadableStream } from 'node:stream/web';
import type { Observable } from 'rxjs';
import type { AgentEvent } from '../protocol/run.js';
import { type SSEOptions, toSSEResponse } from '../sse/to-sse-response.js';

/** Streams events to a Node or Express response. It resolves when they end or the client leaves. */
export async function writeSSE(
  events: Observable<AgentEvent>,
  response: ServerResponse,
  options?: SSEOptions,
): Promise<void> {
  if (response.destroyed) return;
  const { headers, body } = toSSEResponse(events, options);
  response.setHeaders(headers);
  response.socket?.setNoDelay(true);
  try {
    await pipeline(Readable.fromWeb(body as ReadableStream), response);
  } catch (error) {
    // A client that leaves is no fault, and the pipeline has cancelled the run.
    if (!response.destroyed) throw error;
  }
}
