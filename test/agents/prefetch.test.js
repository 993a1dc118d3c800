import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { defineTool } from 'stepstream';
import { createAgent, logRun, modelValidator } from 'stepstream/agents';
import { traceRun } from 'stepstream/otel';
import { chatHandler } from 'stepstream/server';
import { afterEach, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { call, finish } from '../support/calls.js';
import { pause, thinking, watched } from '../support/shop.js';
import { ofType } from '../support/steps.js';

afterEach(() => vi.useRealTimers());

const guess = (id, action = 'read') => ({ action, input: { id } });
const read = (id, index = 0) => call(index, 'read', `{ "id": "${id}" }`);
const write = call(0, 'write', '{"id":"a"}');
const never = () => new Promise(() => {});
const outcomesOf = ({ events }) => ofType(events, 'guessEnd').map(({ outcome }) => outcome);
const resultsOf = ({ events }) => ofType(events, 'toolResult').map(({ result }) => result);

/** An agent whose model gives `replies` and then answers. `read` tells how many writes came before it. */
function setUp({ replies = [read('a')], guesses = [guess('a')], tool, writer, ...options } = {}) {
  const ran = [];
  let writes = 0;
  const schema = z.object({ id: z.string() });
  const { execute = ({ id }) => `${id}${writes}`, ...settings } = tool ?? {};
  const noting = (args, toolCall) => execute(args, toolCall, ran.push({ ...args, signal: toolCall.signal }));
  const tools = [
    defineTool({ name: 'read', description: '', schema, sideEffects: false, execute: noting, ...settings }),
    defineTool({
      name: 'write',
      description: '',
      schema,
      sideEffects: true,
      execute: () => ++writes,
      ...writer,
    }),
  ];
  const script = [...replies];
  const model = thinking(() => script.shift() ?? 'Done');
  const agent = createAgent({ model, tools, prefetch: () => guesses, ...options });
  return { agent, ran, play: (given) => watched(agent.run('Go', given)) };
}

test('the model gets the result of the guess that it asks for, and hears of no other', async () => {
  const { play, ran } = setUp({ guesses: [guess('a'), guess('unasked')] });
  const end = await play();
  expect(ran.map(({ id }) => id)).toEqual(['a', 'unasked']);
  expect(ofType(end.events, 'toolStart')).toMatchObject([{ prefetched: true, leadMs: expect.any(Number) }]);
  expect([resultsOf(end), outcomesOf(end)]).toEqual([['a0'], ['used', 'unused']]);
  expect(end.state.prefetch).toEqual({ started: 2, used: 1 });
  expect(JSON.stringify([end.messages, end.state])).not.toContain('unasked');
});

test('a call joins a guess in flight, with its progress, and toModel gets the real id', async () => {
  async function* execute() {
    yield 'early';
    await pause(10);
    yield 'late';
    return 'found';
  }
  const { play, ran } = setUp({ tool: { execute, toModel: (result, { id }) => `${result} by ${id}` } });
  const { events, messages } = await play();
  expect(ran).toHaveLength(1);
  expect(ofType(events, 'toolProgress').map(({ data }) => data)).toEqual(['early', 'late']);
  expect(messages[1].content).toBe(`found by ${ofType(events, 'toolStart')[0].id}`);
});

test('only a guess that ended before the model asked says how long it ran', async () => {
  const startOf = async (tool) => ofType((await setUp({ tool }).play()).events, 'toolStart')[0];
  const ended = await startOf();
  expect(ended.ranMs).toBeLessThanOrEqual(ended.leadMs);
  expect(await startOf({ execute: () => pause(100) })).not.toHaveProperty('ranMs');
});

test('a guess is used once, and only by its own run', async () => {
  const tool = { execute: (_args, _call, count) => pause(10).then(() => count) };
  const { play } = setUp({ tool, replies: [[read('a'), read('a', 1)], 'Done', 'Done', read('a')] });
  const first = await play();
  expect(resultsOf(first)).toEqual([1, 2]);
  expect(ofType(first.events, 'toolStart').map(({ prefetched }) => prefetched)).toEqual([true, undefined]);
  await play();
  expect(resultsOf(await play())).toEqual([4]);
});

test.each([0, 10])('after a guess that fails in %i turns, the real call runs', async (turns) => {
  const execute = (_args, _call, count) =>
    count > 1 ? 'real' : pause(turns).then(() => Promise.reject(new Error('No')));
  const end = await setUp({ tool: { execute, retryDelay: 0 } }).play();
  expect([resultsOf(end), outcomesOf(end), end.state.errors]).toEqual([['real'], ['failed'], {}]);
});

test.each([
  ['has side effects', { tool: { sideEffects: true } }],
  ['is sensitive', { tool: { sensitive: true } }],
  ['may be sensitive', { tool: { sensitive: () => false } }],
  ['says so', { tool: { prefetch: false } }],
  ["is a client's", { tool: { runsOnClient: true } }],
  ['is an agent', { tool: { isAgent: true } }],
  ['does not exist', { guesses: [guess('a', 'missing')] }],
  ['refuses the input', { guesses: [guess({})] }],
  ['is not allowed', { guards: { allow: ['write'] } }],
  ['is filtered', { guards: { filter: () => false } }],
  ['is not validated', { guards: { validate: () => 'No' } }],
  ['is not offered', { beforeStep: () => ({ tools: ['write'] }) }],
  ['may not be chosen', { beforeStep: () => ({ toolChoice: 'none' }) }],
])('no guess runs if its tool %s', async (_name, options) => {
  const confirm = vi.fn(() => true);
  const { play, ran } = setUp({ replies: [], ...options });
  const { state } = await play({ confirm });
  expect([ran, confirm.mock.calls, state.errors, state.prefetch]).toEqual([
    [],
    [],
    {},
    { started: 0, used: 0 },
  ]);
});

test('the real call passes the guards itself', async () => {
  const end = await setUp({ guards: { validate: ({ id }) => id.startsWith('guess') } }).play();
  expect([resultsOf(end), outcomesOf(end), end.state.errors]).toEqual([[], ['unused'], { rejected: 1 }]);
});

test("a validator's tokens for a guess are counted, and spent once in a run", async () => {
  const validate = modelValidator(() => [
    'YES',
    finish('stop', { usage: { inputTokens: 7, outputTokens: 1 } }),
  ]);
  const { state } = await setUp({ guards: { validate }, guesses: [guess('b')] }).play();
  expect(state.usage.inputTokens).toBe(14);
});

test('a side effect drops the guesses before it begins', async () => {
  const end = await setUp({ replies: [[write, read('a', 1)]] }).play();
  expect([resultsOf(end), outcomesOf(end)]).toEqual([[1, 'a1'], ['unused']]);
});

test("a provider's own tool drops them too", async () => {
  const own = { type: 'providerCall', name: 'remote', input: '{}', result: 'ok' };
  expect(outcomesOf(await setUp({ replies: [[own, read('a')]] }).play())).toEqual(['unused']);
});

test('none starts beside a side effect, nor after one that may still be at work', async () => {
  const prefetch = () => pause(8).then(() => [guess('a')]);
  const slow = setUp({ replies: [write], prefetch, writer: { execute: () => pause(20) } });
  const lost = setUp({ replies: [write], writer: { execute: never, timeout: 1 } });
  await Promise.all([slow.play(), lost.play()]);
  expect([slow.ran.length, lost.ran.length]).toEqual([0, 1]);
});

test.each([
  ['answered', { replies: [] }],
  ['paused', { replies: [write], writer: { sensitive: true } }],
  ['deadline', { deadline: 20 }],
])('a guess is aborted when the run ends as %s', async (outcome, options) => {
  const { play, ran } = setUp({ tool: { execute: never }, ...options });
  const end = await play();
  expect([end.outcome, outcomesOf(end)]).toEqual([outcome, ['unused']]);
  expect(ran.map(({ signal }) => signal.aborted)).toEqual([true]);
});

test.each([
  [29_000, 'used'],
  [30_000, 'unused'],
])('after %i ms a guess is %s, and no timer is left', async (ms, outcome) => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const ended = setUp().play();
  await pause(1);
  vi.advanceTimersByTime(ms);
  expect([outcomesOf(await ended), vi.getTimerCount()]).toEqual([[outcome], 0]);
});

