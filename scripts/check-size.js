// Fails if a bundle outgrows its ceiling, or takes in what its users should not pay for.
import assert from 'node:assert/strict';
import { bundle } from './bundle.js';

const PARSER_CEILING = 16_000;

const parser = await bundle("{ parseStep } from 'stepstream/core'");
console.log(`parseStep alone is ${parser.gzipped} B gzipped`);
assert.ok(parser.gzipped <= PARSER_CEILING, `parseStep is larger than ${PARSER_CEILING} B`);

const LEFT_OUT = [
  ["* from 'stepstream/core'", /node_modules|dialects/],
  ["* from 'stepstream'", /dialects|adapters|server|agents|cfworker/],
  ["{ hermes } from 'stepstream/dialects'", /node_modules|dialects\/(?!engine|hermes|json)/],
];
for (const [names, unwanted] of LEFT_OUT) {
  const { files } = await bundle(names);
  assert.deepEqual(
    files.filter((file) => unwanted.test(file)),
    [],
    names,
  );
}
