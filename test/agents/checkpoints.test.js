import { lastValueFrom } from 'rxjs';
import { expect, test } from 'vitest';
import { scriptedAgent, stored } from '../support/agents.js';
import { calling } from '../support/calls.js';
import { ran } from '../support/steps.js';

const writes = (count) => calling(...Array.from({ length: count }, (_, n) => ['write', `{"n":${n}}`]));
const TOOLS = {
  write: {},
  read: { sideEffects: false },
  ask: { sensitive: true },
  client: { runsOnClient: true },
};

async function checkpointsOf(script) {
  const checkpoints = [];
  const checkpoint = (each) => checkpoints.push(each);
  const { agent } = scriptedAgent(script, { tools: TOOLS, maxActions: 100 });
  return { agent, checkpoint, checkpoints, ...(await ran(agent, 'Go', { checkpoint })) };
}

const resultsOf = (messages) => messages.slice(1).map(({ content }) => content.slice(0, 10));

test('a checkpoint that is read late shows the round as it stood', async () => {
  const { checkpoints } = await checkpointsOf([writes(2), 'Done']);
  expect(checkpoints.map(({ messages, open }) => [resultsOf(messages), resultsOf(open)])).toEqual([
    [[], ['The tool w', 'Not run: t']],
    [[], ['write done', 'Not run: t']],
    [[], ['write done', 'The tool w']],
    [[], ['write done', 'write done']],
    [['write done', 'write done'], []],
  ]);
});

test('the changes add up to each checkpoint, over a pause too', async () => {
  const script = [
    calling('read', 'write', 'read', 'missing'),
    calling('write', 'ask', 'write', 'ask'),
    writes(3),
    'Done',
  ];
  const { agent, checkpoint, checkpoints, end } = await checkpointsOf(script);
  const before = [...checkpoints.splice(0), end.checkpoint];
  await lastValueFrom(agent.resume(end.snapshot, { call_2_2: true, call_2_4: false }, { checkpoint }));
  for (const run of [before, checkpoints]) {
    const list = [];
    expect(run.length).toBeGreaterThan(5);
    for (const { changes, messages, open } of stored(run)) {
      for (const { index, message } of changes) list[index] = message;
      expect(list).toEqual([...messages, ...open]);
    }
  }
});

test('each side effect of a long reply changes one message', async () => {
  const { checkpoints } = await checkpointsOf([writes(50), 'Done']);
  expect(checkpoints.map(({ changes }) => changes.length)).toEqual([51, ...Array(99).fill(1), 0]);
});

test.each([
  ['ask', 'Not run: t', false],
  ['client', 'The tool w', true],
])('a pause for %s has the checkpoint that stands if nobody resumes it', async (name, result, hasActed) => {
  const { end } = await checkpointsOf([calling('read', name)]);
  expect([resultsOf(end.checkpoint.open), end.checkpoint.hasActed]).toEqual([
    ['read done', result],
    hasActed,
  ]);
});
