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

describe('a wrapper', () => {
  const pay = (execute) => define({ sensitive: true, schema: z.object({ n: z.number() }), execute });
  const wrap = (tool) => ({
    ...tool,
    execute: (args, toolCall) =>
      tool.execute(args, { ...toolCall, signal: AbortSignal.any([toolCall.signal]) }),
  });

  test('is refused without approval, in executeStep too', async () => {
    const execute = vi.fn();
    const tools = { go: wrap(pay(execute)) };
    expect((await through([act('go', '{"n": 1}')], tools)).at(-1).error.code).toBe('action_rejected');
    await expect(executeStep(act('go', '{"n": 1}'), tools)).rejects.toThrow('confirmation');
    expect(execute).not.toHaveBeenCalled();
  });

  test('waits for settled, and is confirmed once with its parsed arguments', async () => {
    const [execute, confirm] = [vi.fn(), vi.fn(() => true)];
    const step = liveStep({ go: wrap(pay(execute)) }, { confirm });
    await step.send(call(0, 'go', '{"n": 1}'));
    expect(execute).not.toHaveBeenCalled();
    await step.send(finish());
    expect(confirm.mock.calls.map(([{ args }]) => args)).toEqual([{ n: 1 }]);
    expect(execute).toHaveBeenCalledOnce();
  });

  test('keeps the name and the schema, unless it has its own', () => {
    const tool = pay(() => 'paid');
    expect(toOpenAITools([wrap(tool)])).toEqual(toOpenAITools([tool]));
    const [{ function: other }] = toOpenAITools([{ ...tool, schema: z.object({ m: z.string() }) }]);
    expect(Object.keys(other.parameters.properties)).toEqual(['m']);
  });

  test('that calls the tool as a function fails, and runs nothing', async () => {
    const execute = vi.fn();
    const tool = pay(execute);
    const events = await through([act('go', '{"n": 1}')], { go: (input, toolCall) => tool(input, toolCall) });
    expect(events.at(-1).error).toBeInstanceOf(TypeError);
    const { name: _name, ...fields } = tool;
    expect(() => runTools({ go: Object.assign(() => {}, fields) })).toThrow('{ ...tool, execute }');
    expect(execute).not.toHaveBeenCalled();
  });
});

test.each([
  ['a JSON action', 'Action: {"action":"go","action_input":"delete from x where'],
  ['a call', 'Action: go(delete from x'],
  ['square brackets', 'Action: go[delete from x\nObservation: done'],
  ['a native string', call(0, 'go', '"delete from x')],
  ['a native array', call(0, 'go', '["delete"')],
  ['brackets that do not pair', act('go', '{"ids": [1, 2, 3}')],
])('no tool runs on the unclosed input of %s', async (_name, chunk) => {
  const execute = vi.fn();
  const tool = define({ execute });
  for (const go of [tool, (input) => execute(input)]) {
    expect((await through([chunk], { go })).findLast(({ error }) => error).error.code).toBe('invalid_input');
    await expect(executeStep(chunk.arguments ? 'Action: go(x' : chunk, { go })).rejects.toThrow(
      'never closed',
    );
  }
  expect(execute).not.toHaveBeenCalled();
});

test.each([
  ['{"path": "a", "path": "b"}', 'A key is given twice'],
  ['{"path": "a", "p\\u0061th": "b"}', 'A key is given twice'],
  ["{path: 'a', path: 'b'}", 'twice|not valid JSON'],
  ['{"path": "a", "more": [{"n": 1, "n": 2}]}', 'A key is given twice'],
  ['{"more": [{"path": 1}, {"path": "\\"path\\": }"}], "path": "a"}', '^a$'],
])('%s gives %s', async (json, outcome) => {
  const tool = define({ schema: z.looseObject({ path: z.string() }), execute: ({ path }) => path });
  const { observation, error } = await called(tool, json);
  expect(observation ?? error.message).toMatch(new RegExp(outcome));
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
  ...['sensitve', 'Sensitive', 'sideEffect', 'needsApproval'].map((key) => [
    () => runTools({ go: Object.assign(() => {}, { [key]: true }) }),
    key,
  ]),
])('a wrong shape is refused at once, naming the fix %#', (misuse, fix) => {
  expect(misuse).toThrow(
    expect.objectContaining({ code: 'invalid_argument', message: expect.stringContaining(fix) }),
  );
});

test('a schema that cannot describe itself is refused, unless parameters are given', async () => {
  const schema = zod3.object({ n: zod3.number() });
  expect(() => define({ schema })).toThrow('"parameters"');
  const parameters = { type: 'object', properties: { n: { type: 'number' } } };
  expect((await called(define({ schema, parameters }), '{"n": 1}')).observation).toBe('{"n":1}');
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
    const events = await through([call(0, written)], tools, {
      filter,
      allow: ['weather'],
      sideEffects: false,
    });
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

  test.each([
    ['Weather', 'toolResult'],
    ['[weather]', 'toolResult'],
    ['functions.weather', 'toolResult'],
    ['weather<|channel|>commentary', 'toolResult'],
    ['drafts.weather', 'toolError'],
    ['weather (dry run)', 'toolError'],
    ['weather - only a test', 'toolError'],
  ])('written as %s, of a tool with side effects, gives a %s', async (written, type) => {
    expect((await through([call(0, written)], tools)).at(-1).type).toBe(type);
  });

  test('is exact in executeStep', async () => {
    await expect(executeStep(act('Weather', 'x'), tools)).rejects.toThrow('not found');
  });
});
