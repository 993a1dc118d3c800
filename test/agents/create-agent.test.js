import { concat, NEVER, scan, throwError } from 'rxjs';
import { partialAnswer, reduceConversation, StepstreamError } from 'stepstream';
import {
  createAgent,
  createPlanExecuteAgent,
  createReActAgent,
  createReflexionAgent,
  logRun,
} from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { call, calling, gatedTools, settleDown } from '../support/calls.js';
import { textOf } from '../support/events.js';
import { collect } from '../support/replies.js';
import { act, answer, lastMessage, ofType, ran } from '../support/steps.js';

const slow = () => new Promise((resolve) => setTimeout(resolve, 10, 'slow result'));
const TOOLS = { slow, fast: () => 'fast result', fail: () => Promise.reject(new Error('Down')) };

async function runScript(script, options, create = createAgent) {
  const model = scriptedModel(script, { ignoreStop: true });
  return {
    requests: model.requests,
    ...(await ran(create({ model, tools: TOOLS, sideEffects: false, ...options }))),
  };
}

test('one turn holds all the calls, and one result for each follows in call order', async () => {
  const { requests, end, events } = await runScript(
    [{ text: 'Looking.', ...calling('slow', 'fail', 'fast') }, 'Done.'],
    { instructions: 'Be brief' },
  );
  const calls = ['slow', 'fail', 'fast'].map((name, index) => ({
    id: `call_${index}`,
    name,
    arguments: '{}',
  }));
  const added = [
    { role: 'assistant', content: 'Looking.', toolCalls: calls },
    { role: 'tool', content: 'slow result', toolCall: calls[0] },
    { role: 'tool', content: 'Error: Down', toolCall: calls[1], isError: true },
    { role: 'tool', content: 'fast result', toolCall: calls[2] },
  ];
  expect(requests[1].messages).toEqual([
    { role: 'system', content: 'Be brief' },
    { role: 'user', content: 'A task' },
    ...added,
  ]);
  expect(end.messages).toStrictEqual([...added, { role: 'assistant', content: 'Done.' }]);
  expect(ofType(events, 'toolResult').map(({ action }) => action)).toEqual(['fast', 'slow']);
  expect(end.state.toolHistory.map(({ id }) => id)).toEqual(['call_1_1', 'call_1_2', 'call_1_3']);
});

test('ids differ between steps, and agree between replays', async () => {
  const ids = async () =>
    ofType((await runScript([calling('fast'), calling('slow'), 'ok'])).events, 'actionStart').map(
      ({ id }) => id,
    );
  expect([await ids(), await ids()]).toEqual([0, 1].map(() => ['call_1_1', 'call_2_1']));
});

test.each(['**Action:** Please upload your invoice.', `You would write:\n${act('fast', 'x')}`])(
  '%j is an answer, and streams as one',
  async (text) => {
    const { events, end } = await runScript([text]);
    expect([end.answer, textOf(events, 'answerDelta'), end.state.toolHistory]).toEqual([text, text, []]);
    expect(ofType(events, 'answerDelta').length).toBeGreaterThan(3);
  },
);

test('a kind of mistake counts once a step', async () => {
  const { end, events } = await runScript([
    calling('no1', 'no2', 'no3', 'no4', 'fail', 'fail', 'fail'),
    'ok',
  ]);
  expect([end.answer, end.state.errors]).toEqual(['ok', { unknownTool: 1, toolFailed: 1 }]);
  expect(ofType(events, 'recovery')).toHaveLength(2);
});

test('a step repeats itself only if all its calls do', async () => {
  expect((await runScript(() => calling('fast', 'slow'))).end.outcome).toBe('repeating');
  expect((await runScript((_request, n) => calling('fast', ['fast', `{"n":${n}}`]))).end.outcome).toBe(
    'maxSteps',
  );
});

test('a call past the limit is answered as not run', async () => {
  const { requests, end } = await runScript([calling('fast', 'fast', 'slow'), 'ok'], { maxActions: 2 });
  expect(requests[1].messages.at(-1)).toMatchObject({
    toolCall: { name: 'slow' },
    content: expect.stringContaining('Not run'),
    isError: true,
  });
  expect(end.state.toolHistory).toHaveLength(2);
});

