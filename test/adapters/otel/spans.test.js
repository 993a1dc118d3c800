import { context, SpanKind, SpanStatusCode } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { NEVER, takeWhile } from 'rxjs';
import { defineTool, openaiChat } from 'stepstream';
import { agentTool, createAgent, createPlanExecuteAgent, fallbackModel } from 'stepstream/agents';
import { traceRun } from 'stepstream/otel';
import { scriptedModel, scriptedServer } from 'stepstream/testing';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { calling, finish, settleDown } from '../../support/calls.js';
import { backend, framesOf } from '../../support/chats.js';
import { collect } from '../../support/replies.js';
import { standIn } from '../../support/stand-in.js';
import { ofType, ran } from '../../support/steps.js';

context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
const exporter = new InMemorySpanExporter();
const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
const tracer = provider.getTracer('test');
const observers = [traceRun({ tracer })];
beforeEach(() => exporter.reset());

const spans = () => exporter.getFinishedSpans();
const named = (name) => spans().filter((span) => span.name === name);
function pathOf(span) {
  const parent = spans().find((each) => each.spanContext().spanId === span.parentSpanContext?.spanId);
  return parent ? `${pathOf(parent)} > ${span.name}` : span.name;
}
const paths = () =>
  spans()
    .map(pathOf)
    .toSorted((a, b) => (a < b ? -1 : 1));
const called = (model, run) => Object.assign(run, { about: { provider: 'acme', model } });
const tool = (name, execute, rest) => defineTool({ name, description: name, execute, ...rest });
const asking = (name) => calling([name, '{"input":"A secret task"}']);
async function ownSpan(name) {
  await settleDown();
  tracer.startSpan(name).end();
}

test("a real client's requests are client spans, beside the tools' and under the run's", async () => {
  const server = await scriptedServer([asking('look'), 'A secret answer']);
  onTestFinished(() => server.close());
  const model = openaiChat({ model: 'small', apiKey: 'key', baseUrl: new URL(server.url).href });
  const tools = [tool('look', () => ownSpan('query'))];
  const { end, events } = await ran(createAgent({ name: 'support', model, tools, observers }));

  expect(spans().map(pathOf)).toEqual([
    'invoke_agent support > chat small',
    'invoke_agent support > execute_tool look > query',
    'invoke_agent support > execute_tool look',
    'invoke_agent support > chat small',
    'invoke_agent support',
  ]);
  const [{ usage }] = ofType(events, 'modelEnd');
  expect(named('chat small')[0].kind).toBe(SpanKind.CLIENT);
  expect(named('chat small')[0].attributes).toEqual({
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': 'openai',
    'server.address': '127.0.0.1',
    'server.port': Number(new URL(server.url).port),
    'gen_ai.request.model': 'small',
    'gen_ai.request.stream': true,
    'gen_ai.response.model': 'scripted',
    'gen_ai.response.finish_reasons': ['tool_call'],
    'gen_ai.usage.input_tokens': usage.inputTokens,
    'gen_ai.usage.output_tokens': usage.outputTokens,
  });
  expect(named('execute_tool look')[0].attributes).toEqual({
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': 'look',
    'gen_ai.tool.type': 'function',
    'gen_ai.tool.call.id': end.state.toolHistory[0].id,
  });
  expect(spans().at(-1).attributes).toEqual({
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.agent.name': 'support',
    'gen_ai.usage.input_tokens': end.state.usage.inputTokens,
    'gen_ai.usage.output_tokens': end.state.usage.outputTokens,
    'stepstream.trace_id': events[0].traceId,
    'stepstream.outcome': 'answered',
  });
});

