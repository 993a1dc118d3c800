import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const SOURCE = join(import.meta.dirname, '../src');
const EDGE = ['agents', 'stream/wire', 'tools/built-in'];

/** Each layer's folder, and the layers directly below it. It may also import whatever those may. */
const BELOW = {
  common: [],
  'core/json': ['common'],
  protocol: ['core/json'],
  core: ['protocol'],
  'core/dialects': ['core'],
  'core/formats': ['core'],
  tools: ['core/formats'],
  'tools/built-in': ['tools'],
  operators: ['tools'],
  agents: ['operators'],
  'stream/providers': ['protocol'],
  'stream/client': ['stream/providers'],
  'stream/wire': ['operators', 'stream/client'],
  server: EDGE,
  adapters: EDGE,
  'adapters/otel': EDGE,
  node: EDGE,
  'node/testing': EDGE,
  'node/demo': ['node', 'node/testing', 'core/dialects'],
  'node/cli': ['node/demo', 'adapters'],
};

const reachOf = (layer) => [layer, ...BELOW[layer].flatMap(reachOf)];

function layerOf(path) {
  if (path === 'dialects.js') return 'core/dialects';
  const [folder, inner] = path.split('/');
  return `${folder}/${inner}` in BELOW ? `${folder}/${inner}` : folder;
}

function isAllowed(file, imported) {
  if (imported.startsWith('node:')) return file.startsWith('node/');
  if (imported.startsWith('@opentelemetry')) return layerOf(file) === 'adapters/otel';
  // It holds only types.
  if (imported === '@standard-schema/spec') return true;
  if (!imported.startsWith('.')) return !/^(common|core)\//.test(file);
  return reachOf(layerOf(file)).includes(layerOf(join(dirname(file), imported)));
}

const files = readdirSync(SOURCE, { recursive: true }).filter((file) => /\/.*\.ts$/.test(file));
const importsOf = (file) =>
  [...readFileSync(join(SOURCE, file), 'utf8').matchAll(/ from '(.*)';$/gm)].map(([, name]) => name);

test('no import runs upward', () => {
  const imports = files.flatMap((file) => importsOf(file).map((name) => [file, name]));
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter(([file, name]) => !isAllowed(file, name))).toEqual([]);
});

// The linter's rule passes over imports of types.
test('no file in agents imports itself, by way of any others', () => {
  const own = files.filter((file) => file.startsWith('agents/'));
  const pathsIn = (file) => importsOf(file).map((name) => join(dirname(file), name).replace(/js$/, 'ts'));
  const imports = new Map(own.map((file) => [file, pathsIn(file)]));
  const isInCycle = (file) => {
    const reached = new Set(imports.get(file));
    for (const each of reached) for (const next of imports.get(each) ?? []) reached.add(next);
    return reached.has(file);
  };
  expect(own.filter(isInCycle)).toEqual([]);
});
