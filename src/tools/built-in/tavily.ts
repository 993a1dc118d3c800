import { checkKeys } from '../../common/checks.js';
import { invalid, StepstreamError } from '../../common/errors.js';
import { redactKeys } from '../../common/redact.js';
import type { SearchBackend, SearchResult } from './web-search.js';

export interface TavilyOptions {
  apiKey: string;
  baseUrl?: string;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

/** Tavily's search API as a backend for `webSearch`. */
export function tavily(options: TavilyOptions): SearchBackend {
  checkKeys(options, ['apiKey', 'baseUrl', 'fetch'], 'tavily');
  const { apiKey, baseUrl = 'https://api.tavily.com', fetch: send = fetch } = options;
  const key = apiKey?.trim();
  // Checked here because fetch's own complaint would quote the key.
  if (!/^[!-~]+$/.test(key ?? '')) throw invalid('Tavily needs an apiKey of printable ASCII characters');

  return async (query, { limit, signal }) => {
    const response = await send(`${baseUrl.replace(/\/$/, '')}/search`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${key}` },
      body: JSON.stringify({ query, max_results: limit }),
      signal,
    });
    if (!response.ok) {
      const detail = redactKeys(await response.text(), [key]).slice(0, 300);
      throw new StepstreamError('http_error', `Tavily answered HTTP ${response.status}: ${detail}`);
    }
    const { results = [] } = (await response.json()) as { results?: SearchResult[] };
    return results.map(({ title, url, content }) => ({ title, url, content }));
  };
}
