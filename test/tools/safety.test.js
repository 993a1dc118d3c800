import { of } from 'rxjs';
import { defineTool, executeStep, parseReAct, runTools, toOpenAITools, ToolRegistry } from 'stepstream';
import { createReActAgent } from 'stepstream/agents';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { z as zod3 } from 'zod/v3';
import { call, finish, liveStep } from '../support/calls.js';
import { collect } from '../support/replies.js';
import { act, ofType } from '../support/steps.js';
import { called } from '../support/tools.js';

const define = (fields) =>
  defineTool({ name: 'go', description: '', retries: 0, execute: (args) => args, ...fields });
const through = async (chunks, tools, guards) =>
  (await collect(of(...chunks).pipe(parseReAct(), runTools(tools, guards)))).events;

describe.each([
  ['bound', (tool) => tool.bind(null)],
  ['wrapped', (tool) => (input, toolCall) => tool(input, toolCall)],
  [
    'wrapped with its fields',
    (tool) => Object.assign((input, toolCall) => tool(input, { ...toolCall }), tool),
  ],
  ['wrapped in another defined tool', (tool) => define({ execute: tool })],
])('a tool that is %s', (_name, wrap) => {
  const payTool = (execute) =>
    wrap(define({ sensitive: true, schema: z.object({ n: z.number() }), execute }));

  test('is refused without approval, in executeStep too', async () => {
    const execute = vi.fn();
    const events = await through([act('go', '{"n": 1}')], { go: payTool(execute) });
    expect(events.at(-1).error.code).toBe('action_rejected');
    await expect(executeStep(act('go', '{"n": 1}'), { go: payTool(execute) })).rejects.toThrow(
      'confirmation',
    );
    expect(execute).not.toHaveBeenCalled();
  });

  test('waits for settled, and is confirmed once with its parsed arguments', async () => {
    const [execute, confirm] = [vi.fn(), vi.fn(() => true)];
    const step = liveStep({ go: payTool(execute) }, { confirm });
    await step.send(call(0, 'go', '{"n": 1}'));
    expect(execute).not.toHaveBeenCalled();
    await step.send(finish());
    expect([confirm.mock.calls.map(([{ args }]) => args), execute.mock.calls.length]).toEqual([
      [{ n: 1 }],
      1,
    ]);
  });
});

test('a bound tool keeps its name and its schema, and a wrapper is really called', async () => {
  const tool = define({ schema: z.object({ n: z.number() }) });
  expect(toOpenAITools([tool.bind(null)])).toEqual(toOpenAITools([tool]));
  const doubled = Object.assign((_input, toolCall) => tool('{"n": 2}', toolCall), tool);
  expect((await through([act('go', '{"n": 1}')], { go: doubled })).at(-1).observation).toBe('{"n":2}');
});

test.each([
  ['a JSON action', 'Action: {"action":"go","action_input":"delete from x where'],
  ['a call', 'Action: go(delete from x'],
  ['square brackets', 'Action: go[delete from x\nObservation: done'],
  ['a native string', call(0, 'go', '"delete from x')],
  ['a native array', call(0, 'go', '["delete"')],
])('no defined tool runs on the unclosed input of %s', async (_name, chunk) => {
  const execute = vi.fn();
  const tool = define({ execute });
  for (const go of [tool, (input, toolCall) => tool(input, toolCall)]) {
    expect((await through([chunk], { go })).findLast(({ error }) => error).error.code).toBe('invalid_input');
    await expect(executeStep(chunk.arguments ? 'Action: go(x' : chunk, { go })).rejects.toThrow(
      'never closed',
    );
  }
  expect(execute).not.toHaveBeenCalled();
});

const circular = { name: 'loop' };
circular.self = circular;
const shared = { n: 1 };

