import { invalid } from './errors.js';

export function checkCounts(counts: Record<string, number | undefined>, least: number): void {
  for (const [name, value] of Object.entries(counts)) {
    if (value === undefined || value === Infinity || (Number.isInteger(value) && value >= least)) continue;
    throw invalid(`${name} must be a whole number of ${least} or more`);
  }
}
