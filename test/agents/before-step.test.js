import { lastValueFrom, throwError } from 'rxjs';
import { defineTool, StepstreamError } from 'stepstream';
import { compact, createAgent, createReflexionAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test, vi } from 'vitest';
import { AGENTS, resultsIn, scriptedAgent, stored } from '../support/agents.js';
import { call, calling } from '../support/calls.js';
import { answer, ran } from '../support/steps.js';

const namesIn = ({ tools }) => tools.map((tool) => tool.function.name);
const tooLong = () => throwError(() => new StepstreamError('context_full', 'Too long'));
const inSteps = (hook) => (step) => (step.role === 'step' ? hook(step) : undefined);

describe.each(AGENTS)('in %s, beforeStep', (_name, create) => {
  test('picks the model, the instructions, the tools and the choice for one request', async () => {
    const other = scriptedModel([calling('b')]);
    const beforeStep = inSteps(({ iteration, context }) =>
      iteration === 1
        ? { model: other, instructions: `Serve ${context.user}`, tools: ['b'], toolChoice: 'required' }
        : undefined,
    );
    const { agent, requests } = scriptedAgent(['Done'], {
      create,
      tools: { a: {}, b: {} },
      instructions: 'Plain',
      beforeStep,
    });
    await agent.ask('Go', { context: { user: 'Ann' } });
    expect(other.requests).toMatchObject([
      { toolChoice: 'required', messages: [{ content: 'Serve Ann' }, {}] },
    ]);
    expect(namesIn(other.requests[0])).toEqual(['b']);
    expect(requests[0].messages[0].content).toBe('Plain');
    expect(namesIn(requests[0])).toEqual(['a', 'b']);
  });

  test('cannot change the record', async () => {
    const beforeStep = ({ messages, state }) => {
      for (const message of messages) message.content = 'Changed';
      state.toolHistory.length = 0;
    };
    const { end } = await ran(
      scriptedAgent([calling('a'), 'Done'], { create, tools: { a: {} }, beforeStep: inSteps(beforeStep) })
        .agent,
    );
    expect(resultsIn(end)).toEqual(['a done']);
    expect(end.state.toolHistory).toHaveLength(1);
  });

  test('cannot widen allow, and a tool that it leaves out does not run', async () => {
    const execute = vi.fn();
    const beforeStep = () => ({ tools: ['a', defineTool({ name: 'extra', description: '', execute })] });
    const script = [calling('extra'), calling('b'), 'Done'];
    const { agent, requests, executed } = scriptedAgent(script, {
      create,
      tools: { a: {}, b: {} },
      beforeStep,
    });
    await agent.ask('Go', { allow: ['a', 'b'] });
    expect(namesIn(requests[0])).toEqual(['a']);
    expect(execute).not.toHaveBeenCalled();
    expect(executed).toEqual([]);
  });

  test.each([
    ['none', []],
    [{ name: 'b' }, ['b']],
  ])('holds a model that ignores the choice %j to it', async (toolChoice, expected) => {
    const options = { create, tools: { a: {}, b: {} }, beforeStep: () => ({ toolChoice }) };
    const { agent, executed } = scriptedAgent([calling('a'), calling('b'), 'Done'], options);
    await agent.ask('Go');
    expect(executed).toEqual(expected);
  });

  test('gives its own tools again after a pause', async () => {
    const execute = vi.fn(() => 'paid');
    const beforeStep = () => ({
      tools: [defineTool({ name: 'pay', description: '', sensitive: true, execute })],
    });
    const { snapshot } = (await ran(scriptedAgent([calling('pay')], { create, beforeStep }).agent)).end;
    await lastValueFrom(
      scriptedAgent(['Done'], { create, beforeStep }).agent.resume(stored(snapshot), { call_1_1: true }),
    );
    expect(execute).toHaveBeenCalledOnce();
  });
});

