import { concat, EMPTY, from, map, NEVER, of, Subject, tap, throwError } from 'rxjs';
import { readSSE, reduceConversation, toSSEResponse } from 'stepstream';
import { createAgent, createReActAgent } from 'stepstream/agents';
import { writeSSE } from 'stepstream/node';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test, vi } from 'vitest';
import { call } from '../../support/calls.js';
import { joinDeltas, randomPieces, textOf } from '../../support/events.js';
import { typesOf } from '../../support/events.js';
import { collect, responseOf } from '../../support/replies.js';
import { failedRun, RUNS } from '../../support/runs.js';
import { serve } from '../../support/server.js';
import { act, endlessTool, ofType } from '../../support/steps.js';

const PROTOCOLS = ['stepstream', 'ai-sdk', 'ag-ui'];

describe.each(Object.entries(RUNS))('%s', (_name, run) => {
  test('readSSE gives the same events back, however the bytes are cut', async () => {
    const sent = [];
    const bytes = new Uint8Array(
      await toSSEResponse(run().pipe(tap((event) => sent.push(event)))).arrayBuffer(),
    );
    const { events, error } = await collect(readSSE(responseOf(randomPieces(bytes, 1))));
    const redacted = { error: new Error('The tool failed') };
    const expected = sent
      .filter(({ type }) => !type.startsWith('model'))
      .map((event) => (event.error ? { ...event, ...redacted } : event));
    expect(error).toBeUndefined();
    expect(typesOf(events)).toEqual(typesOf(expected));
    const isPassedOn = ({ type }) => type !== 'runEnd' && type !== 'recovery';
    expect(joinDeltas(expected).filter(isPassedOn)).toMatchObject(joinDeltas(events).filter(isPassedOn));
  });

  test.each(PROTOCOLS)('%s withholds what it is told to', async (protocol) => {
    const body = (...withhold) => toSSEResponse(run(), { protocol, withhold }).text();
    expect(await body()).toContain('PONDER');
    expect(await body()).not.toContain('sk-abc');
    expect(await body('thoughts')).not.toContain('PONDER');
    expect(await body('tools')).not.toContain('GADGET');
    expect(await body('thoughts', 'tools')).toContain('swim');
  });

  test.each(PROTOCOLS)(
    '%s sends no field that it does not know once anything is withheld',
    async (protocol) => {
      const mark = (value) => value && { ...value, novel: 'NOVEL' };
      const marked = map((event) => ({
        ...mark(event),
        step: mark(event.step),
        problems: event.problems?.map(mark),
        state: event.state && { ...mark(event.state), step: mark(event.state.step) },
      }));
      for (const withhold of [['thoughts'], ['tools'], ['thoughts', 'tools']]) {
        const body = await toSSEResponse(run().pipe(marked), { protocol, withhold }).text();
        expect(body).toContain('swim');
        expect(body).not.toContain('NOVEL');
      }
    },
  );
});

test('the headers keep proxies from buffering', () => {
  expect(Object.fromEntries(toSSEResponse(EMPTY, { headers: { 'x-mine': '1' } }).headers)).toEqual({
    'content-type': 'text/event-stream; charset=utf-8',
    'cache-control': 'no-cache, no-transform',
    'x-accel-buffering': 'no',
    'x-mine': '1',
  });
});

test('model text cannot forge a frame', async () => {
  const event = { type: 'answerDelta', text: 'a\n\ndata: {"type":"done"}\r\rdata: x\u2028\ud83e' };
  expect((await collect(readSSE(toSSEResponse(of(event))))).events).toEqual([event]);
});

test("the library's error reaches the client with its code", async () => {
  expect((await collect(readSSE(toSSEResponse(failedRun())))).error).toMatchObject({
    code: 'timeout',
    message: 'Too slow',
  });
});

test.each(PROTOCOLS)('any other error stays on the server: %s', async (protocol) => {
  const onError = vi.fn();
  const error = new Error('password hunter2');
  const body = await toSSEResponse(failedRun(error), { protocol, onError }).text();
  expect(body).toContain('could not finish');
  expect(body).not.toMatch(/hunter2|\.js:/);
  expect(onError).toHaveBeenCalledWith(error);
});

test.each([
  ['a cut stream', new Response('data: {"type":"answerDelta","text":"a"}\n\n'), 'incomplete_stream'],
  ['a refused request', new Response('Too large', { status: 413 }), 'http_error'],
  ['a page', new Response('<html>\n'), 'not_a_stream'],
])('readSSE reports %s', async (_name, response, code) => {
  expect((await collect(readSSE(response))).error.code).toBe(code);
});

test('silence is filled with heartbeats, which end with the stream', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const reader = toSSEResponse(NEVER).body.getReader();
  await reader.read();
  const beat = reader.read();
  await vi.advanceTimersByTimeAsync(15_000);
  expect(new TextDecoder().decode((await beat).value)).toBe(': heartbeat\n\n');
  await reader.cancel();
  await vi.advanceTimersByTimeAsync(0);
  expect(vi.getTimerCount()).toBe(0);
  vi.useRealTimers();
});

test('a client that is behind gets joined deltas and loses nothing', async () => {
  const deltas = Array.from({ length: 50_000 }, (_, index) => ({ type: 'answerDelta', text: `${index} ` }));
  const { events } = await collect(readSSE(toSSEResponse(from(deltas))));
  expect(textOf(events, 'answerDelta')).toBe(textOf(deltas, 'answerDelta'));
  expect(events.length).toBeLessThan(2000);
});

