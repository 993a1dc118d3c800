import { createReActAgent } from 'stepstream/agents';
import { hermes } from 'stepstream/dialects';
import { expect, test } from 'vitest';
import { resultsIn, scriptedAgent } from '../support/agents.js';
import { call, calling, liveStep } from '../support/calls.js';
import { ofType, ran } from '../support/steps.js';

const guards = { maxInputLength: 20 };
const TOOLS = { write: {}, read: { sideEffects: false } };

test('an input of 1 Mi characters runs by default, and one more is refused', async () => {
  const inputOf = (length) => `{"input":"${'x'.repeat(length - 12)}"}`;
  const replies = [[call(0, 'write', inputOf(2 ** 20))], [call(0, 'write', inputOf(2 ** 20 + 1))], ['Done']];
  const { agent } = scriptedAgent([], { model: () => replies.shift(), tools: TOOLS });
  expect(resultsIn((await ran(agent)).end)).toEqual([
    'write done',
    expect.stringContaining('limit is 1048576'),
  ]);
});

test('a task of nine writes is done by default', async () => {
  const { agent } = scriptedAgent((_request, n) => (n < 9 ? calling(['write', `{"n":${n}}`]) : 'Done'), {
    tools: TOOLS,
  });
  expect(await agent.ask('Write')).toBe('Done');
});

test.each([
  ['a native call', {}, call(0, 'write', '{"input":"'), call(0, undefined, 'xxxx')],
  ['labels', { create: createReActAgent }, 'Action: write\nAction Input: ', 'xxxx'],
  [
    'a dialect',
    { nativeTools: false, dialect: hermes() },
    '<tool_call>{"name":"write","arguments":{"input":"',
    'xxxx',
  ],
])('an endless input in %s is refused as it passes the limit', async (_name, options, start, more) => {
  let sent = 0;
  function* model() {
    if (sent) return yield 'Final Answer: Done';
    yield start;
    while (++sent < 1000) yield more;
  }
  const { agent, executed } = scriptedAgent([], { ...options, model, tools: TOOLS, guards });
  const { end } = await ran(agent);
  expect(sent).toBeLessThan(10);
  expect([end.outcome, end.state.errors, executed]).toEqual(['answered', { rejected: 1 }, []]);
  expect(resultsIn(end)).toEqual([expect.stringContaining('the limit is 20')]);
});

test('the reply ends at the limit however it is cut', async () => {
  const action = (name, input) => `Action: ${name}\nAction Input: ${input}\n`;
  const text =
    action('read', 'a') + action('write', 'b') + action('write', '😀'.repeat(20)) + action('read', 'c');
  const play = async (chunks) => {
    const replies = [chunks, ['Final Answer: Done']];
    const options = { create: createReActAgent, maxActions: 9, guards: { maxInputLength: 21 } };
    const { agent, executed } = scriptedAgent([], { ...options, model: () => replies.shift(), tools: TOOLS });
    const { events, end } = await ran(agent);
    const written = ofType(events, 'actionInputDelta').map((delta) => delta.text);
    return { executed, messages: end.messages, written: written.join('') };
  };
  const whole = await play([text]);
  expect(whole).toMatchObject({ executed: ['read'], written: `ab${'😀'.repeat(10)}` });
  expect(await play(text.split(''))).toEqual(whole);
});

test('runTools refuses it before the input ends, and reads on', async () => {
  const step = liveStep({ write: () => 'written' }, guards);
  await step.send(call(0, 'write', `{"input":"${'x'.repeat(20)}`));
  expect(ofType(step.events, 'toolError')).toMatchObject([{ error: { code: 'action_rejected' } }]);
  await step.send(call(0, undefined, '"}'));
  step.reply.complete();
  expect(step.events.map(({ type }) => type).slice(-3)).toEqual(['actionReady', 'toolError', 'settled']);
});
