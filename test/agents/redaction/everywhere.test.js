import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { tap } from 'rxjs';
import { defineTool, toSSEResponse } from 'stepstream';
import {
  agentTool,
  compact,
  createAgent,
  createPlanExecuteAgent,
  createReActAgent,
  createReflexionAgent,
  logRun,
  modelValidator,
} from 'stepstream/agents';
import { hermes } from 'stepstream/dialects';
import { fileMemory } from 'stepstream/node';
import { traceRun } from 'stepstream/otel';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { call } from '../../support/calls.js';
import { backend } from '../../support/chats.js';
import { scratchFolder } from '../../support/folders.js';
import { collect } from '../../support/replies.js';
import { chunked, leaksIn, redact, SECRET } from '../../support/secrets.js';

const saying = (text) => () => chunked(text);
const reasoning = chunked(`I recall ${SECRET}`, { type: 'reasoning' });
const unsigned = { type: 'opaque', provider: 'p', data: { reasoning_content: SECRET }, unsigned: true };

/** Each way of writing a call, and an answer. */
const NATIVE = {
  call: (name) => [...reasoning, unsigned, ...chunked(`Trying ${SECRET}`), call(0, name, '{"input":"go"}')],
  answer: [...chunked(`Aside ${SECRET}`, { commentary: true }), unsigned, ...chunked(`It is ${SECRET}`)],
};
const LABELS = {
  call: (name) => chunked(`Well ${SECRET}\nThought: Try ${SECRET}\nAction: ${name}\nAction Input: go`),
  answer: chunked(`<think>${SECRET}</think>Thought: ${SECRET}\nFinal Answer: It is ${SECRET}`),
};
const HERMES = {
  call: (name) =>
    chunked(`Try ${SECRET}<tool_call>{"name":"${name}","arguments":{"input":"go"}}</tool_call>And ${SECRET}`),
  answer: chunked(`<think>${SECRET}</think>It is ${SECRET}`),
};

function playing(...replies) {
  let next = 0;
  return () => replies[Math.min(next++, replies.length - 1)];
}

/** Each agent says the secret in every way that it can, and so do its sub-agent, its guard and its summariser. */
const AGENTS = {
  'native calls': [NATIVE, createAgent],
  labels: [LABELS, createReActAgent],
  'a dialect': [HERMES, (options) => createAgent({ ...options, dialect: hermes(), nativeTools: false })],
  'a typed answer': [
    { ...NATIVE, answer: chunked(`"It is \\u0073${SECRET.slice(1)}"`) },
    (options) => createAgent({ ...options, output: z.string() }),
  ],
  'a plan': [
    LABELS,
    (options) =>
      createPlanExecuteAgent({
        ...options,
        planner: { model: playing(chunked(`["${SECRET}`), chunked(`["Use \\u0073${SECRET.slice(1)}"]`)) },
        replanner: { model: playing(chunked(`["Check ${SECRET}"]`), LABELS.answer) },
      }),
  ],
  Reflexion: [
    LABELS,
    (options, file) =>
      createReflexionAgent({
        ...options,
        memory: fileMemory(file),
        judge: { model: playing(chunked(`NO, ${SECRET} is wrong`), ['YES']) },
        reflector: { model: saying(`Avoid ${SECRET}`) },
      }),
  ],
};

function watchedAgent(name, rules, { pauses = false } = {}) {
  const [style, create] = AGENTS[name];
  const seen = { events: [], logs: [] };
  const exporter = new InMemorySpanExporter();
  const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer(
    't',
  );
  const file = join(scratchFolder(), 'memory.json');
  const tool = (toolName, fields) =>
    defineTool({ name: toolName, description: '', execute: () => 'ok', ...fields });
  const child = createAgent({
    model: playing(NATIVE.call('pay'), NATIVE.answer),
    tools: [tool('pay', { sensitive: pauses })],
  });
  const options = {
    model: playing(style.call('drop'), chunked(`<think>${SECRET}`), style.call('helper'), style.answer),
    tools: [tool('drop'), agentTool(child, { name: 'helper', description: '' })],
    guards: { validate: modelValidator(playing(chunked(`NO ${SECRET}`), ['YES'])) },
    beforeStep: compact({ maxTokens: 1, model: saying(`So far ${SECRET}`) }),
    observers: [
      tap((event) => seen.events.push(event)),
      logRun((record) => seen.logs.push(record)),
      traceRun({ tracer }),
    ],
    redact: rules,
  };
  const everything = () => ({
    ...seen,
    spans: exporter.getFinishedSpans().map((span) => [span.name, span.attributes, span.status, span.events]),
    memory: name === 'Reflexion' ? readFileSync(file, 'utf8') : '',
  });
  return { agent: create(options, file), everything };
}

