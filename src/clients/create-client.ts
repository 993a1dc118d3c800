import { catchError, defer, type Observable } from 'rxjs';
import { invalid } from '../common/errors.js';
import type { ModelChunk, ModelRequest } from '../protocol/model.js';
import { HttpError } from '../stream/errors.js';
import type { Api, ClientOptions, ModelClient } from './api.js';
import { request } from './request.js';
import { retryUntilFirstChunk } from './retry.js';

/** Fields that a reply can do without, and how a refusal names each. */
const DISPENSABLE = { stream_options: /stream_options/, stop: /\bstop(_?sequences)?\b/i };

function endpoint(api: Api, { baseUrl = api.baseUrl, model }: ClientOptions): string {
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl))
    throw invalid('baseUrl must be an http or https URL');
  const url = new URL(baseUrl);
  if (url.username || url.password) throw invalid('baseUrl must hold no credentials. Pass them in headers.');
  const base = url.pathname.replace(/\/$/, '');
  const version = !api.version || /\/(v\d\w*|api)$/.test(base) ? '' : api.version;
  const [path, query] = api.path(model).split('?');
  url.pathname = base + version + path;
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

function redact(error: unknown, secrets: string[]): unknown {
  if (!(error instanceof Error)) return error;
  for (const secret of secrets) {
    error.stack = error.stack?.replaceAll(secret, '[redacted]');
    error.message = error.message.replaceAll(secret, '[redacted]');
  }
  return error;
}

/** Merges one level down, so that a user's `generationConfig` or `options` keeps the stop sequences beside it. */
function mergeBody(
  body: Record<string, unknown>,
  extra: Record<string, unknown> = {},
): Record<string, unknown> {
  const isRecord = (value: unknown): value is object => value instanceof Object && !Array.isArray(value);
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
  const { model, maxRetries = 2, retryDelay = 500 } = options;
  const url = endpoint(api, options);
  const headers = buildHeaders(api, options);
  const secrets = secretsOf(options, url);
  /** Remembered, so that only the first request pays for the refusal. */
  const refused = new Set<string>();

  const send = ({ messages, stop = [], tools }: ModelRequest): Observable<ModelChunk> =>
    defer(() => {
      const stops = refused.has('stop') ? [] : stop.filter((text) => text.trim()).slice(0, api.maxStops);
      const asked = {
        messages,
        stop: stops.length ? stops : undefined,
        tools: tools?.length ? tools : undefined,
      };
      const body = mergeBody(api.body(asked, model), options.body);
      if (refused.has('stream_options')) delete body['stream_options'];
      const sent: Record<string, unknown> = { stop: asked.stop, stream_options: body['stream_options'] };

      const init = { headers: Object.fromEntries(headers), body: JSON.stringify(body) };
      return request(url, init, { ...options, provider: api.provider }).pipe(
        catchError((error: unknown) => {
          const complaint =
            error instanceof HttpError && [400, 422].includes(error.status) ? error.message : '';
          const [field] =
            Object.entries(DISPENSABLE).find(([name, named]) => sent[name] && named.test(complaint)) ?? [];
          if (!field) throw redact(error, secrets);
          refused.add(field);
          return send({ messages, stop, tools });
        }),
      );
    });

  return (modelRequest) => send(modelRequest).pipe(retryUntilFirstChunk(maxRetries, retryDelay));
}