test('eight run at once, and a real call does not wait for them', async () => {
  const guesses = Array.from({ length: 20 }, (_, i) => guess(`g${i}`));
  const execute = ({ id }) => (id === 'a' ? 'real' : never());
  const prefetch = () => guesses.splice(0);
  const end = await setUp({ prefetch, tool: { execute }, concurrency: 1 }).play();
  expect([resultsOf(end), end.state.prefetch]).toEqual([['real'], { started: 8, used: 0 }]);
});

test.each([
  ['before a result that the model has seen', [guess('status')], ['finished', 'finished'], 0],
  ['before a guess whose result it has seen', [guess('wait'), guess('status')], ['finished', 'finished'], 1],
])('a guess that began %s serves no later call', async (_name, guesses, results, used) => {
  let job = 'running';
  const execute = ({ id }) => (id === 'status' ? job : pause(2).then(() => (job = 'finished')));
  const end = await setUp({ guesses, tool: { execute }, replies: [read('wait'), read('status')] }).play();
  expect([resultsOf(end), end.state.prefetch.used]).toEqual([results, used]);
});

test('a guess that began after the only result so far serves the next reply', async () => {
  const forecasts = [{ atStart: () => [guess('a')], afterResult: () => [guess('b')] }];
  const prefetch = { forecaster: () => ({ forecast: () => forecasts.pop() }) };
  const end = await setUp({ prefetch, replies: [read('a'), read('b')] }).play();
  expect(end.state.prefetch).toEqual({ started: 2, used: 2 });
});

