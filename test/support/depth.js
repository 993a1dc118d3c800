/** `TEST_DEPTH` multiplies the cases of every random test. `.ci/run` sets it to 20. */
export const DEPTH = Number(process.env.TEST_DEPTH ?? 1);
if (!(DEPTH > 0)) throw new Error(`TEST_DEPTH must be a positive number, not ${process.env.TEST_DEPTH}`);

/** How many cases a random test runs, given its number for `npm test`. */
export const randomRuns = (usual) => Math.ceil(usual * DEPTH);
