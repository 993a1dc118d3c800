import { lastValueFrom } from 'rxjs';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { AGENTS, resultsIn, scriptedAgent, stored } from '../support/agents.js';
import { calling, finish } from '../support/calls.js';
import { textOf } from '../support/events.js';
import { ofType, ran } from '../support/steps.js';

const IMAGE = { type: 'image', url: 'https://example.org/a.png' };
const PDF = {
  type: 'file',
  url: 'data:application/pdf;base64,AAAA',
  mediaType: 'application/pdf',
  name: 'a.pdf',
};

describe.each(AGENTS)('%s', (_name, create) => {
  const agentOf = (script, options) => scriptedAgent(script, { create, ...options });

  test('takes instructions, earlier turns and images', async () => {
    const { agent, requests } = agentOf(['A map'], { instructions: 'Be brief' });
    const input = [
      { role: 'user', content: 'Hello' },
      { role: 'assistant', content: 'Hi' },
      { role: 'user', content: 'What is this?', parts: [IMAGE] },
    ];
    const { end } = await ran(agent, input);
    const [system, ...conversation] = requests[0].messages;
    expect(system.content).toContain('Be brief');
    expect(conversation).toMatchObject([
      input[0],
      input[1],
      { content: expect.stringContaining('What is this?'), parts: [IMAGE] },
    ]);
    expect(end.messages).toEqual([{ role: 'assistant', content: 'A map' }]);
  });

  test('pauses, and resumes as another agent with nothing repeated', async () => {
    const tools = { mail: {}, pay: { sensitive: true } };
    const first = agentOf([calling('mail', 'pay')], { tools });
    const { end: pause } = await ran(first.agent);
    expect(pause).toMatchObject({ outcome: 'paused', pending: [{ action: 'pay' }] });
    expect(first.executed).toEqual(['mail']);

    const second = agentOf(['Paid'], { tools });
    const end = await lastValueFrom(
      second.agent.resume(stored(pause.snapshot), { [pause.pending[0].id]: true }),
    );
    expect(second.executed).toEqual(['pay']);
    expect(resultsIn(end)).toEqual(['mail done', 'pay done']);
    expect(end.answer).toBe('Paid');
    expect(end.state.toolHistory.map(({ action }) => action)).toEqual(['mail', 'pay']);
  });

  test('asks a sensitive function about each call', async () => {
    const tools = { pay: { schema: z.object({ sum: z.number() }), sensitive: ({ sum }) => sum > 10 } };
    const { agent, executed } = agentOf([calling(['pay', '{"sum":5}'], ['pay', '{"sum":50}'])], { tools });
    expect((await ran(agent)).end.pending).toMatchObject([{ input: '{"sum":50}' }]);
    expect(executed).toEqual(['pay']);
  });

  test.each([
    [{ guard: {} }, "no option 'guard'"],
    [{ guards: { allowed: [] } }, "no option 'allowed'"],
    [{ guards: { allow: 'look' } }, 'array of names'],
    [{ tools: { pay: { sensitve: true } } }, "no option 'sensitve'"],
    [{ sideEffects: 'false' }, 'true or false'],
  ])('refuses %j', (options, cause) => {
    expect(() => agentOf([], options)).toThrow(cause);
  });

  test("refuses a run's unknown option", async () => {
    const { agent, requests } = agentOf(['Hi']);
    await expect(agent.ask('Hello', { allowed: [] })).rejects.toThrow("no option 'allowed'");
    expect(requests).toEqual([]);
  });

  test('gives a typed answer', async () => {
    const { agent } = agentOf(['{"n": 1}'], { output: z.object({ n: z.number() }) });
    expect(await agent.ask('Count')).toEqual({ n: 1 });
  });

  test("gives a tool's progress, and shows the model only what toModel says", async () => {
    const build = {
      async *execute() {
        yield 'half';
        yield { log: 'long', ok: true };
      },
      toModel: ({ ok }) => `ok: ${ok}`,
    };
    const { agent, requests } = agentOf([calling('build'), 'Built'], { tools: { build } });
    const { events } = await ran(agent);
    expect(ofType(events, 'toolProgress').map(({ data }) => data)).toEqual([
      'half',
      { log: 'long', ok: true },
    ]);
    expect(ofType(events, 'toolResult')).toMatchObject([
      { result: { log: 'long' }, observation: 'ok: true' },
    ]);
    expect(resultsIn(requests[1])).toEqual(['ok: true']);
  });

  test("sends a tool's file to the model", async () => {
    const { agent, requests } = agentOf([calling('read'), 'Read'], {
      tools: { read: { execute: () => PDF } },
    });
    await ran(agent);
    expect(requests[1].messages.at(-1).parts).toContainEqual(PDF);
  });

  test('takes the result of a tool that isAnswer as the answer, with no further request', async () => {
    const { agent, requests } = agentOf([calling('reply')], { tools: { reply: { isAnswer: true } } });
    const { end, events } = await ran(agent);
    expect(requests).toHaveLength(1);
    expect(textOf(events, 'answerDelta')).toBe('reply done');
    expect(end.messages.at(-1)).toEqual({ role: 'assistant', content: 'reply done' });
  });

  test('tells the model of a call that the token limit cut', async () => {
    const script = [
      { ...calling(['write', '{"input": "a very lo']), finish: 'length' },
      calling('write'),
      'Done',
    ];
    const { agent, executed, requests } = agentOf(script, { tools: { write: {} } });
    expect(await agent.ask('Write')).toBe('Done');
    expect(requests[1].messages.at(-1).content).toContain('token limit');
    expect(executed).toEqual(['write']);
  });

  test("shows a provider's own call and its sources, runs nothing, and counts usage by model", async () => {
    const model = () => [
      { type: 'providerCall', id: 's', name: 'search', input: '{"q":"a"}', result: ['found'] },
      { type: 'source', url: 'https://example.org' },
      { type: 'text', text: 'Found' },
      { type: 'usage', usage: { inputTokens: 3, outputTokens: 1 }, model: 'big' },
      finish('stop', { usage: { inputTokens: 3, outputTokens: 2 } }),
    ];
    const { agent, executed } = agentOf([], { model, tools: { search: {} } });
    const { events, end } = await ran(agent);
    expect(ofType(events, 'toolResult')).toMatchObject([{ action: 'search', result: ['found'] }]);
    expect(ofType(events, 'source')).toHaveLength(1);
    expect(executed).toEqual([]);
    expect(end.state.usageByModel).toEqual({ big: { inputTokens: 3, outputTokens: 2 } });
  });

  test('keeps the connection warm while tools run, and no longer', async () => {
    const keepWarm = vi.fn();
    const replies = [[{ type: 'toolCall', index: 0, name: 'look', arguments: '{}' }], ['Seen']];
    const model = Object.assign(() => replies.shift(), { keepWarm });
    const execute = async () => {
      await new Promise(setImmediate);
      return `warm: ${!keepWarm.mock.calls[0][0].aborted}`;
    };
    const { end } = await ran(agentOf([], { model, tools: { look: { execute } } }).agent);
    expect(resultsIn(end)).toEqual(['warm: true']);
    expect(keepWarm.mock.calls.map(([signal]) => signal.aborted)).toEqual([true]);
  });

  test('makes a checkpoint before a side effect, and starts none if that fails', async () => {
    const { agent, executed } = agentOf([calling('mail'), 'Sent'], { tools: { mail: {} } });
    const checkpoint = vi.fn(() => Promise.reject(new Error('No database')));
    await expect(agent.ask('Mail', { checkpoint })).rejects.toThrow('No database');
    expect(checkpoint.mock.calls[0][0].open.at(-1).content).toContain('may have happened');
    expect(executed).toEqual([]);
  });
});

