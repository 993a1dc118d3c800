import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const ROUNDS = 15;
const SAMPLE_MS = 25;
const WARM_UP_MS = 250;

export function quantile(values, share) {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))];
}

/** Milliseconds of CPU that this process has used, on all its threads. */
export function cpuTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function timeWith(now, run, repeats) {
  const start = now();
  for (let i = 0; i < repeats; i++) {
    const result = run();
    if (result instanceof Promise) await result;
  }
  return (now() - start) / repeats;
}

/**
 * Times the contenders in turn, round after round, once `check` has accepted each one's result.
 * Gives each one's median in nanoseconds for one of `units`, and half the interquartile range as a share of it.
 */
export async function compare(contenders, check, units = 1, now = () => performance.now()) {
  const time = (run, repeats) => timeWith(now, run, repeats);
  const entries = [];
  for (const [name, run] of Object.entries(contenders)) {
    check(await run(), name);
    let ms = await time(run, 1);
    for (const until = performance.now() + WARM_UP_MS; performance.now() < until;)
      ms = await time(run, Math.ceil(1 / ms));
    entries.push({ name, run, repeats: Math.ceil(SAMPLE_MS / ms), samples: [] });
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const { run, repeats, samples } of entries) samples.push(((await time(run, repeats)) * 1e6) / units);
  }
  return Object.fromEntries(
    entries.map(({ name, samples }) => {
      const median = quantile(samples, 0.5);
      return [
        name,
        { samples, median, spread: (quantile(samples, 0.75) - quantile(samples, 0.25)) / 2 / median },
      ];
    }),
  );
}

export const workerPath = (name) => fileURLToPath(new URL(`../workers/${name}.js`, import.meta.url));

/** Runs a worker in a fresh process, and gives the JSON that it prints. */
export function inFreshProcess(name, args = [], flags = []) {
  return JSON.parse(
    execFileSync(process.execPath, [...flags, workerPath(name), ...args.map(String)]).toString(),
  );
}

/** Milliseconds on a clock that all processes of a machine share. */
export const clock = () => Number(process.hrtime.bigint() / 1000n) / 1000;

/** It needs --expose-gc. */
export function heapUsed() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}
