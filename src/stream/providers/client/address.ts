import { invalid } from '../../../common/errors.js';
import type { Api, ClientOptions } from './api.js';

export function endpoint(api: Api, { baseUrl = api.baseUrl, model }: ClientOptions): URL {
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl))
    throw invalid('baseUrl must be an http or https URL');
  const url = new URL(baseUrl);
  if (url.username || url.password) throw invalid('baseUrl must hold no credentials. Pass them in headers.');
  const base = url.pathname.replace(/\/$/, '');
  const version = !api.version || /\/(v\d\w*|api)$/.test(base) ? '' : api.version;
  const [path, query] = api.path(model).split('?');
  url.pathname = base + (api.afterBase?.(url) ?? version) + path;
  new URLSearchParams(query).forEach((value, name) => url.searchParams.set(name, value));
  return url;
}

export function buildHeaders(api: Api, { apiKey, headers }: ClientOptions): Record<string, string> {
  const built = new Headers({ 'content-type': 'application/json' });
  for (const [name, value] of Object.entries({ ...api.headers(apiKey?.trim()), ...headers })) {
    try {
      if (value) built.set(name, value);
    } catch {
      // The original error quotes the value.
      throw invalid(`The '${name}' header, or the key in it, holds a character that a header cannot`);
    }
  }
  return Object.fromEntries(built);
}

export function addHeaders(
  headers: Record<string, string>,
  added: Record<string, string>,
): Record<string, string> {
  const joined = { ...headers };
  for (const [name, value] of Object.entries(added))
    if (!joined[name]?.includes(value)) joined[name] = joined[name] ? `${joined[name]},${value}` : value;
  return joined;
}

export function portOf({ port, protocol }: URL): number {
  return Number(port) || (protocol === 'https:' ? 443 : 80);
}

export function secretsOf({ apiKey = '', headers = {} }: ClientOptions, url: URL): string[] {
  const named = [...Object.entries(headers), ...url.searchParams];
  const values = named
    .filter(([name]) => /key|auth|token|secret|cookie/i.test(name))
    .map(([, value]) => value);
  // A placeholder such as `x` for a local server is no secret, and redacting it would garble the message.
  return [apiKey, ...values]
    .map((value) => value.trim().replace(/^\w+ /, ''))
    .filter((value) => value.length > 3);
}
