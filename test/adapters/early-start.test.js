import { getEventListeners } from 'node:events';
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
const never = () => new Promise(() => {});

/** `search` behind `earlyStart`, with replies that a test writes by hand. `signals` has one for each run of the tool. */
function setUp(execute = async () => 'Found', { inputSchema = schema, ...options } = {}) {
  const [signals, sources] = [[], []];
  const search = {
    inputSchema,
    execute: (...params) => (signals.push(params[1]?.abortSignal), execute(...params)),
  };
  const fetch = async () =>
    new Response(new ReadableStream({ start: (source) => sources.push(source) }), SSE);
  const early = earlyStart({ search }, { fetch, ...options });

  /** Makes a request, and reads its reply up to the last closing brace. */
  async function request(calls = [call('search')], init = offering('search', 'send')) {
    const reader = (await early.fetch(NOWHERE, init)).body.getReader();
    const source = sources.at(-1);
    const write = async (text) => {
      source.enqueue(bytesOf(text));
      await reader.read();
      await tick();
    };
    const { open, tokens, close } = WIRES['OpenAI Chat']({ calls });
    await write(open + tokens.join(''));
    return {
      reader,
      source,
      write,
      end: (reason = 'tool_calls') => write(close.replace('tool_calls', reason)),
    };
  }
  return { early, signals, request, execute: early.tools.search.execute };
}

describe('the response', () => {
  const through = (response) => earlyStart({}, { fetch: async () => response }).fetch(NOWHERE);

  test.each(Object.keys(WIRES))('%s, a byte at a time, passes as it is and starts the call', async (wire) => {
    const bytes = bytesOf(framesOf(wire, { calls: [call('search', '獭 "}')] }).join(''));
    const execute = vi.fn();
    const fetch = async () =>
      new Response(ReadableStream.from([...bytes].map((byte) => Uint8Array.of(byte))));
    const response = await earlyStart({ search: { inputSchema: schema, execute } }, { fetch }).fetch(NOWHERE);
    expect(new Uint8Array(await response.arrayBuffer())).toEqual(bytes);
    expect(execute.mock.calls.map(([args]) => args)).toEqual([{ query: '獭 "}' }]);
  });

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

describe('a call that the framework never makes', () => {
  test.each([
    ['the reply breaks', ({ source }) => source.error(new Error('Reset'))],
    ['the reply has an error', ({ write }) => write('data: {"error":"Down"}\n\n')],
    ['the reply is cancelled', ({ reader }) => reader.cancel()],
    ['the reply is cut', ({ end }) => end('length')],
    ['the request is made again', ({ early }) => early.fetch(NOWHERE, offering('search'))],
    ['the next request has no tools', ({ early, end }) => end().then(() => early.fetch(NOWHERE, offering()))],
    ['the signal is aborted', ({ stop }) => stop.abort()],
    ['the framework stays away', ({ end }) => end().then(() => vi.advanceTimersByTime(1000))],
  ])('is aborted and forgotten when %s', async (_, happen) => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const stop = new AbortController();
    const search = vi.fn(() => 'Fresh').mockImplementationOnce(never);
    const { early, signals, request, execute } = setUp(search, { signal: stop.signal });
    const reply = await request();
    expect(signals[0].aborted).toBe(false);
    await happen({ ...reply, early, stop });
    await tick();
    expect(signals[0].aborted).toBe(true);
    expect([vi.getTimerCount(), getEventListeners(stop.signal, 'abort')]).toEqual([0, []]);
    expect(execute(OTTERS)).toBe('Fresh');
  });

  test('is kept for as long as the framework is busy with an earlier one', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const { signals, request, execute } = setUp(never);
    await (await request([call('search'), call('search', 'seals')])).end();
    void execute(OTTERS);
    vi.advanceTimersByTime(60_000);
    expect(signals.map(({ aborted }) => aborted)).toEqual([false, false]);
  });

  test('is closed, if it is a generator', async () => {
    const closed = vi.fn();
    const { request } = setUp(async function* () {
      try {
        for (;;) yield 'Looking';
      } finally {
        closed();
      }
    });
    await (await request()).reader.cancel();
    await tick();
    expect(closed).toHaveBeenCalledOnce();
  });
});

