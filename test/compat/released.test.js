import { execFile } from 'node:child_process';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { fileMemory } from 'stepstream/node';
import { expect, test, vi } from 'vitest';
import { stepstream } from '../support/command.js';
import { scratchFolder } from '../support/folders.js';
import { serveScript } from '../support/server.js';
import { SCENARIOS, steady } from './scenarios.js';

const pathOf = (name) => join(import.meta.dirname, '8b14770', name);
const released = (name) => JSON.parse(readFileSync(pathOf(name), 'utf8'));
const command = released('command.json');

test.each(Object.entries(released('exports.json')))('%s keeps its exports', async (entry, kinds) => {
  const exported = Object.entries(await import(entry)).map(([name, value]) => [name, typeof value]);
  expect(Object.fromEntries(exported)).toMatchObject(kinds);
});

test('a program written against the released types compiles', async () => {
  const args = ['node_modules/typescript/bin/tsc', '-p', pathOf('tsconfig.json')];
  const { stdout } = await promisify(execFile)(process.execPath, args).catch((failure) => failure);
  expect(stdout).toBe('');
});

test.each(Object.entries(released('shapes.json')))('the shapes of %s', async (name, shapes) => {
  expect(steady(await SCENARIOS[name]())).toEqual(shapes);
});

test.each(Object.entries(command.flags))('stepstream %s keeps its flags', async (name, flags) => {
  expect((await stepstream([name, '--help'])).stdout.match(/--[a-z-]+/g)).toEqual(
    expect.arrayContaining(flags),
  );
});

test.each(command.outputs)('stepstream $args', async ({ args, input, script, output }) => {
  const model = script ? ['--model', 'm', '--base-url', (await serveScript(script)).url] : [];
  const { stdout } = await stepstream([...args, ...model], input);
  const documents = args.includes('--events') ? stdout.trim().split('\n') : [stdout];
  expect(steady(documents.map((json) => JSON.parse(json)))).toEqual(output);
});

test('a memory file that the release wrote opens whole, and can be added to', async () => {
  const path = join(scratchFolder(), 'memory.jsonl');
  copyFileSync(pathOf('memory.jsonl'), path);
  const onDamage = vi.fn();
  const memory = fileMemory(path, { onDamage });
  const added = { task: 'New', reflection: 'Lesson', timestamp: 1 };
  await memory.add(added);
  expect(await memory.latest(9)).toEqual([
    { task: 'What is 17 times 23?', reflection: 'Use the calculator.', timestamp: 1_798_200_000 },
    { task: '天气\n"如何"', reflection: '先查询 🦦\u2028\\', timestamp: 1_798_200_001.5 },
    added,
  ]);
  expect(onDamage).not.toHaveBeenCalled();
});
