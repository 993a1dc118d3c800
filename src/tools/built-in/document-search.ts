import MiniSearch from 'minisearch';
import type { SearchBackend, SearchResult } from './web-search.js';

/** A fixed set of documents as a backend for `webSearch`. */
export function documentSearch(documents: readonly SearchResult[]): SearchBackend {
  // The segmenter also finds the words of scripts that have no spaces.
  const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });
  const wordsOf = (run: string): string[] =>
    [...segmenter.segment(run)].filter((part) => part.isWordLike).map((part) => part.segment);
  // It is quadratic in the length of one string, so it gets short runs.
  const tokenize = (text: string): string[] => (text.match(/[^\s。，]{1,200}/gu) ?? []).flatMap(wordsOf);

  const index = new MiniSearch({ fields: ['title', 'content'], tokenize });
  const stored = [...documents];
  index.addAll(stored.map((document, id) => ({ ...document, id })));
  return (query, { limit }) =>
    index
      .search(query, { boost: { title: 2 } })
      .slice(0, limit)
      .map(({ id }) => stored[id as number]!);
}
