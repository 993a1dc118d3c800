import { setImmediate as tick } from 'node:timers/promises';
import { earlyStart } from 'stepstream/adapters';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { framesOf, WIRES } from '../../bench/lib/wires.js';
import { call, schema } from '../support/early-start.js';
import { serve } from '../support/server.js';

const NOWHERE = 'http://127.0.0.1:1';
const OTTERS = { query: 'otters' };
const SSE = { headers: { 'content-type': 'text/event-stream' } };
const bytesOf = (text) => new TextEncoder().encode(text);
const offering = (...names) => ({ body: JSON.stringify({ tools: names.map((name) => ({ name })) }) });

const WITH_IDS = ['OpenAI Chat', 'Anthropic', 'OpenAI Responses'];
const FIRST = { toolCallId: 'call_0' };

function fakeTimers() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
}

/** `search` behind `earlyStart`, with replies that a test writes by hand. By default it gives the number of its run. */
function setUp(execute, { inputSchema = schema, ...options } = {}) {
  const sources = [];
  const search = vi.fn(execute ?? ((_args) => search.mock.calls.length));
  const fetch = async (_url, { response } = {}) =>
    response ?? new Response(new ReadableStream({ start: (source) => sources.push(source) }), SSE);
  const early = earlyStart(
    { search: { inputSchema, execute: search } },
    { argumentsOnly: true, fetch, ...options },
  );

  /** Makes a request, and reads its reply up to the last closing brace. Its calls' ids are `${prefix}0` and so on. */
  async function request(calls = [call('search')], prefix = 'call_') {
    const reader = (await early.fetch(NOWHERE, offering('search', 'send'))).body.getReader();
    const source = sources.at(-1);
    const write = async (text) => {
      source.enqueue(bytesOf(text));
      await reader.read();
      await tick();
    };
    const { open, tokens, close } = WIRES['OpenAI Chat']({ calls });
    await write(open + tokens.join('').replaceAll('"call_', `"${prefix}`));
    return { reader, source, write, end: () => write(close) };
  }
  return { early, search, request, execute: early.tools.search.execute };
}

describe('the response', () => {
  const through = (response) => earlyStart({}, { fetch: async () => response }).fetch(NOWHERE);

  test.each(Object.keys(WIRES))(
    '%s, a byte at a time, passes as it is, and starts a call that has an id',
    async (wire) => {
      const bytes = bytesOf(framesOf(wire, { calls: [call('search', '獭 "}')] }).join(''));
      const execute = vi.fn((_args) => {});
      const fetch = async () =>
        new Response(ReadableStream.from([...bytes].map((byte) => Uint8Array.of(byte))));
      const response = await earlyStart(
        { search: { inputSchema: schema, execute } },
        { argumentsOnly: true, fetch },
      ).fetch(NOWHERE);
      expect(new Uint8Array(await response.arrayBuffer())).toEqual(bytes);
      expect(execute.mock.calls.map(([args]) => args)).toEqual(
        WITH_IDS.includes(wire) ? [{ query: '獭 "}' }] : [],
      );
    },
  );

  test.each([
    ['JSON', () => Response.json({})],
    ['an error', () => new Response('data: {}\n\n', { ...SSE, status: 500 })],
    ['empty', () => new Response(null, { status: 204 })],
  ])('is the very same if it is %s', async (_, make) => {
    const response = make();
    expect(await through(response)).toBe(response);
  });

  test.each([
    '<html>',
    'data: {broken\n\ndata: more\n\n',
    'data: {"error":"Down"}\n\n',
    'data: {"new":1}\n\n',
  ])('passes %j on', async (body) =>
    expect(await (await through(new Response(body, SSE))).text()).toBe(body),
  );

  test('keeps its URL, status and headers', async () => {
    const head = 'HTTP/1.1 201 好\r\ncontent-type: text/event-stream\r\ncontent-length: 1\r\nx-id: 7\r\n\r\n';
    const { url } = await serve(({ socket }) => socket.end(`${head}:`));
    const about = async (send) => {
      const response = await send(url);
      const { status, statusText, type, headers } = response;
      return [response.url, status, statusText, type, [...headers], await response.text()];
    };
    expect(await about(earlyStart({}).fetch)).toEqual(await about(fetch));
  });

  test('is read no further than the framework reads it, and hears its cancel', async () => {
    const source = { pull: vi.fn((controller) => controller.enqueue(bytesOf(':\n'))), cancel: vi.fn() };
    const reader = (
      await through(new Response(new ReadableStream(source, { highWaterMark: 0 })))
    ).body.getReader();
    await reader.read();
    await tick();
    expect(source.pull).toHaveBeenCalledOnce();
    await reader.cancel('Enough');
    expect(source.cancel).toHaveBeenCalledWith('Enough');
  });

  test("fails with the connection's own error", async () => {
    const error = new Error('Reset');
    await expect(earlyStart({}, { fetch: () => Promise.reject(error) }).fetch(NOWHERE)).rejects.toBe(error);
    const { reader, source } = await setUp().request();
    source.error(error);
    await expect(reader.read()).rejects.toBe(error);
  });
});

