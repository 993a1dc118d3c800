import { setTimeout as sleep } from 'node:timers/promises';
import { calculator } from '../../tools/built-in/calculator.js';
import { documentSearch } from '../../tools/built-in/document-search.js';
import { tavily } from '../../tools/built-in/tavily.js';
import { type SearchBackend, webSearch } from '../../tools/built-in/web-search.js';
import type { DefinedTool } from '../../protocol/tool.js';

/** Each note, and the milliseconds for which a search that finds it is held back, as a real one would take. */
export const NOTES = [
  { title: 'Mount Fuji', content: 'The summit of Mount Fuji is 3776 m above sea level.', delay: 900 },
  { title: 'Eiffel Tower', content: 'The Eiffel Tower is 330 m tall.', delay: 450 },
  { title: 'Antennas', content: "Antennas count towards a tower's height to its tip.", delay: 250 },
  { title: 'Angel Falls', content: 'Angel Falls has a drop of 979 m.', delay: 600 },
  {
    title: 'Sea otters',
    content: 'Sea otters wrap themselves in kelp, so that they do not drift in their sleep.',
    delay: 500,
  },
];

function noteSearch(): DefinedTool {
  const find = documentSearch(NOTES);
  const slowly: SearchBackend = async (query, options) => {
    const found = (await find(query, options)) as typeof NOTES;
    await sleep(found[0]?.delay, undefined, { signal: options.signal });
    return found;
  };
  return webSearch(slowly, { limit: 1 });
}

/** The calculator, and a search: of a few notes for the scripted model, and of the web for a real one, given a key. */
export function demoTools(isScripted: boolean): DefinedTool[] {
  const apiKey = process.env['TAVILY_API_KEY'];
  if (isScripted) return [calculator(), noteSearch()];
  return apiKey ? [calculator(), webSearch(tavily({ apiKey }))] : [calculator()];
}