test("a hook's instructions do not reach the judge", async () => {
  const { agent, requests } = scriptedAgent([answer('Oui'), 'YES'], {
    create: createReflexionAgent,
    beforeStep: () => ({ instructions: 'French' }),
  });
  await agent.ask('Go');
  expect(requests.map(({ messages }) => messages[0].content.includes('French'))).toEqual([true, false]);
});

test.each([
  [{ tool: [] }, "no option 'tool'"],
  [{ tools: ['missing'] }, "'missing'"],
  [{ model: 'gpt' }, 'must be a model'],
])('a hook that gives %j fails the run', async (changes, cause) => {
  await expect(scriptedAgent(['Hi'], { beforeStep: () => changes }).agent.ask('Go')).rejects.toThrow(cause);
});

test("edited history loses its signed reasoning, but for the latest round's", async () => {
  const sent = [];
  const model = ({ messages }) => {
    sent.push(messages.flatMap(({ parts = [] }) => parts.flatMap(({ data }) => data ?? [])));
    return sent.length > 3
      ? ['Done']
      : [{ type: 'opaque', provider: 'p', data: sent.length }, call(0, 'a', `{"n":${sent.length}}`)];
  };
  const beforeStep = ({ iteration, messages }) =>
    iteration === 4 ? { messages: messages.with(2, { ...messages[2], content: 'Shorter' }) } : {};
  await scriptedAgent([], { model, tools: { a: {} }, beforeStep }).agent.ask('Go');
  expect(sent).toEqual([[], [1], [1, 2], [1, 3]]);
});

describe('in a long run', () => {
  const ROUNDS = 45;
  const script = (_request, index) =>
    index >= ROUNDS ? 'Done' : calling(['read', `{"n":${index}}`], 'read');
  const long = (options) =>
    scriptedAgent(script, {
      tools: { read: { sideEffects: false, execute: () => 'x'.repeat(200) } },
      maxSteps: 50,
      ...options,
    });
  const textOf = ({ messages }) =>
    JSON.stringify(messages.map(({ role, content, toolCalls }) => [role, content, toolCalls])).slice(0, -1);
  const prefixChanges = (requests) =>
    requests.filter((request, index) => index && !textOf(request).startsWith(textOf(requests[index - 1])))
      .length;

  test('the prefix and the cache key stay the same, into the next turn too', async () => {
    const { agent, requests } = long();
    const { messages } = (await ran(agent)).end;
    await agent.ask([
      { role: 'user', content: 'A task' },
      ...stored(messages),
      { role: 'user', content: 'More' },
    ]);
    expect(prefixChanges(requests)).toBe(0);
    expect(new Set(requests.map(({ cache }) => cache.key)).size).toBe(1);
  });

  test('maxRounds moves the prefix seldom, and never shows more than its rounds', async () => {
    const { agent, requests } = long({ maxRounds: 10 });
    await ran(agent);
    expect(prefixChanges(requests)).toBe(6);
    expect(Math.max(...requests.map((request) => resultsIn(request).length / 2))).toBe(10);
  });

  test.each(AGENTS)(
    'compact keeps the task and whole rounds, and pays once for each summary, in %s',
    async (_name, create) => {
      const summariser = scriptedModel((_request, index) => `Summary ${index}`);
      const { agent, requests } = long({
        create,
        beforeStep: compact({ model: summariser, maxTokens: 1500 }),
      });
      const { end } = await ran(agent);
      expect(summariser.requests).toHaveLength(prefixChanges(requests));
      expect(summariser.requests).toHaveLength(4);
      expect(summariser.requests[1].messages[1].content).toContain('Summary 0');
      for (const { messages } of requests) {
        expect(messages[1].content).toContain('A task');
        expect(resultsIn({ messages })).toHaveLength(
          messages.flatMap(({ toolCalls = [] }) => toolCalls).length,
        );
      }
      expect(resultsIn(end)).toHaveLength(2 * ROUNDS);
    },
  );

  test("one summary of the earlier turns serves a plan's every request, and the next turn", async () => {
    const summariser = scriptedModel(() => 'Summary');
    const beforeStep = compact({ model: summariser, maxTokens: 1000 });
    const { agent } = scriptedAgent(() => 'Done', { create: AGENTS[2][1], beforeStep });
    const chat = ['word '.repeat(1000), 'Yes', 'A task'].map((content, index) => ({
      role: index % 2 ? 'assistant' : 'user',
      content,
    }));
    const { messages } = (await ran(agent, chat)).end;
    await agent.ask([...chat, ...stored(messages), { role: 'user', content: 'More' }]);
    expect(summariser.requests).toHaveLength(1);
  });

  test('a stored summary serves the next turn, unless what it covers was edited', async () => {
    const summariser = scriptedModel(() => 'Summary');
    const { agent, requests } = long({ beforeStep: compact({ model: summariser, maxTokens: 2500 }) });
    const chat = [
      { role: 'user', content: 'A task' },
      ...stored((await ran(agent)).end.messages),
      { role: 'user', content: 'More' },
    ];
    const paid = summariser.requests.length;
    await agent.ask(chat);
    expect(requests.at(-1).messages[1].content).toContain('Summary');
    expect(summariser.requests).toHaveLength(paid);
    await agent.ask(chat.with(0, { role: 'user', content: 'Another task' }));
    expect(summariser.requests).toHaveLength(paid + 1);
  });
});

