import { checkKeys } from '../../common/checks.js';
import { invalidInput } from '../../common/errors.js';
import { textUnder } from '../arguments/read.js';
import type { DefinedTool } from '../../protocol/tool.js';
import { defineTool } from '../define-tool.js';

export interface SearchResult {
  title: string;
  content: string;
  url?: string;
}

export type SearchBackend = (
  query: string,
  options: { limit: number; signal: AbortSignal },
) => SearchResult[] | Promise<SearchResult[]>;

function describe({ title, url, content }: SearchResult, index: number): string {
  return `${index + 1}. ${title}${url ? ` (${url})` : ''}\n${content}`;
}

/** The tool `web_search`, over any backend. */
export function webSearch(backend: SearchBackend, options: { limit?: number } = {}): DefinedTool {
  checkKeys(options, ['limit'], 'webSearch');
  const { limit = 5 } = options;
  return defineTool({
    name: 'web_search',
    description: 'Searches for facts and gives the best matches. The input is the query.',
    examples: ['height of Mount Fuji'],
    sideEffects: false,
    readsJson: true,
    async execute(text, { signal }) {
      const query = textUnder('query', text).trim();
      if (!query) throw invalidInput('The query is empty');
      const results = await backend(query, { limit, signal });
      return results.slice(0, limit).map(describe).join('\n\n') || 'No results.';
    },
  });
}
