import { defineTool, StepstreamError } from 'stepstream';
import {
  agentTool,
  createAgent,
  createPlanExecuteAgent,
  createReActAgent,
  createReflexionAgent,
} from 'stepstream/agents';
import { describe, expect, test } from 'vitest';
import { calling } from '../support/calls.js';
import { backend, fallibleModel, framesOf, listHistory, toldTo } from '../support/chats.js';

const PAY = calling('pay');
const DOWN = new StepstreamError('provider_error', 'Down');
const HELD = expect.stringMatching(/has already been carried out[^]*pay 1$/);

/** A chat whose every POST goes to a new server, with the replies that the model gives to it. */
function chat(create = createAgent) {
  const history = listHistory();
  const ran = [];
  const tools = ['pay', 'note'].map((name) =>
    defineTool({ name, description: name, execute: () => `${name} ${ran.push(name)}` }),
  );
  const poster = (method) => async (id, replies, content) => {
    const model = fallibleModel((index) => replies[index]);
    await framesOf(backend({ agent: create({ model, tools }), history })[method](id, content));
    expect(model.requests).toHaveLength(replies.length);
    return toldTo(model).at(-1);
  };
  return { ran, entries: history.entries, say: poster('say'), regenerate: poster('regenerate') };
}

describe.each([
  ['was answered', 'Paid'],
  ['then failed', DOWN],
])('a side effect of a turn that %s', (_name, ending) => {
  test('is held in every regeneration, and runs in a later turn', async () => {
    const { ran, say, regenerate } = chat();
    await say('a', [PAY, ending]);
    for (let i = 0; i < 3; i++) expect(await regenerate('a', [PAY, ending])).toEqual(HELD);
    await say('b', [PAY, 'Paid']);
    expect(ran).toEqual(['pay', 'pay']);
  });

  test('is held again after a regeneration that did something else too', async () => {
    const { ran, say, regenerate } = chat();
    await say('a', [PAY, ending]);
    await regenerate('a', [PAY, calling('note'), ending]);
    await regenerate('a', [PAY, calling('note'), 'Done']);
    expect(ran).toEqual(['pay', 'note']);
  });

  test('is held after an edit of an earlier message, and runs if the model insists', async () => {
    const { ran, say } = chat();
    await say('a', ['Hello']);
    await say('b', [PAY, ending]);
    expect(await say('a', [PAY, 'Done'], 'Edited')).toEqual(HELD);
    await say('a', [PAY, PAY, 'Done'], 'Edited again');
    expect(ran).toEqual(['pay', 'pay']);
  });

  test('is not held in a later turn, even if no regeneration called it and that turn is retried', async () => {
    const { ran, say, regenerate } = chat();
    await say('a', [PAY, ending]);
    await regenerate('a', [ending]);
    await say('b', [DOWN]);
    await regenerate('b', [PAY, 'Paid']);
    expect(ran).toEqual(['pay', 'pay']);
  });

  test('is held if it was stored with no key', async () => {
    const { entries, say, regenerate } = chat();
    await say('a', [PAY, ending]);
    for (const [at, entry] of entries.entries()) entries[at] = entry.replaceAll(/,"callKey":"[^"]*"/g, '');
    expect(entries.join()).not.toContain('callKey');
    expect(await regenerate('a', [PAY, 'Done'])).toEqual(HELD);
  });
});

const [ACT, ANSWER, PLAN] = ['Action: pay\nAction Input: Bob', 'Final Answer: Paid', { text: ['["Pay"]'] }];
const picky = (options) => createReflexionAgent({ ...options, verify: (answer) => answer === 'Paid' });

test.each([
  ['createReActAgent', createReActAgent, [ACT, ANSWER]],
  ['a plan', createPlanExecuteAgent, [PLAN, ACT, ANSWER, '["Say so"]', ANSWER, ANSWER]],
  ['an earlier trial', picky, [ACT, 'Final Answer: No', 'Say Paid', ANSWER]],
])('regenerating does not repeat a side effect of %s', async (_name, create, replies) => {
  const { ran, say, regenerate } = chat(create);
  for (const send of [say, regenerate, regenerate]) await send('a', replies);
  expect(ran).toEqual(['pay']);
});

test('a sub-agent answers a regenerated turn afresh, and its own calls are held', async () => {
  const { ran, say, regenerate } = chat((options) =>
    createAgent({ ...options, tools: [agentTool(createAgent(options), { name: 'clerk', description: '' })] }),
  );
  await say('a', [calling('clerk'), PAY, 'First', 'Done']);
  expect(await regenerate('a', [calling('clerk'), PAY, 'Second', 'Done'])).toBe('Second');
  expect(ran).toEqual(['pay']);
});