describe("the framework's call", () => {
  const counting =
    (count = 0) =>
    () =>
      ++count;

  test('gets an early result once', async () => {
    const { request, execute } = setUp(counting());
    await request();
    expect([execute(OTTERS), execute(OTTERS)]).toEqual([1, 2]);
  });

  test('runs by itself with other arguments, or before any request', async () => {
    const { request, execute } = setUp(({ query }) => query);
    expect(execute({ query: 'eels' })).toBe('eels');
    await request();
    expect(execute({ query: 'seals' }, { toolCallId: 'call_0' })).toBe('seals');
  });

  test('after a side effect does not get the result of its twin from before it', async () => {
    const { request, execute } = setUp(counting());
    await request([call('search'), call('send'), call('search')]);
    expect(['call_2', 'call_0'].map((toolCallId) => execute(OTTERS, { toolCallId }))).toEqual([2, 1]);
  });

  test.each([
    ['a second', (_args, user) => user === 'Ann', ['Ann']],
    ['a third', (_args, _options, user) => user === 'Ann', [{}, 'Ann']],
  ])("runs by itself with %s parameter of a loop's own", async (_, search, rest) => {
    const { request, execute } = setUp(search);
    await request();
    expect(execute(OTTERS, ...rest)).toBe(true);
  });

  test('is the only one if it comes while a slow schema checks the early one', async () => {
    let pass;
    const inputSchema = schema.refine(() => new Promise((resolve) => (pass = resolve)));
    const { signals, request, execute } = setUp(undefined, { inputSchema });
    await request();
    await execute(OTTERS);
    pass(true);
    await tick();
    expect(signals).toHaveLength(1);
  });

  test("gets the tool's own answer to an abort", async () => {
    const search = (_args, { abortSignal }) =>
      new Promise((resolve) => abortSignal.addEventListener('abort', () => resolve(abortSignal.reason)));
    const { request, execute } = setUp(search);
    await request();
    const stop = new AbortController();
    const result = execute(OTTERS, { abortSignal: stop.signal });
    stop.abort('Stopped');
    expect(await result).toBe('Stopped');
  });

  test('gets the result of a tool that made a request through the same fetch', async () => {
    const embed = async () => (await early.fetch(NOWHERE, { body: '{"input":"otters"}' })).status;
    const { early, signals, request, execute } = setUp(embed);
    await (await request([call('search'), call('search')])).end();
    expect(signals).toHaveLength(2);
    expect(await Promise.all([execute(OTTERS), execute(OTTERS)])).toEqual([200, 200]);
    expect(signals).toHaveLength(2);
  });
});

describe('a call after prose', () => {
  async function callsIn(body, size) {
    const execute = vi.fn();
    const pieces = body.match(new RegExp(`[^]{1,${size}}`, 'g')).map(bytesOf);
    const fetch = async () => new Response(ReadableStream.from(pieces));
    await (await earlyStart({ search: { inputSchema: schema, execute } }, { fetch }).fetch(NOWHERE)).text();
    return execute.mock.calls.map(([args]) => args);
  }

  test.each(Object.keys(WIRES))('starts on %s, however long the lines and the pieces', async (wire) => {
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
  const { signals, request } = setUp();
  await request(Array(70).fill(call('search')));
  expect(signals).toHaveLength(64);
});

test('the tools that were given are left as they were', () => {
  const tools = Object.freeze({
    search: Object.freeze({ inputSchema: schema, execute() {} }),
    ask: { title: 'Ask' },
  });
  const early = earlyStart(tools);
  expect(early.tools).toEqual({ ...tools, search: { inputSchema: schema, execute: expect.any(Function) } });
  expect(early.tools.search.execute).not.toBe(tools.search.execute);
});

test.each([
  [[undefined], 'a record or an array'],
  [[{ search() {} }], 'a record or an array'],
  [[{}, { fetch: 'yes' }], 'fetch must be a function'],
  [[{}, { signal: new AbortController() }], 'must be an AbortSignal'],
  [[{}, { abortSignal: 1 }], 'abortSignal'],
])('earlyStart refuses %j', (params, message) => {
  expect(() => earlyStart(...params)).toThrow(message);
});