describe('a result that the framework does not come for', () => {
  test.each([
    ['ends', ({ end }) => end()],
    ['breaks', ({ source }) => source.error(new Error('Reset'))],
    ['is cancelled', ({ reader }) => reader.cancel()],
  ])('is forgotten a second after the reply %s', async (_, happen) => {
    fakeTimers();
    const { request, execute } = setUp();
    await happen(await request([call('search'), call('search')]));
    await tick();
    vi.advanceTimersByTime(999);
    expect(await execute(OTTERS, FIRST)).toBe(1);
    vi.advanceTimersByTime(1);
    expect(await execute(OTTERS, { toolCallId: 'call_1' })).toBe(3);
  });

  test('is kept while an earlier call still runs', async () => {
    fakeTimers();
    const { request, execute, search } = setUp();
    search.mockReturnValueOnce(new Promise(() => {}));
    await (await request([call('search'), call('search')])).end();
    vi.advanceTimersByTime(60_000);
    expect(await execute(OTTERS, { toolCallId: 'call_1' })).toBe(2);
  });

  test('is not used once the signal is aborted, and no more calls start', async () => {
    const stop = new AbortController();
    const { request, execute } = setUp(undefined, { signal: stop.signal });
    await request();
    stop.abort();
    await request(undefined, 'next_');
    expect(await execute(OTTERS, FIRST)).toBe(2);
  });
});

describe("the framework's call", () => {
  test('gets an early result once', async () => {
    const { request, execute } = setUp();
    await request();
    expect([await execute(OTTERS, FIRST), await execute(OTTERS, FIRST)]).toEqual([1, 2]);
  });

  test.each([
    ['other arguments', [{ query: 'seals' }, FIRST]],
    ['another id', [OTTERS, { toolCallId: 'call_9' }]],
  ])('runs by itself, on its arguments alone, with %s', async (_, params) => {
    const { request, execute, search } = setUp();
    await request();
    expect(await execute(...params)).toBe(2);
    expect(search).toHaveBeenLastCalledWith(params[0]);
  });

  test("runs by itself with the id of another tool's call", async () => {
    const tools = { search: { execute: (_args) => 'Found' }, send: { execute: async (_args) => 'Sent' } };
    const fetch = async () =>
      new Response(framesOf('OpenAI Chat', { calls: [call('search')] }).join(''), SSE);
    const early = earlyStart(tools, { argumentsOnly: true, fetch });
    await (await early.fetch(NOWHERE)).text();
    expect(await early.tools.send.execute(OTTERS, FIRST)).toBe('Sent');
  });

  test('after a side effect does not get the result of its twin from before it', async () => {
    const { request, execute } = setUp();
    await request([call('search'), call('send'), call('search')]);
    expect([await execute(OTTERS, { toolCallId: 'call_2' }), await execute(OTTERS, FIRST)]).toEqual([2, 1]);
  });

  test('is the only one if it comes while a slow schema checks the early one', async () => {
    let pass;
    const inputSchema = schema.refine(() => new Promise((resolve) => (pass = resolve)));
    const { search, request, execute } = setUp(undefined, { inputSchema });
    await request();
    await execute(OTTERS, FIRST);
    pass(true);
    await tick();
    expect(search).toHaveBeenCalledOnce();
  });

  test('with no id is warned of, and no more calls start', async () => {
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const { search, request, execute } = setUp();
    await request();
    expect(await execute(OTTERS, {})).toBe(2);
    await request(undefined, 'next_');
    expect(search).toHaveBeenCalledTimes(2);
    expect(warn.mock.calls).toEqual([[expect.stringContaining("'search' was called without a toolCallId")]]);
  });

  test('is the only one without argumentsOnly, and has all its parameters', async () => {
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const { search, request, execute } = setUp(undefined, { argumentsOnly: undefined });
    await request();
    await execute(OTTERS, {});
    expect(search.mock.calls).toEqual([[OTTERS, {}]]);
  });
});

