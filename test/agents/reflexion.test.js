import { createReflexionAgent, inMemory } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { expect, test } from 'vitest';
import { textOf } from '../support/events.js';
import { act, answer, lastMessage, ofType, ran } from '../support/steps.js';

async function runTrials(script, options) {
  const model = scriptedModel(script);
  const reflector = scriptedModel((_request, index) => `Lesson ${index + 1}`);
  const verify = (text) => text === 'right';
  const agent = createReflexionAgent({
    model,
    reflector: { model: reflector },
    verify,
    tools: { go: () => 'found' },
    sideEffects: false,
    ...options,
  });
  return { model, reflector, ...(await ran(agent)) };
}

test('a rejected answer leads to a lesson, which the next trial sees', async () => {
  const { events, end, model, reflector } = await runTrials([
    act('go', 'x'),
    answer('wrong'),
    answer('right'),
  ]);
  expect(lastMessage(reflector.requests[0])).toMatch(/Action: go[^]*Observation: found[^]*Answer: wrong/);
  expect(lastMessage(model.requests[2])).toBe('A task\n\nLessons from earlier attempts:\n- Lesson 1');
  expect(ofType(events, 'trialEnd')).toMatchObject([
    { accepted: false, answer: 'wrong' },
    { accepted: true, answer: 'right' },
  ]);
  expect([textOf(events, 'reflectionDelta'), end.answer]).toEqual(['Lesson 1', 'right']);
});

test('a trial that runs out of steps is reflected on', async () => {
  const { reflector, end } = await runTrials([act('go', 'x'), answer('right')], { maxSteps: 1 });
  expect(lastMessage(reflector.requests[0])).toContain('maxSteps');
  expect(end.answer).toBe('right');
});

test('three rejected trials end with no answer', async () => {
  const { end, model } = await runTrials(() => answer('wrong'));
  expect([end.outcome, end.answer, model.requests.length]).toEqual(['maxTrials', null, 3]);
});

test('a prompt holds the latest three lessons', async () => {
  const { model } = await runTrials(() => answer('wrong'), { maxTrials: 5 });
  expect(lastMessage(model.requests[4]).match(/Lesson \d/g)).toEqual(['Lesson 2', 'Lesson 3', 'Lesson 4']);
});

test('a model can be the judge', async () => {
  const judge = { model: scriptedModel(['No: too vague', '<think>no…</think>**YES**']) };
  const { events } = await runTrials(() => answer('any'), { verify: undefined, judge });
  expect(ofType(events, 'trialEnd').map(({ feedback }) => feedback)).toEqual(['too vague', null]);
});

test('a memory carries lessons to the next run', async () => {
  const memory = inMemory();
  await runTrials([answer('wrong')], { memory, maxTrials: 1 });
  expect(memory.latest(9)).toEqual([
    { task: 'A task', reflection: 'Lesson 1', timestamp: expect.closeTo(Date.now() / 1000, -4) },
  ]);
  expect(lastMessage((await runTrials([answer('right')], { memory })).model.requests[0])).toContain(
    'Lesson 1',
  );
});

test('a memory that fails gives warnings, and the run goes on', async () => {
  const broken = () => Promise.reject(new Error('Disk full'));
  const { events, end } = await runTrials([answer('wrong'), answer('right')], {
    memory: { latest: broken, add: broken },
  });
  expect([ofType(events, 'warning').length, end.answer]).toEqual([2, 'right']);
});