test.each([
  ['a cut call', { ...calling('fast', ['slow', '{"a']), finish: 'length' }, /cut short/, ['fast']],
  ['an empty reply', '', /reply is empty/, []],
])('the model is told of %s', async (_name, reply, note, echoed) => {
  const { messages } = (await runScript([reply, 'ok'])).requests[1];
  expect(messages.at(-1)).toEqual({ role: 'user', content: expect.stringMatching(note), isFeedback: true });
  expect(messages.filter(({ role }) => role === 'tool').map(({ toolCall }) => toolCall.name)).toEqual(echoed);
});

test('a transcript survives JSON and starts the next run', async () => {
  const { end } = await runScript([calling('fast'), 'One.']);
  const input = [
    { role: 'user', content: 'A task' },
    ...JSON.parse(JSON.stringify(end.messages)),
    { role: 'user', content: 'More' },
  ];
  const model = scriptedModel(['Two.']);
  const next = await ran(createAgent({ model }), input);
  expect([model.requests[0].messages.slice(1), next.events[0].task]).toEqual([input, 'More']);
  expect(next.end.messages).toEqual([{ role: 'assistant', content: 'Two.' }]);
});

test.each(['abort', 'error'])(
  'after an %s the record shows every call that began, with its result unknown',
  async (way) => {
    const { tools } = gatedTools('a', 'write1');
    const controller = new AbortController();
    const lost = new Promise((_resolve, reject) =>
      setTimeout(reject, 5, new StepstreamError('timeout', 'Lost')),
    );
    const model = () => concat([call(0, 'a'), call(1, 'write1')], way === 'error' ? lost : NEVER);
    lost.catch(() => way === 'abort' && controller.abort());
    const { events, error } = await collect(
      createAgent({ model, tools }).run('Go', { signal: controller.signal }),
    );
    const { state, messages } = error ?? events.at(-1);
    expect(state.toolHistory).toMatchObject([{ action: 'a', success: false, resultUnknown: true }]);
    expect(messages.map(({ content }) => content)).toEqual([
      '',
      expect.stringContaining('unknown'),
      expect.stringContaining('Not run'),
    ]);
  },
);

test("a tool's images go back with its result", async () => {
  const image = { type: 'image', url: 'https://example.org/a.png' };
  const { requests } = await runScript([calling('look'), 'ok'], {
    tools: { look: () => [{ type: 'text', text: 'A map' }, image] },
  });
  expect(requests[1].messages.at(-1)).toMatchObject({
    content: 'A map',
    parts: [{ type: 'text', text: 'A map' }, image],
  });
});

test('the log and the conversation keep calls apart', async () => {
  const records = [];
  const model = scriptedModel([{ text: 'Looking.', ...calling('slow', 'fast') }, 'Done.']);
  const run = createAgent({
    model,
    tools: TOOLS,
    sideEffects: false,
    observers: [logRun((record) => records.push(record))],
  }).run('Go');
  const [turn] = (await collect(run.pipe(scan(reduceConversation, [])))).events.at(-1);
  expect(turn).toMatchObject({
    answer: 'Done.',
    parts: [
      { type: 'text', text: 'Looking.' },
      { id: 'call_1_1', output: 'slow result' },
      { id: 'call_1_2', output: 'fast result' },
    ],
  });
  expect(records.filter(({ id }) => id).map(({ phase, id }) => `${phase} ${id}`)).toEqual([
    'action call_1_1',
    'action call_1_2',
    'observation call_1_2',
    'observation call_1_1',
  ]);
});

describe('output', () => {
  const output = z.object({ city: z.string(), days: z.number().default(1) });

  test('is asked for by schema, validated, and sent back if it does not fit', async () => {
    const model = scriptedModel(['Oslo', '{"city": null}', '```json\n{"city": "Oslo"}\n```']);
    expect(await createAgent({ model, output }).ask('Where?')).toEqual({ city: 'Oslo', days: 1 });
    expect(model.requests[0].output).toMatchObject({ required: ['city'] });
    expect(model.requests[0].messages[0].content).toContain('"city"');
    expect(model.requests.slice(1).map(lastMessage)).toEqual([
      expect.stringContaining('no JSON value'),
      expect.stringContaining('city: '),
    ]);
  });

  test('that never fits ends the run', async () => {
    expect((await runScript(() => '{}', { output })).end).toMatchObject({
      outcome: 'maxRecoveries',
      answer: null,
    });
  });

  test('streams, afresh for each attempt', async () => {
    const model = scriptedModel([
      { text: ['{"town":"B', 'ergen"}'] },
      { text: ['```\n{"city":"O', 'slo"}', '\n```'] },
    ]);
    const partials = createAgent({ model, output }).run('Where?').pipe(partialAnswer());
    expect((await collect(partials)).events).toEqual([
      { town: 'B' },
      { town: 'Bergen' },
      { city: 'O' },
      { city: 'Oslo' },
    ]);
  });
});

