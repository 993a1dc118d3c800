import { once } from 'node:events';
import { get } from 'node:http';
import Anthropic from '@anthropic-ai/sdk';
import { streamText } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import OpenAI from 'openai';
import { firstValueFrom } from 'rxjs';
import { fromStream } from 'stepstream';
import { describe, expect, test } from 'vitest';
import { summarise } from '../../support/replies.js';
import { serve } from '../../support/server.js';
import { bodyOf } from '../../support/wire.js';

const request = { model: 'm', max_tokens: 9, messages: [], input: '', stream: true };
const settings = (baseURL) => ({ baseURL, apiKey: 'test', maxRetries: 0 });
const nodeResponse = async (url) => (await once(get(url), 'response'))[0];

describe.each([
  ['a web stream', 'gemini', async (url) => (await fetch(url)).body],
  ['a Node readable', 'ollama', nodeResponse],
  ['a Node readable of strings', 'openai-chat', async (url) => (await nodeResponse(url)).setEncoding('utf8')],
  [
    "the openai SDK's Chat stream",
    'openai-chat',
    (url) => new OpenAI(settings(url)).chat.completions.create(request),
  ],
  [
    "the openai SDK's Responses stream",
    'openai-responses',
    (url) => new OpenAI(settings(url)).responses.create(request),
  ],
  ["the Anthropic SDK's stream", 'anthropic', (url) => new Anthropic(settings(url)).messages.create(request)],
])('%s', (_name, provider, open) => {
  const body = bodyOf(provider, { text: ['水獭', ' swim', 'CUT'] });
  const firstEvents = body.slice(
    0,
    body.lastIndexOf(provider === 'ollama' ? '\n' : '\ndata', body.indexOf('CUT')) + 1,
  );
  const serveBody = (send) =>
    serve((response) => send(response.writeHead(200, { 'content-type': 'text/event-stream' })));

  test('is read', async () => {
    const { url } = await serveBody((response) => response.end(body));
    expect(await summarise(fromStream(open(url)))).toMatchObject({
      text: '水獭 swimCUT',
      finish: { reason: 'stop' },
    });
  });

  test('is an error if it ends early', async () => {
    const { url } = await serveBody((response) =>
      response.end(body.slice(0, body.indexOf('\n', body.indexOf('CUT'))) + '\n\n'),
    );
    expect((await summarise(fromStream(open(url)))).error.code).toBe('incomplete_stream');
  });

  test('is cancelled by unsubscribing', async () => {
    const { url, requests } = await serveBody((response) => response.write(firstEvents));
    await firstValueFrom(fromStream(open(url)));
    await expect.poll(() => requests[0].isClosed).toBe(true);
  });
});

describe.each(['textStream', 'fullStream'])("the AI SDK's %s", (kind) => {
  const open = (model) => fromStream((abortSignal) => streamText({ model, prompt: 'Hi', abortSignal })[kind]);
  const modelOf = (isEndless) => {
    const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
    const start = (controller) => {
      controller.enqueue({ type: 'text-start', id: 't' });
      controller.enqueue({ type: 'text-delta', id: 't', delta: 'Hello' });
      if (isEndless) return;
      controller.enqueue({ type: 'finish', finishReason: { unified: 'stop' }, usage });
      controller.close();
    };
    return new MockLanguageModelV3({ doStream: async () => ({ stream: new ReadableStream({ start }) }) });
  };

  test('is read', async () => {
    expect(await summarise(open(modelOf(false)))).toMatchObject({
      text: 'Hello',
      finish: { reason: 'stop' },
    });
  });

  test('is cancelled by unsubscribing', async () => {
    const model = modelOf(true);
    await firstValueFrom(open(model));
    expect(model.doStreamCalls[0].abortSignal.aborted).toBe(true);
  });
});
