import { catchError, defer, map, type Observable, tap } from 'rxjs';
import { invalid } from '../../common/errors.js';
import { isRecord } from '../../json/values.js';
import { checkMessages } from '../../protocol/messages.js';
import type { ModelChunk, ModelRequest } from '../../protocol/model.js';
import { blotOut } from '../errors.js';
import type { Api, ClientOptions, ModelClient } from './api.js';
import { refusedField } from './dispensable.js';
import { request } from '../http/request.js';
import { retryUntilFirstChunk } from '../http/retry.js';
import { Translation } from './translate.js';

function endpoint(api: Api, { baseUrl = api.baseUrl, model }: ClientOptions): string {
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl))
    throw invalid('baseUrl must be an http or https URL');
  const url = new URL(baseUrl);
  if (url.username || url.password) throw invalid('baseUrl must hold no credentials. Pass them in headers.');
  const base = url.pathname.replace(/\/$/, '');
  const version = !api.version || /\/(v\d\w*|api)$/.test(base) ? '' : api.version;
  const [path, query] = api.path(model).split('?');
  url.pathname = base + (api.afterBase?.(url) ?? version) + path;
  new URLSearchParams(query).forEach((value, name) => url.searchParams.set(name, value));
  return url.href;
}

function buildHeaders(api: Api, { apiKey, headers }: ClientOptions): Headers {
  const built = new Headers({ 'content-type': 'application/json' });
  for (const [name, value] of Object.entries({ ...api.headers(apiKey?.trim()), ...headers })) {
    try {
      if (value) built.set(name, value);
    } catch {
      // The original error quotes the value.
      throw invalid(`The '${name}' header, or the key in it, holds a character that a header cannot`);
    }
  }
  return built;
}

function secretsOf({ apiKey = '', headers = {} }: ClientOptions, url: string): string[] {
  const named = [...Object.entries(headers), ...new URL(url).searchParams];
  const values = named
    .filter(([name]) => /key|auth|token|secret|cookie/i.test(name))
    .map(([, value]) => value);
  // A placeholder such as `x` for a local server is no secret, and would blot out the message.
  return [apiKey, ...values]
    .map((value) => value.trim().replace(/^\w+ /, ''))
    .filter((value) => value.length > 3);
}

/** Merges one level down, so that a user's `generationConfig` or `options` keeps the stop sequences beside it. */
function mergeBody(
  body: Record<string, unknown>,
  extra: Record<string, unknown> = {},
): Record<string, unknown> {
  const merged = { ...body };
  for (const [name, value] of Object.entries(extra)) {
    const own = body[name];
    merged[name] = isRecord(own) && isRecord(value) ? { ...own, ...value } : value;
  }
  return merged;
}

export function createClient(api: Api, options: ClientOptions): ModelClient {
  if (typeof options?.model !== 'string' || !options.model)
    throw invalid('A client needs the name of a model');
  const { maxRetries = 2, retryDelay = 500 } = options;
  const url = endpoint(api, options);
  const headers = buildHeaders(api, options);
  const secrets = secretsOf(options, url);
  /** Remembered, so that only the first request pays for the refusal. */
  const refused = new Set<string>();

  const send = (asked: ModelRequest, dropped: string[]): Observable<ModelChunk> => {
    const omit = <Fields extends object>(fields: Fields): Fields =>
      Object.fromEntries(Object.entries(fields).filter(([name]) => !dropped.includes(name))) as Fields;
    const kept = omit(asked);
    const body = omit(mergeBody(api.body(kept, options), options.body));
    const init = { headers: Object.fromEntries(headers), body: JSON.stringify(body) };
    return request(url, init, { ...options, provider: api.provider }).pipe(
      catchError((error: unknown) => {
        const field = refusedField(error, { ...kept, ...body });
        if (!field) throw blotOut(error, secrets);
        // Only a reply shows that the field was the trouble. A refusal of one output schema says nothing of the next.
        const remember = (): unknown => field === 'output' || refused.add(field);
        return send(asked, [...dropped, field]).pipe(tap(remember));
      }),
    );
  };

  const client: ModelClient = (modelRequest) =>
    defer(() => {
      checkMessages(modelRequest?.messages, 'messages');
      const translation = new Translation(api, new URL(url).hostname);
      const asked = translation.request(modelRequest);
      return defer(() => send(asked, [...refused])).pipe(
        retryUntilFirstChunk(maxRetries, retryDelay),
        map((chunk) => translation.chunk(chunk)),
      );
    });
  return Object.assign(client, { about: { provider: api.provider, model: options.model } });
}
