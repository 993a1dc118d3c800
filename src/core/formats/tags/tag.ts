import type { JsonDefinition } from '../json/json-format.js';
import type { Rules } from '../json/readings.js';

/** A declared tag, laid out for reading. */
export interface Tag {
  name: string;
  /** Its place among the declared tags. */
  index: number;
  children: readonly string[] | undefined;
  unfence: boolean;
  /** For a JSON body: how it is read, and what it is then held to. */
  json: { definition: JsonDefinition; rules: Rules } | undefined;
  /** The selectors that select it, and the prose among its children. */
  selectors: readonly string[];
  proseSelectors: readonly string[];
}

export type TagsByName = ReadonlyMap<string, Tag>;
