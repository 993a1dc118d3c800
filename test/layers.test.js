import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const SOURCE = join(import.meta.dirname, '../src');
const EDGE = ['agents', 'wire', 'ui', 'toolbox'];

/** Each folder, and the folders directly below it. It may also import whatever those may. */
const BELOW = {
  common: [],
  json: ['common'],
  protocol: ['json'],
  core: ['protocol'],
  dialects: ['core'],
  tools: ['core'],
  toolbox: ['tools'],
  providers: ['protocol'],
  operators: ['tools'],
  agents: ['operators'],
  ui: ['providers'],
  wire: ['operators', 'ui'],
  server: EDGE,
  adapters: EDGE,
  otel: EDGE,
  node: EDGE,
  testing: EDGE,
  demo: ['node', 'testing', 'dialects'],
  cli: ['demo'],
};
const WITHOUT_PACKAGES = ['common', 'json', 'core', 'dialects'];
const ON_NODE = ['node', 'testing', 'demo', 'cli'];

const reachOf = (folder) => [folder, ...BELOW[folder].flatMap(reachOf)];

function isAllowed(file, imported) {
  const [folder] = file.split('/');
  if (imported.startsWith('node:')) return ON_NODE.includes(folder);
  if (imported.startsWith('@opentelemetry')) return folder === 'otel';
  if (!imported.startsWith('.')) return !WITHOUT_PACKAGES.includes(folder);
  const [target] = join(dirname(file), imported).split(/[/.]/);
  return reachOf(folder).includes(target);
}

test('no import runs upward', () => {
  const files = readdirSync(SOURCE, { recursive: true }).filter((file) => /\/.*\.ts$/.test(file));
  const imports = files.flatMap((file) =>
    [...readFileSync(join(SOURCE, file), 'utf8').matchAll(/ from '(.*)';$/gm)].map(([, name]) => [
      file,
      name,
    ]),
  );
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter(([file, name]) => !isAllowed(file, name))).toEqual([]);
});
