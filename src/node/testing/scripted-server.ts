import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { toError } from '../../common/errors.js';
import type { FinishChunk, ModelChunk, ModelRequest } from '../../protocol/model.js';
import { type RecordedRequest, type Script, scriptedModel, type ScriptOptions } from './scripted-model.js';

export interface ScriptedServer {
  /** The base URL for an OpenAI client, ending in `/v1`. */
  url: string;
  readonly requests: RecordedRequest[];
  close(): Promise<void>;
}

const FINISH_REASONS: Record<FinishChunk['reason'], string> = {
  stop: 'stop',
  length: 'length',
  toolCall: 'tool_calls',
  filtered: 'content_filter',
  malformedCall: 'malformed_function_call',
};

function frame(choice: object | undefined, usage?: object): string {
  const choices = choice ? [{ index: 0, delta: {}, finish_reason: null, ...choice }] : [];
  const payload = { id: 'chatcmpl-scripted', object: 'chat.completion.chunk', created: 0, model: 'scripted' };
  return `data: ${JSON.stringify({ ...payload, choices, usage })}\n\n`;
}

function encode(chunk: ModelChunk): string {
  if (chunk.type === 'toolCall') {
    const { index, id, name } = chunk;
    const call = { index, id, type: id && 'function', function: { name, arguments: chunk.arguments } };
    return frame({ delta: { tool_calls: [call] } });
  }
  if (chunk.type === 'finish') {
    const { inputTokens = 0, outputTokens = 0 } = chunk.usage ?? {};
    const usage = {
      prompt_tokens: inputTokens,
      completion_tokens: outputTokens,
      total_tokens: inputTokens + outputTokens,
    };
    return `${frame({ finish_reason: FINISH_REASONS[chunk.reason] })}${frame(undefined, usage)}data: [DONE]\n\n`;
  }
  if (chunk.type !== 'text' && chunk.type !== 'reasoning') return '';
  return frame({ delta: { [chunk.type === 'text' ? 'content' : 'reasoning_content']: chunk.text } });
}

function refuse(response: ServerResponse, error: unknown): void {
  response.writeHead(400, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ error: { message: toError(error).message } }));
}

/** Serves a script on a free loopback port, in the SSE format of OpenAI's Chat Completions. */
export async function scriptedServer(script: Script, options?: ScriptOptions): Promise<ScriptedServer> {
  const model = scriptedModel(script, options);

  const reply = (body: Partial<ModelRequest>, response: ServerResponse): void => {
    const { messages = [], stop, tools } = body;
    const subscription = model({ messages, stop: stop && [stop].flat(), tools }).subscribe({
      next(chunk) {
        if (!response.headersSent) {
          response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' });
          response.write(frame({ delta: { role: 'assistant', content: '' } }));
        }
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
    (request.method === 'POST' ? json(request) : Promise.resolve({}))
      .then((body) => reply(body as Partial<ModelRequest>, response))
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