test('a plain function gets only a guess with the very same text', async () => {
  const echo = Object.assign((input) => input, { sideEffects: false });
  const guesses = [{ action: 'echo', input: '{"a":1}' }];
  const end = await setUp({ tools: { echo }, guesses, replies: [call(0, 'echo', '{"a": 1.0}')] }).play();
  expect(resultsOf(end)).toEqual(['{"a": 1.0}']);
});

test('a guess is not given to another tool of the same name', async () => {
  const beforeStep = ({ iteration, tools: [tool] }) => ({ tools: [{ ...tool, execute: () => iteration }] });
  expect(resultsOf(await setUp({ beforeStep, replies: [read('b'), read('a')] }).play())).toEqual([1, 2]);
});

test("a guess is prepared, and the real call's preparation is thrown away", async () => {
  const signals = [];
  const tool = { prepare: ({ signal }) => signals.push(signal), execute: (_args, { prepared }) => prepared };
  expect(resultsOf(await setUp({ tool }).play())).toEqual([1]);
  expect(signals.map(({ aborted }) => aborted)).toEqual([false, true]);
});

test.each([
  ['throws', () => JSON.parse('{')],
  ['rejects', () => Promise.reject(new Error('No'))],
  ['gives no list', () => guess('a')],
  ['gives no guesses', () => ['read']],
])('a function that %s costs one warning', async (_name, prefetch) => {
  const end = await setUp({ prefetch }).play();
  expect([resultsOf(end), ofType(end.events, 'warning').length]).toEqual([['a0'], 1]);
});

test('a function gets the context, and a copy of the messages', async () => {
  const prefetch = ({ messages, context }) => [
    guess(messages[0].content + context.id),
    guess((messages[0].content = 'x')),
  ];
  const { play, ran } = setUp({ prefetch });
  await play({ context: { id: '!' } });
  expect(ran.map(({ id }) => id)).toEqual(['Go!', 'x', 'a']);
});

test.each([true, {}, 'habits'])('prefetch: %j is refused', (prefetch) => {
  expect(() => setUp({ prefetch })).toThrow('prefetch must be habits()');
});

test.each(['stepstream', 'ai-sdk', 'ag-ui'])('a browser on %s hears of no guess', async (protocol) => {
  const { agent, ran } = setUp({ guesses: [guess('unasked')] });
  const message = { id: 'm', role: 'user', content: 'Go', parts: [{ type: 'text', text: 'Go' }] };
  const messages = [protocol === 'stepstream' ? { role: 'user', content: 'Go' } : message];
  const body = JSON.stringify({ id: 'c', chatId: 'c', threadId: 'c', runId: 'r', messages });
  const handle = chatHandler({ agent, protocol, owner: () => 'owner' });
  const headers = { 'content-type': 'application/json' };
  const frames = await (
    await handle(new Request('http://127.0.0.1/', { method: 'POST', headers, body }))
  ).text();
  expect([ran.length, frames.includes('Done'), /unasked|guess|prefetch/.test(frames)]).toEqual([
    2,
    true,
    false,
  ]);
});

test('guesses show in logs, spans and metrics', async () => {
  const records = [];
  const exporter = new InMemorySpanExporter();
  const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer(
    'test',
  );
  const reader = Object.assign(new MetricReader(), { onShutdown() {}, onForceFlush() {} });
  const meter = new MeterProvider({ readers: [reader] }).getMeter('test');
  const observers = [logRun((record) => records.push(record)), traceRun({ tracer, meter })];
  await setUp({ observers, guesses: [guess('a'), guess('b')] }).play();

  expect(records.filter(({ phase }) => phase === 'guess')).toMatchObject([
    { tool: 'read', raw: '{"id":"a"}', parsed: { outcome: 'used' } },
    { tool: 'read', raw: '{"id":"b"}', parsed: { outcome: 'unused' } },
  ]);
  expect(exporter.getFinishedSpans().filter(({ name }) => name.endsWith('read'))).toMatchObject([
    { name: 'prefetch read', attributes: { 'stepstream.outcome': 'used' } },
    { name: 'execute_tool read', attributes: { 'stepstream.prefetched': true } },
    { name: 'prefetch read', attributes: { 'stepstream.outcome': 'unused' } },
  ]);
  const { metrics } = (await reader.collect()).resourceMetrics.scopeMetrics[0];
  expect(
    metrics.find(({ descriptor }) => descriptor.name === 'stepstream.guess.duration').dataPoints,
  ).toMatchObject([
    { attributes: { tool: 'read', outcome: 'used' }, value: { count: 1 } },
    { attributes: { tool: 'read', outcome: 'unused' }, value: { count: 1 } },
  ]);
});