describe('replies that share an earlyStart', () => {
  test('each get their own early result, if their ids differ', async () => {
    const { request, execute } = setUp();
    await request();
    await request(undefined, 'next_');
    expect([await execute(OTTERS, { toolCallId: 'next_0' }), await execute(OTTERS, FIRST)]).toEqual([2, 1]);
  });

  test('get none for an id that both have', async () => {
    const { request, execute } = setUp();
    await request();
    await request();
    expect([await execute(OTTERS, FIRST), await execute(OTTERS, FIRST)]).toEqual([2, 3]);
  });

  test('start nothing under an id that the framework has used, since it may try that call again', async () => {
    const { search, request, execute } = setUp();
    await execute(OTTERS, FIRST);
    await request();
    expect(search).toHaveBeenCalledOnce();
  });

  test.each([
    ['is not streamed', () => Response.json({})],
    ['cannot be decoded', () => new Response('data: {"tool_calls"\n\ndata: more\n\n', SSE)],
  ])('get none once a reply that may have calls %s', async (_, make) => {
    const { early, request, execute } = setUp();
    await request();
    await (await early.fetch(NOWHERE, { ...offering('search'), response: make() })).text();
    await request(undefined, 'next_');
    expect(await execute(OTTERS, FIRST)).toBe(2);
  });

  test.each([
    ['an embedding', { body: '{"input":"search"}' }, 200],
    ['a refused request', offering('search'), 429],
  ])('are not disturbed by %s', async (_, init, status) => {
    const { early, request, execute } = setUp();
    await request();
    await early.fetch(NOWHERE, { ...init, response: Response.json({}, { status }) });
    expect(await execute(OTTERS, FIRST)).toBe(1);
  });

  test('remember a recurring id, and forget the oldest of 10,000 others', async () => {
    const { search, request, execute } = setUp();
    execute(OTTERS, { toolCallId: 'old_0' });
    for (let at = 0; at <= 10_000; at++) execute(OTTERS, at % 5000 ? { toolCallId: `id${at}` } : FIRST);
    for (const toolCallId of ['a', 'b']) execute(OTTERS, { toolCallId });
    search.mockClear();
    await request();
    expect(search).not.toHaveBeenCalled();
    await request(undefined, 'old_');
    expect(search).toHaveBeenCalledOnce();
  });
});

describe('a call after prose', () => {
  async function callsIn(body, size) {
    const execute = vi.fn((_args) => {});
    const pieces = body.match(new RegExp(`[^]{1,${size}}`, 'g')).map(bytesOf);
    const fetch = async () => new Response(ReadableStream.from(pieces));
    await (
      await earlyStart({ search: { inputSchema: schema, execute } }, { argumentsOnly: true, fetch }).fetch(
        NOWHERE,
      )
    ).text();
    return execute.mock.calls.map(([args]) => args);
  }

  test.each(WITH_IDS)('starts on %s, however long the lines and the pieces', async (wire) => {
    const { tokens, close } = WIRES[wire]({ calls: [call('search')] });
    for (const prose of ['Let me look.', 'Of "tool_calls" and "tool_use".', 'Long. '.repeat(2000)]) {
      const first = WIRES[wire]({ text: [prose, ' Now.', ''] });
      const body = first.open + first.tokens.slice(0, 2).join('') + tokens.join('') + close;
      // The Responses API numbers its events.
      const unnumbered = body.replace(/"sequence_number":\d+,/g, '');
      for (const size of [5, 1400, 100_000]) expect(await callsIn(unnumbered, size)).toEqual([OTTERS]);
    }
  });

  test('waits after a call to a custom tool of the Responses API', async () => {
    const item = { type: 'custom_tool_call', call_id: 'c', name: 'send', input: 'Hello' };
    const custom = `data: ${JSON.stringify({ type: 'response.output_item.done', output_index: 9, item })}\n\n`;
    expect(
      await callsIn(custom + framesOf('OpenAI Responses', { calls: [call('search')] }).join(''), 1400),
    ).toEqual([]);
  });
});

test('at most 64 calls of a reply start early', async () => {
  const { search, request } = setUp();
  await request(Array(70).fill(call('search')));
  expect(search).toHaveBeenCalledTimes(64);
});

test('it says once that none of its tools can start early', async () => {
  // A copy of its own, since an earlier test file may have had the warning.
  const copy = await import('../../src/adapters/early-start/early-start.ts?unwarned');
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const lookUp = { name: 'lookUp', invoke() {} };
  copy.earlyStart({ lookUp, search: { execute(_args) {} } }, { argumentsOnly: true });
  expect(warn).not.toHaveBeenCalled();
  expect([copy.earlyStart([lookUp]).tools, copy.earlyStart([lookUp]).tools]).toEqual([[lookUp], [lookUp]]);
  expect(warn.mock.calls).toEqual([[expect.stringContaining('none of these tools early: lookUp')]]);
});

test('the tools that were given are left as they were', () => {
  const tools = Object.freeze({
    search: Object.freeze({ inputSchema: schema, execute(_args) {} }),
    ask: { title: 'Ask' },
  });
  const early = earlyStart(tools, { argumentsOnly: true });
  expect(early.tools).toEqual({ ...tools, search: { inputSchema: schema, execute: expect.any(Function) } });
  expect(early.tools.search.execute).not.toBe(tools.search.execute);
});

test.each([
  [[undefined], 'a record or an array'],
  [[{ search() {} }], 'a record or an array'],
  [[{}, { fetch: 'yes' }], 'fetch must be a function'],
  [[{}, { signal: new AbortController() }], 'must be an AbortSignal'],
  [[{}, { argumentsOnly: 'yes' }], 'true or false'],
  [[{}, { context: {} }], 'context'],
  [[{}, { abortSignal: 1 }], 'abortSignal'],
])('earlyStart refuses %j', (params, message) => {
  expect(() => earlyStart(...params)).toThrow(message);
});