test.each([
  ['beside another call', calling('reply', 'look'), {}],
  ['that fails', calling('reply'), { execute: () => Promise.reject(new Error('Down')) }],
])('a tool that isAnswer %s is no answer', async (_name, reply, fields) => {
  const { agent } = scriptedAgent([reply, 'Own words'], {
    tools: { reply: { isAnswer: true, ...fields }, look: {} },
  });
  expect(await agent.ask('Go')).toBe('Own words');
});

test('a snapshot is refused by another kind of agent, and by one without its tool', async () => {
  const tools = { pay: { sensitive: true } };
  const { snapshot } = (await ran(scriptedAgent([calling('pay')], { tools }).agent)).end;
  const resume = (options) =>
    lastValueFrom(scriptedAgent([], options).agent.resume(snapshot, { call_1_1: true }));
  await expect(resume({ tools, create: AGENTS[2][1] })).rejects.toThrow('another kind of agent');
  await expect(resume({})).rejects.toThrow("no tool 'pay'");
});

test('a copy of an event, a chunk or a request behaves as the original does', async () => {
  const chunks = [
    'Action: look(city="Oslo")',
    finish('stop', { usage: { inputTokens: 5, outputTokens: 2 } }),
  ];
  const model = (request) =>
    structuredClone(structuredClone(request).messages.length > 2 ? ['Final Answer: ok'] : chunks);
  const tools = { look: { execute: (input) => input } };
  const { end, events } = await ran(
    scriptedAgent([], { model, tools, labels: {}, nativeTools: false }).agent,
  );
  expect(resultsIn(end)).toEqual(['Oslo']);
  expect(end.state.usage).toEqual({ inputTokens: 5, outputTokens: 2 });
  expect(structuredClone(events)).toStrictEqual(events);
});
