import { invalid } from '../common/errors.js';
import type { ParseOptions } from '../protocol/step.js';

export const UNTIL = ['end', 'observation', 'action'];
export const START = ['text', 'thought', 'reasoning'];

/** Refuses bad options, and gives the length limit. */
export function checkOptions({ until, start, maxLength = 2 ** 24 }: ParseOptions): number {
  if (until !== undefined && !UNTIL.includes(until))
    throw invalid(`until must be one of ${UNTIL.join(', ')}`);
  if (start !== undefined && !START.includes(start))
    throw invalid(`start must be one of ${START.join(', ')}`);
  if (!(maxLength > 0)) throw invalid('maxLength must be a positive number');
  return maxLength;
}
