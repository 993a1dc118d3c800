import { defer, map, type Observable } from 'rxjs';
import { checkCounts, checkKeys } from '../../../common/checks.js';
import { invalid } from '../../../common/errors.js';
import { isRecord } from '../../../core/json/values.js';
import { checkMessages } from '../../../protocol/messages.js';
import type { ModelChunk, ModelRequest } from '../../../protocol/model.js';
import { Connection } from '../http/connection.js';
import { request } from '../http/request.js';
import { retryUntilFirstChunk } from '../http/retry.js';
import { addHeaders, buildHeaders, endpoint, portOf, secretsOf } from './address.js';
import type { Api, ClientOptions, ModelClient } from './api.js';
import { FULL_CAPABILITIES } from './capabilities.js';
import { sendWithWorkarounds, type Server } from './send-with-workarounds.js';
import { RequestTranslator } from './request-translator.js';
import { ServerKnowledge } from './knowledge.js';

// prettier-ignore
const OPTIONS = [
  'model', 'apiKey', 'baseUrl', 'headers', 'body', 'fetch', 'maxRetries', 'retryDelay', 'firstByteTimeout',
  'idleTimeout', 'maxEventLength', 'cache', 'streamArguments', 'keepWarm',
] satisfies (keyof ClientOptions)[];

export type SendRequest = (request: ModelRequest) => Observable<ModelChunk>;

/** What one API's client does differently. */
interface ClientHooks {
  onResponse?: (response: Response) => void;
  wrap?: (send: SendRequest) => SendRequest;
}

export function createClient(api: Api, options: ClientOptions, hooks: ClientHooks = {}): ModelClient {
  checkKeys(options ?? {}, OPTIONS, `The ${api.provider} client`);
  if (typeof options?.model !== 'string' || !options.model)
    throw invalid('A client needs the name of a model');
  const { model, body: extra = {}, maxRetries = 2, retryDelay = 500 } = options;
  const { cache = true, streamArguments = true, keepWarm = true } = options;
  checkCounts({ maxRetries }, 0);
  if (!isRecord(extra)) throw invalid('body must be an object');
  for (const [name, value] of Object.entries({ cache, streamArguments, keepWarm }))
    if (typeof value !== 'boolean') throw invalid(`${name} must be true or false`);
  const url = endpoint(api, options);
  const headers = buildHeaders(api, options);
  const connection = keepWarm && !options.fetch ? new Connection(url.origin) : undefined;
  const settings = { ...options, provider: api.provider, connection, onResponse: hooks.onResponse };
  const known = api.capabilities?.({ url, model, extra });
  const server: Server = {
    target: { url, model, extra, capabilities: { ...FULL_CAPABILITIES, ...known, cache, streamArguments } },
    knowledge: new ServerKnowledge(),
    secrets: secretsOf(options, url),
    post: (wire) =>
      request(url.href, { headers: addHeaders(headers, wire.headers), body: wire.body }, settings),
  };

  const send: SendRequest = (modelRequest) =>
    defer(() => {
      checkMessages(modelRequest?.messages, 'messages');
      const translator = new RequestTranslator(api, url.hostname, model, modelRequest);
      return defer(() => sendWithWorkarounds(translator, server)).pipe(
        retryUntilFirstChunk(maxRetries, retryDelay),
        map((chunk) =>
          chunk.type === 'usage' && !chunk.model ? { ...chunk, model } : translator.chunk(chunk),
        ),
      );
    });

  return Object.assign(hooks.wrap?.(send) ?? send, {
    about: { provider: api.provider, model, host: url.hostname, port: portOf(url), ...api.about?.(url) },
    keepWarm: (signal: AbortSignal) => connection?.keepWarm(signal),
  });
}
