import { readFileSync } from 'node:fs';
import { defineTool } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { expect, test } from 'vitest';
import { collect } from '../support/replies.js';

test('a snapshot of version 1 resumes, and repeats no call', async () => {
  const snapshot = JSON.parse(readFileSync(new URL('snapshots/version-1.json', import.meta.url), 'utf8'));
  const inputs = [];
  const tool = (name, flags) =>
    defineTool({ name, description: '', ...flags, execute: (input) => `done ${inputs.push(input)}` });
  const tools = [tool('look'), tool('pay', { sensitive: true }), tool('mail', { sideEffects: true })];
  const model = scriptedModel(['Bought']);
  const { events } = await collect(createAgent({ model, tools }).resume(snapshot, { call_2_2: true }));

  expect(inputs).toEqual(['pay it', 'mail it']);
  expect(model.requests[0].messages.slice(1).map(({ content }) => content)).toEqual([
    'Buy it',
    '',
    'look done',
    '',
    'look done',
    'done 1',
    'done 2',
  ]);
  expect(events.at(-1)).toMatchObject({ answer: 'Bought', state: { iteration: 3 } });
});