test.each([
  ['generativelanguage.googleapis.com', '', 'gcp.gemini'],
  ['us-east5-aiplatform.googleapis.com', '/v1/projects/p/locations/us-east5', 'gcp.vertex_ai'],
])('Gemini at %s is named by its platform', async (host, path, name) => {
  const { model } = await standIn('gemini', () => {}, { baseUrl: `https://${host}${path}` });
  await createAgent({ model, observers }).ask('Hi');
  expect(named('chat m')[0].attributes).toMatchObject({
    'gen_ai.provider.name': name,
    'server.address': host,
    'server.port': 443,
  });
});

test.each([[[]], [observers]])("every span of a chat has its id, a sub-agent's too (%#)", async (own) => {
  const helper = createAgent({ name: 'helper', model: scriptedModel(['Found']), observers: own });
  const tools = [agentTool(helper, { name: 'help', description: 'Helps' })];
  const agent = createAgent({ model: scriptedModel([asking('help'), 'Done']), tools, observers });
  await framesOf(backend({ agent }).ask('chat-7'));
  expect(spans().map(({ attributes }) => attributes['gen_ai.conversation.id'])).toEqual(
    Array(6).fill('chat-7'),
  );
});

test("the model's own spans nest in its request's, and the run's in the caller's", async () => {
  const usage = { inputTokens: 9, outputTokens: 5, cachedTokens: 4, cacheWriteTokens: 3, reasoningTokens: 2 };
  const model = called('big', async function* () {
    await ownSpan('POST');
    yield* ['Hello', finish('stop', { usage })];
  });
  await tracer.startActiveSpan('request', async (span) => {
    await createAgent({ model, observers }).ask('Hi');
    span.end();
  });
  expect(paths().at(-1)).toBe('request > invoke_agent agent > chat big > POST');
  expect(named('chat big')[0].attributes).toMatchObject({
    'gen_ai.provider.name': 'acme',
    'gen_ai.usage.cache_read.input_tokens': 4,
    'gen_ai.usage.cache_write.input_tokens': 3,
    'gen_ai.usage.reasoning.output_tokens': 2,
  });
});

test("a tool that starts early is no part of the request's span, and each runs inside its own", async () => {
  const tools = ['one', 'two'].map((name) => tool(name, () => ownSpan(`in ${name}`), { sideEffects: false }));
  await ran(createAgent({ model: scriptedModel([calling('one', 'two'), 'Done']), tools, observers }));
  expect(paths().filter((path) => path.includes('> in '))).toEqual([
    'invoke_agent agent > execute_tool one > in one',
    'invoke_agent agent > execute_tool two > in two',
  ]);
  expect(spans()[0].name).toBe('chat');
});

test("a request's span ends before a side effect that blocks has done so", async () => {
  const block = () => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    tracer.startSpan('blocked').end();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  };
  const model = scriptedModel([calling('block'), 'Done'], { tokensPerSecond: 1000 });
  await ran(createAgent({ model, tools: { block }, observers }));
  const endOf = (name) =>
    named(name)[0].endTime.reduce((seconds, nanoseconds) => seconds + nanoseconds / 1e9);
  expect(endOf('chat')).toBeLessThan(endOf('blocked'));
});

test("a planner's request has a span too", async () => {
  const model = scriptedModel((_request, index) => (index ? 'Final Answer: ok' : '1. Think'));
  await ran(createPlanExecuteAgent({ model, tools: {}, observers }));
  expect(model.requests.length).toBeGreaterThan(1);
  expect(named('chat')).toHaveLength(model.requests.length);
});

test('a fallback names the model that was asked and the one that replied', async () => {
  const model = fallbackModel([called('first', scriptedModel([])), called('second', scriptedModel(['Hi']))]);
  await ran(createAgent({ model, observers }));
  expect(named('chat first')[0].attributes['gen_ai.response.model']).toBe('second');
});

