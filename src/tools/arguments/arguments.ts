import { invalidInput, type StepstreamError } from '../../common/errors.js';

/** What a tool is to get. */
export interface Arguments<Value = unknown> {
  value: Value;
  /** The JSON that a sloppy input was read as. */
  repaired?: string;
}

export function unclosedInput(): StepstreamError {
  return invalidInput('The input is never closed. Write it again in full.');
}
