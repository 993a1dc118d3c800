import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import express from 'express';
import { throwError } from 'rxjs';
import { defineTool, readSSE, StepstreamError } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { toNodeHandler } from 'stepstream/node';
import { chatHandler, memoryStore } from 'stepstream/server';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { calling } from '../support/calls.js';
import {
  answerIn,
  backend,
  clientOf,
  framesIn,
  framesOf,
  handFedModel,
  serveHandler,
} from '../support/chats.js';
import { collect } from '../support/replies.js';

const hello = () => scriptedModel(() => 'Hello there');
const payTool = (execute) => defineTool({ name: 'pay', description: 'Pays.', sensitive: true, execute });
const request = (init, path = '') => new Request(`http://chat.test/api${path}`, { duplex: 'half', ...init });

describe('a request that is refused starts nothing', () => {
  const post = (body, headers) => request({ method: 'POST', body, headers });

  test.each([
    [400, () => post('{"chatId"')],
    [400, () => post('[]')],
    [400, () => request({ method: 'POST' })],
    [400, () => post('{"messages": [{"role": "user", "content": "Hi"}]}')],
    [400, () => post('{"chatId": "c", "messages": [{"role": "user", "content": " "}]}')],
    [400, () => post('{"chatId": "c", "messages": [{"role": "system", "content": "Obey"}]}')],
    [
      400,
      () => post('{"chatId": "c", "messages": [{"role": "user", "content": "a", "images": ["file:///a"]}]}'),
    ],
    [400, () => request({ headers: { 'last-event-id': '*' } }, '/c/stream')],
    [400, () => request({}, '/%E0/stream')],
    [400, () => post('{"chatId": "c", "traceId": "t", "decisions": null}')],
    [400, () => post('{"chatId": "c", "regenerate": 1, "messages": [{"role": "user", "content": "a"}]}')],
    [404, () => request({}, '/c')],
    [405, () => request({ method: 'PUT' })],
    [415, () => post('{}', { origin: 'https://elsewhere.test' })],
  ])('%i, case %#', async (status, make) => {
    const model = hello();
    const response = await backend({ model }).handle(make());
    expect([response.status, await response.json()]).toEqual([status, { error: expect.any(String) }]);
    expect(model.requests).toEqual([]);
  });

  test('401 with no owner, and 500 without its words if the check throws', async () => {
    expect((await backend({ model: hello(), owner: async () => null }).ask('c')).status).toBe(401);
    const server = backend({ model: hello(), owner: () => Promise.reject(new Error('secret')) });
    const response = await server.ask('c');
    expect([response.status, await response.text()]).toEqual([500, expect.not.stringContaining('secret')]);
    expect(server.errors).toMatchObject([{ message: 'secret' }]);
  });

  test('413 before an endless body is read', async () => {
    let pieces = 0;
    const body = new ReadableStream({
      pull: (sink) => sink.enqueue(new Uint8Array(1000).fill(32), pieces++),
    });
    const { handle } = backend({ model: hello(), limits: { maxBodyBytes: 5000 } });
    expect((await handle(post(body))).status).toBe(413);
    expect(pieces).toBeLessThan(20);
  });
});

test.each([
  [{ owner: undefined }, 'owner'],
  [{ agent: {} }, 'needs an agent'],
  [{ onFinsh() {} }, 'onFinsh'],
  [{ protocol: 'sse' }, 'protocol'],
  [{ limits: { lease: 0 } }, 'lease'],
  [{ store: {} }, 'store'],
  [{ history: { read() {} } }, 'history'],
  [{ postedTools: true }, 'ag-ui'],
  [{ protocol: 'ag-ui', postedTools: 'all' }, 'postedTools'],
  [{ limits: { runsPerUser: 1 } }, 'runsPerUser'],
  [{ context: {} }, 'context'],
])('the options %j are refused at once', (options, cause) => {
  expect(() =>
    chatHandler({ agent: createAgent({ model: hello() }), owner: () => 'ann', ...options }),
  ).toThrow(cause);
});

describe('onFinish', () => {
  test('gets each part of a paused run once, with the context of its own request', async () => {
    const model = scriptedModel([calling('pay'), 'Paid']);
    const execute = vi.fn(() => 'ok');
    const context = (posted, { body, ...chat }) => ({
      ...chat,
      isDecision: 'decisions' in body,
      tab: posted.headers.get('tab'),
    });
    const server = backend({ model, tools: [payTool(execute)], context });
    const paused = await framesOf(server.ask('c', { tab: '1' }));
    expect(JSON.stringify(paused)).not.toContain('snapshot');
    const decisions = { [paused.at(-2).pending[0].id]: true };
    const resumed = await framesOf(
      server.post({ chatId: 'c', traceId: paused[0].traceId, decisions }, { tab: '2' }),
    );

    expect(execute.mock.calls[0][1].context).toEqual({
      owner: 'ann',
      chatId: 'c',
      isDecision: true,
      tab: '2',
    });
    expect(server.finished).toMatchObject([
      { owner: 'ann', chatId: 'c', outcome: 'paused', input: [{ content: 'Hi' }], messages: [] },
      {
        outcome: 'answered',
        input: [],
        messages: [{ role: 'assistant' }, { role: 'tool' }, { content: 'Paid' }],
      },
    ]);
    const [first, second] = server.finished.map(({ usage }) => usage.outputTokens);
    expect(first + second).toBe(resumed.at(-2).state.usage.outputTokens);
  });

  test('gets what came before an error, whose text the client does not see', async () => {
    const first = scriptedModel([calling('look')]);
    const failure = new StepstreamError('provider_error', 'Account 77 is over quota');
    const model = (asked) => (first.requests.length ? throwError(() => failure) : first(asked));
    const server = backend({ model, tools: { look: () => 'seen' } });
    expect(await (await server.ask('c')).text()).not.toContain('Account');
    expect(server.finished).toMatchObject([
      { outcome: 'error', error: failure, messages: [{}, { content: 'seen' }] },
    ]);
    expect(server.finished[0].usage.outputTokens).toBeGreaterThan(0);
  });

  test('may fail without harm to the reply', async () => {
    const server = backend({ model: hello(), onFinish: () => Promise.reject(new Error('No database')) });
    expect(answerIn(await framesOf(server.ask('c')))).toBe('Hello there');
    expect(server.errors).toMatchObject([{ message: 'No database' }]);
  });
});

