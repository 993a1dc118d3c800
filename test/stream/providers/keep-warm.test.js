import { openaiChat } from 'stepstream';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { user } from '../../support/providers.js';
import { summarise } from '../../support/replies.js';
import { serve, serveScript } from '../../support/server.js';
import { chatEnd, chatText } from '../../support/wire.js';

const REPLY = chatText('ok') + chatEnd();
const ask = async (model) => (await summarise(model({ messages: [user] }))).text;

function hold(model) {
  const controller = new AbortController();
  model.keepWarm(controller.signal);
  onTestFinished(() => controller.abort());
  return () => controller.abort();
}

describe('pings', () => {
  function client(options) {
    vi.useFakeTimers();
    const fetched = vi.spyOn(globalThis, 'fetch').mockImplementation(async () => new Response(REPLY));
    onTestFinished(() => void (fetched.mockRestore(), vi.useRealTimers()));
    const model = openaiChat({
      model: 'm',
      apiKey: 'secret',
      baseUrl: 'http://127.0.0.1:1/v1?key=secret',
      ...options,
    });
    return { model, pings: () => fetched.mock.calls.filter(([, { method }]) => method !== 'POST') };
  }

  test('have no key, path or body, are shared, and end with the last holder', async () => {
    const { model, pings } = client();
    const releases = [hold(model), hold(model)];
    for (const release of releases) {
      await vi.advanceTimersByTimeAsync(3000);
      release();
    }
    await vi.advanceTimersByTimeAsync(60_000);
    const ping = ['http://127.0.0.1:1', { method: 'OPTIONS', redirect: 'manual', signal: expect.anything() }];
    expect([pings(), vi.getTimerCount()]).toEqual([[ping, ping], 0]);
  });

  test('are bounded, and begin again for a new holder', async () => {
    const { model, pings } = client();
    for (const total of [100, 200]) {
      hold(model);
      await vi.advanceTimersByTimeAsync(3_600_000);
      expect(pings()).toHaveLength(total);
    }
  });

  test("count from the connection's last use", async () => {
    const { model, pings } = client();
    await ask(model);
    for (const total of [0, 1]) {
      const release = hold(model);
      await vi.advanceTimersByTimeAsync(2000);
      release();
      expect(pings()).toHaveLength(total);
    }
  });

  test.each([{ keepWarm: false }, { fetch: (...args) => fetch(...args) }])(
    'are not sent with %o',
    async (options) => {
      const { model, pings } = client(options);
      hold(model);
      await vi.advanceTimersByTimeAsync(60_000);
      expect(pings()).toEqual([]);
    },
  );
});

test('requests that follow each other at once share a connection', async () => {
  const sockets = new Set();
  const server = await serve((response) => (sockets.add(response.socket), response.end(REPLY)));
  const model = openaiChat({ model: 'm', baseUrl: server.url });
  for (const _ of [1, 2, 3]) await ask(model);
  expect(sockets.size).toBe(1);
});

test('while a body is late to end, a second connection is made ready', async () => {
  const sockets = [];
  const server = await serve((response, index) => {
    sockets.push(response.socket);
    return index ? response.end(REPLY) : response.write(REPLY);
  });
  const model = openaiChat({ model: 'm', baseUrl: server.url });
  await ask(model);
  hold(model);
  await expect.poll(() => server.requests[1]?.isClosed).toBe(true);
  await ask(model);
  expect(sockets.map((socket) => sockets.indexOf(socket))).toEqual([0, 1, 1]);
});

test("a ping takes no reply from a scripted server's script", async () => {
  const server = await serveScript(['One']);
  await fetch(new URL(server.url).origin, { method: 'OPTIONS' });
  expect(await ask(openaiChat({ model: 'm', baseUrl: server.url }))).toBe('One');
});
