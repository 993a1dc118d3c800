import { redactKeys } from './redact.js';

/** Calls a user's observer, whose failure must neither disturb a run nor end the process. */
export function callSafely(callback: () => unknown, onFailure: (error: unknown) => void): void {
  try {
    Promise.resolve(callback()).catch(onFailure);
  } catch (error) {
    onFailure(error);
  }
}

export function warn(message: string): void {
  console.warn(`stepstream: ${redactKeys(message)}`);
}
