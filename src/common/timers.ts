/** A timer fires at once if its delay is past 32 bits, so such a delay gets none. */
export function fitsTimer(ms: number): boolean {
  return ms < 2 ** 31;
}
