const TICK_MS = 500;
const SHORTEST_STALL_MS = 3000;
const MAX_KEPT = 20;

/** Gives the times for which this process was frozen or its machine asleep. No timing across one means anything. */
export function watchStalls(): () => { start: number; end: number }[] {
  const stalls: { start: number; end: number }[] = [];
  let lastTick = Date.now();
  const tick = (): typeof stalls => {
    const now = Date.now();
    if (now - lastTick > SHORTEST_STALL_MS && stalls.push({ start: lastTick, end: now }) > MAX_KEPT)
      stalls.shift();
    lastTick = now;
    return stalls;
  };
  setInterval(tick, TICK_MS).unref();
  return tick;
}