describe('a full context', () => {
  const history = ['One', 'Two'].flatMap((text) => [
    { role: 'user', content: text.repeat(2000) },
    { role: 'assistant', content: text },
  ]);

  test('is compacted, in halves if need be, and tried once more', async () => {
    const model = vi.fn(({ messages }) => (JSON.stringify(messages).length > 9000 ? tooLong() : ['Short']));
    const { agent } = scriptedAgent([], { model, beforeStep: compact({ maxTokens: 100_000 }) });
    expect(await agent.ask('Go', { history })).toBe('Short');
    expect(model).toHaveBeenCalledTimes(5);
  });

  test.each([
    ['with no hook', undefined, 1],
    ['with a hook that changes nothing', () => {}, 1],
    ['that is still full', compact({ model: () => ['Summary'], maxTokens: 100_000 }), 2],
  ])('%s fails the run', async (_name, beforeStep, tries) => {
    const model = vi.fn(tooLong);
    await expect(scriptedAgent([], { model, beforeStep }).agent.ask('Go', { history })).rejects.toMatchObject(
      { code: 'context_full' },
    );
    expect(model).toHaveBeenCalledTimes(tries);
  });
});

test('a hook that wraps compact cannot change the record, and state that is read late is as it was', async () => {
  const shorten = compact({ model: () => ['Summary'], maxTokens: 1e6 });
  const states = [];
  async function beforeStep(step) {
    states.push(step.state);
    const changes = await shorten(step);
    for (const message of changes.messages) message.content = 'Changed';
    return changes;
  }
  const { agent, requests } = scriptedAgent([calling('go'), 'Done'], { tools: { go: {} }, beforeStep });
  const { end } = await ran(agent);
  expect([requests[1].messages.at(-1).content, end.messages[1].content]).toEqual(['Changed', 'go done']);
  expect(states.map(({ toolHistory }) => toolHistory.length)).toEqual([0, 1]);
});

test("a summary's fingerprint is the one that 6317b0a stored, so that saved summaries still serve", async () => {
  let n = 0;
  const model = () => [++n < 6 ? call(0, 'go', `{"n":${n}}`) : 'Done'];
  const beforeStep = compact({ model: () => ['S'], maxTokens: 60 });
  const { end } = await ran(createAgent({ model, tools: { go: (input) => input }, beforeStep }), 'Go');
  expect(end.messages.at(-1).memo.summaries).toEqual([{ text: 'S', covers: 9, madeFrom: 'a3wfku-ujhiui' }]);
});