describe('misuse', () => {
  const model = () => ['ok'];

  test.each([
    [{ system: 'x' }, "'system'"],
    [{ output: { type: 'object' } }, 'fromJSONSchema'],
    [{ nativeTools: false, tools: TOOLS }, 'dialect'],
  ])('%j is refused', (options, cause) => {
    expect(() => createAgent({ model, ...options })).toThrow(cause);
  });

  test.each([
    ['Go', { abortSignal: 1 }, "'abortSignal'"],
    [[{ role: 'assistant', content: 'Hi' }], {}, "user's message"],
    [[{ role: 'user', parts: [] }], {}, 'fromUIMessages'],
    ['Go', { history: [{ role: 'user', parts: [] }] }, 'fromUIMessages'],
  ])('a run of %j with %j is refused', async (input, options, cause) => {
    await expect(createAgent({ model }).ask(input, options)).rejects.toThrow(cause);
  });
});

describe('the other agents', () => {
  const both = `${act('slow', '{}')}\nAction: fast\nAction Input: x`;

  test.each([
    [createReActAgent, [both, answer('ok')], 1],
    [createReflexionAgent, [both, answer('ok'), 'YES'], 1],
    [createPlanExecuteAgent, [{ text: ['["a"]'] }, both, answer('ok'), answer('ok')], 2],
  ])('%o takes several written actions', async (create, script, index) => {
    const { requests } = await runScript(script, { maxActions: 2 }, create);
    expect(requests[index].messages.slice(-2)).toEqual([
      { role: 'assistant', content: both },
      { role: 'user', content: 'Observation: slow result\nObservation: fast result' },
    ]);
  });

  test.each(['Action: slow', act('slow', '{}'), `${act('slow', 'x')}\nObservation: made up`])(
    'with nativeTools, a real call outranks %j',
    async (text) => {
      const { requests } = await runScript(
        [{ text, ...calling('fast') }, 'ok'],
        { nativeTools: true },
        createReActAgent,
      );
      expect(requests[1].messages.at(-1)).toMatchObject({ role: 'tool', content: 'fast result' });
    },
  );

  test('with nativeTools, a written action still counts if there is no real call', async () => {
    const { requests } = await runScript(
      [`${act('fast', 'x')}\nObservation: no\n${answer('no')}`, 'ok'],
      { nativeTools: true },
      createReActAgent,
    );
    expect(lastMessage(requests[1])).toBe('Observation: fast result');
  });

  test.each(['', 'Thought: hm', 'Action:'])(
    'with nativeTools, the recovery from %j names no label',
    async (reply) => {
      const { requests } = await runScript([reply, 'ok'], { nativeTools: true }, createReActAgent);
      expect(lastMessage(requests[1])).toBe('Call a tool, or give your answer.');
    },
  );
});

describe("a user's code", () => {
  test('may leave a function in the state', async () => {
    const stopWhen = (state) => Boolean((state.helper = () => {}));
    expect((await runScript([calling('fast')], { stopWhen })).end.outcome).toBe('stopWhen');
  });

  test('may fail to write a log', async () => {
    const warned = vi.spyOn(console, 'warn').mockImplementation(() => {});
    const { end } = await runScript(['ok'], {
      observers: [logRun(() => Promise.reject(new Error('Disk full')))],
    });
    await settleDown();
    expect([end.answer, warned.mock.calls[0][0]]).toEqual(['ok', expect.stringContaining('Disk full')]);
    warned.mockRestore();
  });

  test('may share one signal among many runs', async () => {
    const { signal } = new AbortController();
    const added = vi.spyOn(signal, 'addEventListener');
    await Promise.all(
      Array.from({ length: 20 }, () => createAgent({ model: async () => 'ok' }).ask('Go', { signal })),
    );
    expect(added).toHaveBeenCalledTimes(1);
  });

  test("keeps its own error's fields", async () => {
    const error = Object.assign(new Error('Down'), { state: 'mine' });
    await collect(createAgent({ model: () => throwError(() => error) }).run('Go'));
    expect(error.state).toBe('mine');
  });
});
