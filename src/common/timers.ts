/** A timer fires at once if its delay is past 32 bits, so such a delay gets none. */
export function fitsTimer(ms: number): boolean {
  return ms < 2 ** 31;
}

/** Resolves after `ms`, or sooner if the signal is aborted. */
export function delay(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    signal.addEventListener('abort', wake);
  });
}
