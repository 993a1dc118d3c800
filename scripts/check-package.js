// Installs the package outside the checkout, from a tarball and from the committed HEAD, and uses it there.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const PROGRAM = `
import { calculator } from 'stepstream';
import { createReActAgent } from 'stepstream/agents';
import 'stepstream/adapters';
import 'stepstream/core';
import 'stepstream/dialects';
import 'stepstream/formats';
import 'stepstream/node';
import 'stepstream/server';
import { scriptedModel } from 'stepstream/testing';
const model = scriptedModel(({ messages }, index) => (index ? 'Final Answer: ' + messages.at(-1).content : 'Action: calculator(6 * 7)'));
console.log(await createReActAgent({ model, tools: [calculator()] }).ask('Multiply'));`;

const PORTABLE = ['', '/formats', '/agents', '/dialects', '/adapters', '/server'];

const root = resolve(import.meta.dirname, '..');
const scratch = mkdtempSync(join(tmpdir(), 'stepstream-package-'));
const run = (cwd, command, args, input) =>
  execFileSync(command, args, { cwd, input, encoding: 'utf8' }).trim();

async function checkInstall(name, source) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  run(folder, 'npm', ['install', '--no-audit', '--no-fund', source]);

  assert.equal(run(folder, process.execPath, ['--input-type=module', '-e', PROGRAM]), 'Observation: 42');
  const printed = run(
    folder,
    join(folder, 'node_modules/.bin/stepstream'),
    ['parse', '--json'],
    'Final Answer: 4',
  );
  assert.equal(JSON.parse(printed).final_answer, '4');

  // esbuild refuses a Node module on this platform.
  const stdin = {
    contents: PORTABLE.map((entry) => `export * from 'stepstream${entry}';`).join(''),
    resolveDir: folder,
  };
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    minify: true,
    platform: 'browser',
    format: 'esm',
    write: false,
  });
  assert.doesNotMatch(outputFiles[0].text, /\b(process\.env|Buffer\.)/);

  // The declarations, with Node's types and not the DOM's.
  writeFileSync(
    join(folder, 'types.ts'),
    [...PORTABLE, '/core', '/node', '/testing'].map((entry) => `import 'stepstream${entry}';`).join(''),
  );
  const types = ['--types', 'node', '--typeRoots', join(root, 'node_modules/@types')];
  const strictly = ['--noEmit', '--strict', '--module', 'nodenext', '--lib', 'es2023', ...types, 'types.ts'];
  execFileSync(join(root, 'node_modules/.bin/tsc'), strictly, { cwd: folder, stdio: 'inherit' });
  console.log(`Installed from ${name}: the library, its types, the command and a browser bundle work`);
}

try {
  const tarball = join(
    scratch,
    run(root, 'npm', ['pack', '--silent', '--pack-destination', scratch]).split('\n').at(-1),
  );
  const check = (tool, args) =>
    execFileSync(join(root, 'node_modules/.bin', tool), args, { stdio: 'inherit' });
  check('publint', ['run', tarball, '--strict']);
  check('attw', [tarball, '--profile', 'esm-only', '--no-definitely-typed', '--format', 'ascii']);
  await checkInstall('tarball', tarball);
  await checkInstall('git', `git+${pathToFileURL(root).href}#${run(root, 'git', ['rev-parse', 'HEAD'])}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
