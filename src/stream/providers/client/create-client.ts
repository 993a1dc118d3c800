import { catchError, defer, map, type Observable, tap } from 'rxjs';
import { checkCounts, checkKeys } from '../../../common/checks.js';
import { hasCode, invalid } from '../../../common/errors.js';
import { isRecord } from '../../../core/json/values.js';
import { checkMessages } from '../../../protocol/messages.js';
import type { ModelChunk, ModelRequest } from '../../../protocol/model.js';
import { blotOut } from '../errors.js';
import { Connection } from '../http/connection.js';
import { request } from '../http/request.js';
import { retryUntilFirstChunk } from '../http/retry.js';
import { buildHeaders, endpoint, secretsOf } from './address.js';
import type { Api, ClientOptions, ModelClient } from './api.js';
import { concessionsTo, type Takes, TAKES_ALL } from './refusals.js';
import { Translation } from './translate.js';

// prettier-ignore
const OPTIONS = [
  'model', 'apiKey', 'baseUrl', 'headers', 'body', 'fetch', 'maxRetries', 'retryDelay', 'firstByteTimeout',
  'idleTimeout', 'maxEventLength', 'cache', 'streamArguments', 'keepWarm',
] satisfies (keyof ClientOptions)[];

export type Ask = (request: ModelRequest) => Observable<ModelChunk>;

/** What one API's client does differently. */
interface Extras {
  /** What its servers are known not to take. */
  takes?: Partial<Takes>;
  onResponse?: (response: Response) => void;
  around?: (ask: Ask) => Ask;
}

export function createClient(api: Api, options: ClientOptions, extras: Extras = {}): ModelClient {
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
  const secrets = secretsOf(options, url);
  const connection = keepWarm && !options.fetch ? new Connection(url.origin) : undefined;
  const settings = { ...options, provider: api.provider, connection, onResponse: extras.onResponse };
  /** Refusals are remembered, so that only the first request pays for one. */
  const known: Takes = { ...TAKES_ALL, ...extras.takes, cache, streamArguments };

  const send = (translation: Translation, takes: Takes): Observable<ModelChunk> => {
    const bodyFor = (less: Partial<Takes>): string =>
      translation.body({ url, model, extra, takes: { ...takes, ...less } });
    const body = bodyFor({});
    return request(url.href, { headers, body }, settings).pipe(
      catchError((error: unknown) => {
        const less = concessionsTo(error, takes).find((each) => bodyFor(each) !== body);
        if (!less) throw blotOut(error, secrets);
        const again = send(translation, { ...takes, ...less });
        // Only a reply shows that this was the trouble, and a full context says nothing of the next request.
        return hasCode(error, 'context_full') ? again : again.pipe(tap(() => Object.assign(known, less)));
      }),
    );
  };

  const ask: Ask = (asked) =>
    defer(() => {
      checkMessages(asked?.messages, 'messages');
      const translation = new Translation(api, url.hostname, asked);
      return defer(() => send(translation, { ...known })).pipe(
        retryUntilFirstChunk(maxRetries, retryDelay),
        map((chunk) =>
          chunk.type === 'usage' && !chunk.model ? { ...chunk, model } : translation.chunk(chunk),
        ),
      );
    });

  return Object.assign(extras.around?.(ask) ?? ask, {
    about: { provider: api.provider, model },
    keepWarm: (signal: AbortSignal) => connection?.keepWarm(signal),
  });
}
