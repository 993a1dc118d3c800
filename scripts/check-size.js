// Fails if a bundle outgrows its ceiling, or takes in what its users should not pay for.
import assert from 'node:assert/strict';
import { bundle } from './bundle.js';

/** The aim is 12 kB, which docs/performance.md says is missed. This keeps the core from growing further. */
const CORE_CEILING = 15_800;

const core = await bundle("* from 'stepstream/core'");
console.log(`The core is ${core.gzipped} B gzipped`);
assert.ok(core.gzipped <= CORE_CEILING, `The core is larger than ${CORE_CEILING} B`);

const LEFT_OUT = [
  ["* from 'stepstream/core'", /node_modules|dialects/],
  ["* from 'stepstream'", /dialects|adapters|server|agents|cfworker/],
  ["{ hermes } from 'stepstream/dialects'", /node_modules|dialects\/(?!engine|hermes)/],
];
for (const [names, unwanted] of LEFT_OUT) {
  const { files } = await bundle(names);
  assert.deepEqual(
    files.filter((file) => unwanted.test(file)),
    [],
    names,
  );
}
