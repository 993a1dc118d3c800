import { linkSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { agentTool, createAgent } from 'stepstream/agents';
import { writeFileTool } from 'stepstream/node';
import { scriptedModel } from 'stepstream/testing';
import { expect, test } from 'vitest';
import { calling } from '../support/calls.js';
import { scratchFolder } from '../support/folders.js';
import { called } from '../support/tools.js';

function workspace() {
  const base = scratchFolder();
  const [inside, outside] = ['inside', 'outside'].map((name) => join(base, name));
  for (const folder of [inside, outside]) mkdirSync(folder);
  writeFileSync(join(outside, 'kept'), 'kept');
  symlinkSync(outside, join(inside, 'folder-link'));
  symlinkSync(join(outside, 'kept'), join(inside, 'file-link'));
  symlinkSync(join(outside, 'new'), join(inside, 'dangling'));
  linkSync(join(outside, 'kept'), join(inside, 'hard-link'));
  return { inside, outside, tool: writeFileTool(inside) };
}

test.each([
  ['notes/a.txt|one|two', 'notes/a.txt', 'one|two'],
  ['{"name": "水.txt", "content": "a\\nb\\n"}', '水.txt', 'a\nb\n'],
  ['hard-link|new', 'hard-link', 'new'],
])('%s is written', async (input, name, content) => {
  const { inside, outside, tool } = workspace();
  expect((await called(tool, input)).observation).toContain(name);
  expect(readFileSync(join(inside, name), 'utf8')).toBe(content);
  expect(readFileSync(join(outside, 'kept'), 'utf8')).toBe('kept');
});

test.each([
  '../outside/new',
  'a/../../outside/new',
  '..\\outside\\new',
  'OUTSIDE/new',
  'folder-link/new',
  'file-link',
  'dangling',
  '',
])('the name %j is refused', async (name) => {
  const { outside, tool } = workspace();
  expect((await called(tool, `${name.replace('OUTSIDE', outside)}|x`)).error.code).toBe('invalid_input');
  expect(readdirSync(outside)).toEqual(['kept']);
  expect(readFileSync(join(outside, 'kept'), 'utf8')).toBe('kept');
});

test('sub-agents with two folders have two tools, and with one folder one', async () => {
  const [one, other] = [scratchFolder(), scratchFolder()];
  const models = [];
  const tools = [one, other, one].map((folder, at) => {
    const model = (models[at] = scriptedModel([calling(['write_file', '{"input":"a|b"}']), 'Over']));
    return agentTool(createAgent({ model, tools: [writeFileTool(folder)] }), {
      name: `w${at}`,
      description: '',
    });
  });
  const model = scriptedModel([calling(...tools.map(({ name }) => [name, '{"input":"Write"}'])), 'Done']);
  await createAgent({ model, tools }).ask('Write');
  expect([readdirSync(one), readdirSync(other)]).toEqual([['a'], ['a']]);
  expect(models[2].requests[1].messages.at(-1).content).toContain('Not run again');
});
