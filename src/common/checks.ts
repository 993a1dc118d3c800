import { invalid } from './errors.js';

export function checkCounts(counts: Record<string, number | undefined>, least: number): void {
  for (const [name, value] of Object.entries(counts)) {
    if (value === undefined || value === Infinity || (Number.isInteger(value) && value >= least)) continue;
    throw invalid(`${name} must be a whole number of ${least} or more`);
  }
}

/** Refuses an option that is not among the `known`, which is most often a misspelling. */
export function checkKeys(options: object, known: readonly string[], owner: string): void {
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown) throw invalid(`${owner} has no option '${unknown}'. It takes: ${known.join(', ')}`);
}