test("a failure marks its span with the error's kind, and never its words", async () => {
  const tools = [tool('look', () => Promise.reject(new RangeError('A secret')))];
  await collect(createAgent({ model: scriptedModel([asking('look')]), tools, observers }).run('A secret'));
  const failed = spans().filter(({ status }) => status.code === SpanStatusCode.ERROR);
  expect(failed.map(({ name, attributes }) => [name, attributes['error.type']])).toEqual([
    ['execute_tool look', 'RangeError'],
    ['chat', 'invalid_argument'],
    ['invoke_agent agent', 'invalid_argument'],
  ]);
  expect(JSON.stringify(spans().map((span) => [span.attributes, span.status, span.events]))).not.toMatch(
    /secret/,
  );
});

test("a provider's own call is part of its request", async () => {
  const search = { type: 'providerCall', id: 's', name: 'search', input: '{}', result: [] };
  await ran(createAgent({ model: () => [search, 'Hi'], observers }));
  expect(paths()).toEqual(['invoke_agent agent', 'invoke_agent agent > chat']);
});

test('a resumed run counts only its own tokens', async () => {
  const tools = [tool('pay', () => 'ok', { sensitive: true })];
  const agent = createAgent({ model: scriptedModel([asking('pay'), 'Paid']), tools, observers });
  const { end: pause } = await ran(agent);
  const { events } = await collect(agent.resume(pause.snapshot, { [pause.pending[0].id]: true }));
  const [first, second] = named('invoke_agent agent').map(({ attributes }) => attributes);
  expect(first['stepstream.outcome']).toBe('paused');
  expect(first['gen_ai.usage.output_tokens'] + second['gen_ai.usage.output_tokens']).toBe(
    events.at(-1).state.usage.outputTokens,
  );
  expect(named('execute_tool pay')).toHaveLength(1);
});

function delegating(name, child, own, settings) {
  const tools = [agentTool(child, { name: 'ask', description: 'Asks', ...settings })];
  return createAgent({ name, model: scriptedModel([asking('ask'), 'Done']), tools, observers: own });
}

test.each([
  ['neither', [], []],
  ['the child', observers, []],
  ['the grandchild', [], observers],
  ['both', observers, observers],
])("sub-agents nest under their tools' spans, once, with a traceRun on %s", async (_name, middle, lowest) => {
  const model = called('tiny', async function* () {
    await ownSpan('POST');
    yield* ['Found', finish('stop', { usage: { inputTokens: 100, outputTokens: 100 } })];
  });
  const grandchild = createAgent({ name: 'c', model, observers: lowest });
  const { end } = await ran(delegating('a', delegating('b', grandchild, middle), observers));
  const b = 'invoke_agent a > execute_tool ask > invoke_agent b';
  const c = `${b} > execute_tool ask > invoke_agent c`;
  expect(paths()).toEqual([
    'invoke_agent a',
    'invoke_agent a > chat',
    'invoke_agent a > chat',
    'invoke_agent a > execute_tool ask',
    b,
    `${b} > chat`,
    `${b} > chat`,
    `${b} > execute_tool ask`,
    c,
    `${c} > chat tiny`,
    `${c} > chat tiny > POST`,
  ]);
  expect(spans().at(-1).attributes['gen_ai.usage.input_tokens']).toBe(end.state.usage.inputTokens);
});

test('each attempt of a sub-agent that fails has a failed span', async () => {
  const child = createAgent({ name: 'b', model: scriptedModel([]) });
  await ran(delegating('a', child, observers, { retries: 1, retryDelay: 0 }));
  expect(named('invoke_agent b').map(({ status }) => status.code)).toEqual([2, 2]);
});

test("unsubscribing ends the open spans, a sub-agent's too", async () => {
  const agent = delegating('a', createAgent({ name: 'b', model: () => NEVER }), observers);
  await collect(agent.run('Go').pipe(takeWhile(({ event }) => event?.type !== 'modelStart')));
  expect(paths()).toContain('invoke_agent a > execute_tool ask > invoke_agent b > chat');
  expect(spans().at(-1).attributes['stepstream.outcome']).toBe('aborted');
});

test('an unknown option is refused', () => {
  expect(() => traceRun({ traser: tracer })).toThrow("traceRun has no option 'traser'");
});
