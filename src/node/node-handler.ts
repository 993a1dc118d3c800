import type { IncomingMessage, ServerResponse } from 'node:http';
import { warn } from '../common/callbacks.js';
import { toError } from '../common/errors.js';
import { writeResponse } from './write-sse.js';

type NodeRequest = IncomingMessage & { originalUrl?: string; body?: unknown };

/** The body, a piece at a time. Leaving it half read must not close the socket, on which the refusal goes out. */
function bodyOf(request: NodeRequest): ReadableStream | string | undefined {
  if (request.method === 'GET' || request.method === 'HEAD') return undefined;
  // `express.json()` has read it already.
  if (request.readableEnded) return JSON.stringify(request.body);
  const pieces = request.iterator({ destroyOnReturn: false });
  return (ReadableStream as unknown as { from(pieces: unknown): ReadableStream }).from(pieces);
}

/** A function from `Request` to `Response`, such as `chatHandler`'s, as a handler for Express or `node:http`. */
export function toNodeHandler(
  handle: (request: Request) => Promise<Response>,
): (request: IncomingMessage, response: ServerResponse) => void {
  const serve = async (request: NodeRequest, response: ServerResponse): Promise<void> => {
    const headers = Object.entries(request.headersDistinct).flatMap(([name, values = []]) =>
      values.map((value): [string, string] => [name, value]),
    );
    const url = new URL(request.originalUrl ?? request.url!, `http://${request.headers.host ?? 'localhost'}`);
    const init = { method: request.method, headers, body: bodyOf(request), duplex: 'half' };
    const reply = await handle(new Request(url, init as RequestInit));
    if (!request.complete && !response.headersSent) response.setHeader('connection', 'close');
    await writeResponse(reply, response);
  };
  return (request, response) =>
    void serve(request, response).catch((error: unknown) => {
      warn(`A request failed: ${toError(error).message}`);
      if (response.headersSent) response.destroy();
      else response.writeHead(500).end();
    });
}
