// Fails if a bundle outgrows its ceiling, or takes in what its users should not pay for.
import assert from 'node:assert/strict';
import { bundle } from './bundle.js';

const CEILINGS = [
  ["{ parseStep } from 'stepstream/core'", 16_384],
  ["{ createReader, jsonFormat } from 'stepstream/formats'", 19_700],
];
for (const [names, ceiling] of CEILINGS) {
  const { gzipped } = await bundle(names);
  console.log(`${names} is ${gzipped} B gzipped`);
  assert.ok(gzipped <= ceiling, `That is over ${ceiling} B`);
}

const LEFT_OUT = [
  // A tool's arguments are read with these few files of the formats.
  [
    "* from 'stepstream/core'",
    /node_modules|dialects|formats\/(?!validation|field-tree|json\/(losses|readings|value-builder))/,
  ],
  ["* from 'stepstream/formats'", /node_modules|dialects/],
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
