import { checkCounts } from '../common/checks.js';
import { invalid, rejection, type StepstreamError } from '../common/errors.js';
import type { ActionRequest, Guard } from '../protocol/tool.js';

/** Checks that all pass, in this order, before a tool starts. */
export interface Guards<Request = ActionRequest> {
  /** The names of the tools that may run. Default: all. */
  allow?: readonly string[];
  /** The most characters of input. */
  maxInputLength?: number;
  /** Sees the input as written, before it is parsed. */
  filter?: Guard<Request>;
  /** Sees the parsed arguments. */
  validate?: Guard<Request>;
  /** Asked about `sensitive` tools. Without it they pause an agent, and are refused elsewhere. */
  confirm?: Guard<Request>;
}

export const GUARDS = ['allow', 'maxInputLength', 'filter', 'validate', 'confirm'] as const;

export function checkGuards({ allow = [], maxInputLength, filter, validate, confirm }: Guards): void {
  // A string has `includes` too, and would allow every name that is part of it.
  if (!Array.isArray(allow)) throw invalid('allow must be an array of names');
  checkCounts({ maxInputLength }, 0);
  for (const [name, guard] of Object.entries({ filter, validate, confirm }))
    if (guard !== undefined && typeof guard !== 'function') throw invalid(`${name} must be a function`);
}

export function inputTooLong(limit: number): StepstreamError {
  return rejection(`The input has too many characters, and the limit is ${limit}`);
}

export function checkLimits(
  { action, input }: Pick<ActionRequest, 'action' | 'input'>,
  { allow, maxInputLength = Infinity }: Guards,
): void {
  if (allow && !allow.includes(action)) throw rejection(`Tool '${action}' is not allowed in this run`);
  if (input && input.length > maxInputLength) throw inputTooLong(maxInputLength);
}

export async function enforceGuard(
  guard: Guard,
  request: ActionRequest,
  defaultReason: string,
): Promise<void> {
  request.signal.throwIfAborted();
  let verdict: boolean | string;
  try {
    verdict = await guard(request);
  } catch (error) {
    throw rejection('The action could not be checked', error);
  }
  if (verdict !== true) throw rejection(verdict || defaultReason);
}
