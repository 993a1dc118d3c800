import { readFileSync } from 'node:fs';
import { createAgent, habits } from 'stepstream/agents';
import { expect, test } from 'vitest';
import { question, shopModel, shopTools, watched } from '../support/shop.js';

// Recorded after ten runs in the shop. Never record it again: add a file for each new version.
const text = readFileSync(new URL('habits-1.json', import.meta.url), 'utf8');
const saved = JSON.parse(text);

test.each([
  ['as text', text],
  ['as 6317b0a saved them', readFileSync(new URL('6317b0a/habits.json', import.meta.url), 'utf8')],
  [
    'with its keys in another order',
    { ...saved, learned: Object.fromEntries(Object.entries(saved.learned).toReversed()) },
  ],
])('habits of version 1 guess from the first run, %s', async (_name, stored) => {
  const agent = createAgent({ model: shopModel, tools: shopTools(), prefetch: habits(stored) });
  expect((await watched(agent.run(question(55)))).state.prefetch.used).toBe(5);
});

test.each([
  ['cut short', text.slice(0, -20), 'damaged: they are not JSON'],
  ['changed', text.replace('list_orders', 'list_others'), 'damaged: they do not match their checksum'],
  ['emptied', { ...saved, learned: null }, 'damaged'],
  ['newer', { ...saved, version: 2 }, 'version 2'],
  ['something else', { version: 1 }, 'not saved habits'],
])('habits that are %s are refused', (_name, stored, message) => {
  expect(() => habits(stored)).toThrow(message);
});
