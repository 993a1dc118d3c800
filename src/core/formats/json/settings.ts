import type { Slot } from '../definition.js';
import type { ReasoningMatcher } from '../reasoning.js';
import { selects } from '../selectors.js';
import type { Key } from '../types.js';
import type { Rules } from './readings.js';

/** How a JSON format reads. */
export interface JsonSettings extends Rules {
  reasoning: ReasoningMatcher;
  /** The selectors of the fields that appear only when whole. */
  whole: readonly string[];
}

/** Tells a builder which fields of the value in this slot appear only when whole. */
export function wholeTest({ whole }: JsonSettings, { tree, key }: Slot): ((key: Key) => boolean) | undefined {
  if (whole.length === 0) return undefined;
  const depth = tree.pathOf(key).length;
  return (field) => whole.some((selector) => selects(selector, tree.pathOf(field), depth));
}
