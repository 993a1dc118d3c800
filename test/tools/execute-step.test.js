import { executeStep, ReActAgentParser } from 'stepstream/core';
import { expect, test } from 'vitest';
import { act, answer } from '../support/steps.js';

test.each([
  ['a sync tool', { go: (input) => `<${input}>` }, 'Observation: <"x">'],
  ['an async tool in a Map', new Map([['go', async () => ({ n: 1n })]]), 'Observation: {"n":"1"}'],
  ['a tool with no result', { go() {} }, 'Observation: '],
])('%s', async (_name, tools, observation) => {
  expect(await executeStep(act('go', '"x"'), tools)).toEqual([
    expect.objectContaining({ action: 'go' }),
    observation,
  ]);
});

test('a final step gives its answer', async () => {
  expect((await executeStep(answer('4'), {}))[1]).toBe('4');
});

test.each(['missing', 'constructor', '__proto__'])('%s is an unknown tool', async (name) => {
  await expect(executeStep(act(name, 'x'), {})).rejects.toThrow(`Tool '${name}' not found`);
});

test('a step with neither action nor answer is refused', async () => {
  await expect(executeStep('Thought: hm', {})).rejects.toMatchObject({ code: 'no_action' });
});

test('ReActAgentParser binds its options', async () => {
  const parser = new ReActAgentParser({ until: 'observation' });
  const text = `${act('go', 'x')}\nObservation: made up\nFinal Answer: made up`;
  expect(parser.parseStep(text).is_final).toBe(false);
  expect((await parser.executeStep(text, { go: () => 'real' }))[1]).toBe('Observation: real');
});
