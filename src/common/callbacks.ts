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

const ABORT_LISTENERS = new WeakMap<AbortSignal, Set<() => void>>();

/** Gives the clean-up. Any number of runs can share a signal, which sees only one listener and so does not warn. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  let listeners = ABORT_LISTENERS.get(signal);
  if (!listeners) {
    const all = (listeners = new Set());
    ABORT_LISTENERS.set(signal, all);
    signal.addEventListener('abort', () => all.forEach((each) => each()), { once: true });
  }
  listeners.add(listener);
  if (signal.aborted) listener();
  return () => void listeners.delete(listener);
}