test.each([
  [Object.create(null), '{}'],
  [{ code: 'E_FULL', message: 'Disk full' }, 'E_FULL: Disk full'],
  [Object.assign(new Error(), { message: { detail: 1 } }), '{"detail":1}'],
  [Symbol('odd'), 'Symbol(odd)'],
  [circular, 'A value that cannot be shown was thrown'],
])('thrown value %# has a message', async (thrown, message) => {
  expect((await called(define({ execute: () => Promise.reject(thrown) }), 'x')).error.message).toBe(message);
});

test.each([
  [new Map([['a', new Set([1n])]]), '{"a":["1"]}'],
  [new Map([[1, 2]]), '[[1,2]]'],
  [
    Object.assign(new RangeError('Too far'), { code: 7 }),
    '{"name":"RangeError","message":"Too far","code":7}',
  ],
  [circular, '{"name":"loop","self":"[circular]"}'],
  [[shared, shared], '[{"n":1},{"n":1}]'],
  [
    [
      { type: 'text', text: 'A map' },
      { type: 'image', url: 'data:image/png;base64,AAAA' },
    ],
    'A map',
  ],
])('result %# loses nothing that text can hold', async (result, observation) => {
  expect((await called(define({ execute: () => result }), 'x')).observation).toBe(observation);
});

test.each(['filter', 'validate'])(
  "a %s that hangs meets the tool's time-out, and is aborted",
  async (name) => {
    let signal;
    const { error } = await called(define({ timeout: 5 }), 'x', {
      [name]: (request) => new Promise(() => ({ signal } = request)),
    });
    expect([error.code, signal.aborted]).toEqual(['timeout', true]);
  },
);

test('a person may take longer than that to confirm', async () => {
  const confirm = () => new Promise((resolve) => setTimeout(resolve, 60, true));
  expect((await called(define({ timeout: 20, sensitive: true }), 'x', { confirm })).observation).toBe('x');
});

test.each([
  [() => define({ schema: { type: 'object' } }), 'fromJSONSchema'],
  [() => runTools({ go: { execute() {} } }), 'fromAISDKTools'],
  [() => new ToolRegistry([{ name: 'go', invoke() {} }]), 'fromLangChainTools'],
  [() => createReActAgent({ model: () => [], tools: [{ name: 'go' }] }), 'mcpTools'],
  [() => runTools({}, { concurrency: 0 }), 'concurrency'],
])('a wrong shape is refused at once, naming the fix %#', (misuse, fix) => {
  expect(misuse).toThrow(
    expect.objectContaining({ code: 'invalid_argument', message: expect.stringContaining(fix) }),
  );
});

test('a zod 3 schema works, with a warning unless parameters are given', async () => {
  const warned = vi.spyOn(console, 'warn').mockImplementation(() => {});
  const schema = zod3.object({ n: zod3.number() });
  define({ schema, parameters: { type: 'object' } });
  expect((await called(define({ schema }), '{"n": 1}')).observation).toBe('{"n":1}');
  expect(warned.mock.calls).toEqual([[expect.stringContaining('"parameters"')]]);
  warned.mockRestore();
});

describe('a name', () => {
  const tools = { weather: () => 'ok', Twin: () => 'one', twin: () => 'other' };

  test.each([
    'Weather',
    '[weather]',
    '<weather>',
    'functions.weather',
    'default_api:Weather',
    'weather (from the list)',
    'weather - for Oslo',
    'weather<|channel|>commentary',
    'weather()',
  ])('written as %s is the real one to guards and in tool events', async (written) => {
    const filter = vi.fn(() => true);
    const events = await through([call(0, written)], tools, { filter, allow: ['weather'] });
    expect([filter.mock.calls[0][0].action, ofType(events, 'toolResult')[0].action]).toEqual([
      'weather',
      'weather',
    ]);
  });

  test.each([act('TWIN', 'x'), act('weathers', 'x'), act('not weather', 'x'), 'Action: weather (Oslo)'])(
    'in %j is no tool',
    async (text) => {
      expect(ofType(await through([text], tools), 'toolError')[0].error.code).toBe('tool_not_found');
    },
  );

  test('is exact in executeStep', async () => {
    await expect(executeStep(act('Weather', 'x'), tools)).rejects.toThrow('not found');
  });
});