test('a client that reads nothing stops the source at the limit, and is told', async () => {
  const source = new Subject();
  const response = toSSEResponse(source, { maxBuffered: 10_000 });
  let sent = 0;
  for (; source.observed && sent < 1000; sent++) source.next({ type: 'answerDelta', text: 'x'.repeat(1000) });
  expect(sent).toBe(11);
  expect((await collect(readSSE(response))).error.code).toBe('slow_consumer');
});

test("the request's signal unsubscribes", () => {
  const source = new Subject();
  const controller = new AbortController();
  toSSEResponse(source, { signal: controller.signal });
  expect(source.observed).toBe(true);
  controller.abort();
  expect(source.observed).toBe(false);
});

describe('writeSSE', () => {
  test('streams a run', async () => {
    const { url } = await serve((response) => writeSSE(RUNS.react(), response));
    const response = await fetch(url);
    expect(response.headers.get('content-type')).toContain('text/event-stream');
    expect(ofType((await collect(readSSE(response))).events, 'runEnd')).toMatchObject([
      { answer: 'Otters swim' },
    ]);
  });

  test('streams after the headers were flushed', async () => {
    const { url } = await serve((response) => (response.flushHeaders(), writeSSE(RUNS.react(), response)));
    expect((await collect(readSSE(fetch(url)))).events.at(-1).answer).toBe('Otters swim');
  });

  test('stops the run if it cannot write', async () => {
    const source = new Subject();
    await expect(writeSSE(source, {})).rejects.toThrow('setHeaders');
    await expect.poll(() => source.observed).toBe(false);
  });

  test('a client that leaves aborts the model and the tool', async () => {
    const go = endlessTool();
    const model = scriptedModel([act('go', `{} ${'and on '.repeat(5000)}`)], { tokensPerSecond: 1000 });
    const { url } = await serve((response) =>
      writeSSE(createReActAgent({ model, tools: { go } }).run('A task'), response),
    );
    const subscription = readSSE(fetch(url)).subscribe();
    await expect.poll(() => go.signals).toHaveLength(1);
    subscription.unsubscribe();
    await expect.poll(() => [go.signals[0].aborted, model.requests[0].state]).toEqual([true, 'aborted']);
  });

  test('a socket that is not read stops the source', async () => {
    const source = new Subject();
    const { url } = await serve((response) => writeSSE(source, response, { maxBuffered: 100_000 }));
    const response = await fetch(url);
    for (let sent = 0; source.observed && sent < 2000; sent++) {
      source.next({ type: 'answerDelta', text: 'x'.repeat(50_000) });
      await new Promise(setImmediate);
    }
    expect(source.observed).toBe(false);
    expect((await collect(readSSE(response))).error.code).toBe('slow_consumer');
  });
});

test('a backlog joins no deltas of different types or calls', async () => {
  const kinds = [
    { type: 'thoughtDelta' },
    { type: 'answerDelta' },
    { type: 'actionInputDelta', id: 'a' },
    { type: 'actionInputDelta', id: 'b' },
  ];
  const sent = Array.from({ length: 4000 }, (_, index) => ({
    ...kinds[(index >> 1) % 4],
    text: `${index},`,
  }));
  const { events } = await collect(readSSE(toSSEResponse(from(sent))));
  expect(events.length).toBeLessThan(sent.length);
  expect(joinDeltas(events)).toEqual(joinDeltas(sent));
});

test.each([[['tool']], ['tools']])('withhold: %j is refused, and not taken for nothing', (withhold) => {
  expect(() => toSSEResponse(EMPTY, { withhold })).toThrow('withhold must list');
});

test('an unknown option is refused', () => {
  expect(() => toSSEResponse(EMPTY, { withold: ['tools'] })).toThrow("no option 'withold'");
  expect(() => readSSE(new Response(), { reconect() {} })).toThrow("no option 'reconect'");
});

test('with nothing withheld, an unknown event or field still stays behind, at any depth', async () => {
  const novel = [{ type: 'novel' }, { type: 'answerDelta', text: 'a', novel: 1 }];
  const events = [...novel, ...novel.map((event) => ({ type: 'childEvent', id: 'c', event }))];
  const sent = { type: 'answerDelta', text: 'a' };
  expect((await collect(readSSE(toSSEResponse(from(events))))).events).toEqual([
    sent,
    { type: 'childEvent', id: 'c', event: sent },
  ]);
});

test('a result that JSON cannot hold as it is does not end the stream', async () => {
  const result = { count: 2n, tags: new Set(['a']) };
  result.self = result;
  const { events } = await collect(readSSE(toSSEResponse(of({ type: 'toolResult', result }))));
  expect(events[0].result).toEqual({ count: '2', tags: ['a'], self: '[circular]' });
});

test('a reply that fails cancels the side effect that it never started', async () => {
  const model = () =>
    concat(
      of(call(0, 'pay')),
      throwError(() => new Error('Down')),
    );
  const { events } = await collect(
    readSSE(toSSEResponse(createAgent({ model, tools: { pay() {} } }).run('Pay'))),
  );
  const [turn] = [...events, { type: 'error', message: 'Down' }].reduce(reduceConversation, []);
  expect(turn.parts).toMatchObject([{ status: 'cancelled' }]);
});

test('a prefetched call says so, with its lead', async () => {
  const start = {
    type: 'toolStart',
    id: 'a',
    action: 'look',
    input: '{}',
    prefetched: true,
    leadMs: 40,
    ranMs: 9,
  };
  expect((await collect(readSSE(toSSEResponse(of(start))))).events).toEqual([start]);
});
