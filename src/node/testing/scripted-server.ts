import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { toError } from '../../common/errors.js';
import { chatCompletions } from './chat-completions.js';
import { responses } from './responses.js';
import { type RecordedRequest, type Script, scriptedModel, type ScriptOptions } from './scripted-model.js';
import type { ServedApi } from './served-api.js';

export interface ScriptedServer {
  /** The base URL for an OpenAI client, ending in `/v1`. */
  url: string;
  readonly requests: RecordedRequest[];
  close(): Promise<void>;
}

function refuse(response: ServerResponse, error: unknown): void {
  response.writeHead(400, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ error: { message: toError(error).message } }));
}

/** Serves a script on a free loopback port, as the stream of OpenAI's Responses API at `/responses`, and else of Chat Completions. */
export async function scriptedServer(script: Script, options?: ScriptOptions): Promise<ScriptedServer> {
  const model = scriptedModel(script, options);

  const reply = (api: ServedApi<object>, body: object, response: ServerResponse): void => {
    const encode = api.encoder(model.requests.length);
    const subscription = model(api.toRequest(body)).subscribe({
      next(chunk) {
        if (!response.headersSent)
          response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' });
        response.write(encode(chunk));
      },
      error: (error: unknown) => refuse(response, error),
      complete: () => response.end(),
    });
    response.on('close', () => subscription.unsubscribe());
  };

  const server = createServer((request, response) => {
    // A client that keeps its connection warm asks for no reply.
    if (request.method === 'OPTIONS') return void response.writeHead(204).end();
    const api: ServedApi<object> = /\/responses($|\?)/.test(request.url!) ? responses : chatCompletions;
    (request.method === 'POST' ? json(request) : Promise.resolve({}))
      .then((body) => reply(api, body as object, response))
      .catch((error: unknown) => refuse(response, error));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests: model.requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