const answerOf = (events) => events.at(-1).output ?? events.at(-1).answer;

const POSTS = {
  stepstream: { chatId: 'c', messages: [{ id: 'm', role: 'user', content: 'Hi' }] },
  'ai-sdk': { id: 'c', messages: [{ id: 'm', role: 'user', parts: [{ type: 'text', text: 'Hi' }] }] },
  'ag-ui': { threadId: 'c', runId: 'r', messages: [{ id: 'm', role: 'user', content: 'Hi' }] },
};

async function chatWith(name, protocol, rules) {
  const { agent, everything } = watchedAgent(name, rules);
  const entries = [];
  const history = {
    read: async () => [...entries],
    append: async (_chat, position, entry) => position === entries.length && entries.push(entry) > 0,
    delete() {},
  };
  const { post, messages, finished } = backend({ agent, protocol, history });
  const frames = await (await post(POSTS[protocol])).text();
  await expect.poll(() => finished.length).toBe(1);
  return { ...everything(), frames, entries, loaded: await messages(), finished };
}

describe.each(Object.keys(AGENTS))('with %s', (name) => {
  test.each(Object.keys(POSTS))(
    'nothing that a chat in %s sends, logs or stores has the secret',
    async (protocol) => {
      const redacted = await chatWith(name, protocol, redact);
      expect(leaksIn(redacted)).toEqual([]);
      expect(answerOf(redacted.events)).toBe('It is [key]');

      const plain = await chatWith(name, protocol, undefined);
      expect(redacted.spans.length).toBeGreaterThan(5);
      const places = ['events', 'logs', 'frames', 'entries', 'loaded', 'finished'];
      expect(places.filter((place) => leaksIn(plain[place]).length)).toEqual(places);
      expect(places.filter((place) => JSON.stringify(redacted[place]).includes('[key]'))).toEqual(places);
    },
  );

  test('nor has a checkpoint, a snapshot, or the run that resumes it', async () => {
    const { agent, everything } = watchedAgent(name, redact, { pauses: true });
    const checkpoints = [];
    const checkpoint = (each) => checkpoints.push(each);
    const { snapshot, pending } = (await collect(agent.run('Hi', { checkpoint }))).events.at(-1);
    const { events } = await collect(agent.resume(snapshot, { [pending[0].id]: true }, { checkpoint }));
    expect(answerOf(events)).toBe('It is [key]');
    expect(JSON.stringify(snapshot)).toContain('[key]');
    expect(leaksIn([snapshot, checkpoints, everything()])).toEqual([]);
  });
});

test.each(Object.keys(POSTS))('signed reasoning never reaches a client of %s', async (protocol) => {
  const signed = { type: 'opaque', provider: 'p', data: { thinking: SECRET, signature: 's' } };
  const model = playing([...reasoning, signed, call(0, 'look')], [...reasoning, signed, 'Done']);
  const agent = createAgent({ model, tools: { look: () => 'ok' }, redact });
  const { post, messages, finished } = backend({ agent, protocol });
  const frames = await (await post(POSTS[protocol])).text();
  const direct = await toSSEResponse(agent.run('Hi'), { protocol }).text();
  await expect.poll(() => finished.length).toBe(1);
  expect(leaksIn([frames, direct, await messages()])).toEqual([]);
  expect([frames, direct].map((text) => text.includes('Done'))).toEqual([true, true]);
  expect(finished[0].messages[0].parts).toContainEqual(signed);
});