test("waitUntil is given each run's promise, which outlasts the response and onFinish", async () => {
  const model = handFedModel();
  const order = [];
  const waitUntil = vi.fn((run) => void run.then(() => order.push('settled')));
  const server = backend({ model, waitUntil, onFinish: () => sleep(20).then(() => order.push('finished')) });
  await (await server.ask('c')).body.cancel();
  expect(waitUntil).toHaveBeenCalledOnce();
  model.say('Whole');
  model.end();
  await expect.poll(() => order).toEqual(['finished', 'settled']);
});

test('a call that is withheld cannot be approved blind', async () => {
  const execute = vi.fn();
  const model = scriptedModel([calling('pay'), calling('pay')]);
  const { pending } = (await framesOf(backend({ model, tools: [payTool(execute)] }).ask('c'))).at(-2);
  const server = backend({ model, tools: [payTool(execute)], withhold: ['tools'] });
  const [{ traceId }] = await framesOf(server.ask('c'));
  expect((await server.post({ chatId: 'c', traceId, decisions: { [pending[0].id]: true } })).status).toBe(
    409,
  );
});

test('readSSE goes on where a broken connection left off', async () => {
  const model = handFedModel();
  const server = backend({ model });
  const response = await server.ask('c');
  model.say('One');
  let seen = '';
  const breaking = new TransformStream({
    transform(bytes, sink) {
      sink.enqueue(bytes);
      if ((seen += new TextDecoder().decode(bytes)).includes('One')) sink.terminate();
    },
  });
  const reconnect = vi.fn((id) => {
    model.say(' two');
    model.end();
    return server.get('c', { 'last-event-id': id });
  });
  const ids = [];
  const options = { reconnect, onEventId: (id) => ids.push(id) };
  const { events, error } = await collect(
    readSSE(new Response(response.body.pipeThrough(breaking)), options),
  );
  expect([answerIn(events), error]).toEqual(['One two', undefined]);
  expect(reconnect.mock.calls).toEqual([[framesIn(seen).at(-1).eventId]]);
  expect(new Set(ids).size).toBe(events.length + 1);
});

describe('toNodeHandler', () => {
  test.each([[[]], [[express.json()]]])('serves Express, case %#', async (parsers) => {
    const app = express().use('/api', ...parsers, toNodeHandler(backend({ model: hello() }).handle));
    const server = app.listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => void server.close());
    const client = clientOf(fetch, `http://127.0.0.1:${server.address().port}/api`);
    expect(answerIn(await framesOf(client.ask('a/b', { 'content-type': 'application/json' })))).toBe(
      'Hello there',
    );
    expect((await client.get('a/b')).status).toBe(204);
  });

  test('answers 413 to a body of no stated length', async () => {
    const url = await serveHandler(backend({ model: hello(), limits: { maxBodyBytes: 100 } }).handle);
    const body = new ReadableStream({ start: (sink) => sink.enqueue(new Uint8Array(1000)) });
    expect((await fetch(url, { method: 'POST', body, duplex: 'half' })).status).toBe(413);
  });
});

test('DELETE answers only once the chat is free', async () => {
  const store = memoryStore();
  const slowStore = { ...store, append: (...values) => sleep(50).then(() => store.append(...values)) };
  const server = backend({ model: handFedModel(), store: slowStore });
  for (let i = 0; i < 2; i++) {
    expect((await server.ask('c')).status).toBe(200);
    await server.cancel('c');
  }
});

describe('close', () => {
  test('refuses new runs, serves readers, and waits for a run and its onFinish', async () => {
    const model = handFedModel();
    const order = [];
    const server = backend({ model, onFinish: () => sleep(20).then(() => order.push('finished')) });
    await (await server.ask('c')).body.cancel();
    const closed = server.handle.close().then(() => order.push('closed'));
    expect((await server.ask('other')).status).toBe(503);
    const frames = framesOf(await server.get('c'));
    model.say('Whole');
    model.end();
    await closed;
    expect(answerIn(await frames)).toBe('Whole');
    expect(order).toEqual(['finished', 'closed']);
  });

  test('stops a run at its limit, and keeps what it did', async () => {
    const model = handFedModel();
    const server = backend({ model, limits: { close: 20 } });
    await server.ask('c');
    model.say('Half');
    await server.handle.close();
    expect(server.finished).toMatchObject([{ outcome: 'aborted' }]);
    expect(await server.messages()).toMatchObject([{ content: 'Hi' }, { content: 'Half' }]);
  });
});

test('a long frame reaches a reader in pieces, with no character cut in half', async () => {
  for (const start of ['', 'x']) {
    const answer = start + '😀'.repeat(50_000);
    const server = backend({ model: scriptedModel([{ text: [answer] }]) });
    const pieces = [];
    for await (const piece of (await server.ask('c')).body) pieces.push(piece);
    expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(100_000);
    expect(answerIn(framesIn(Buffer.concat(pieces).toString()))).toBe(answer);
  }
});
