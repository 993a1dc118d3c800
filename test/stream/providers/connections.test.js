import { firstValueFrom } from 'rxjs';
import { fromResponse, openaiChat, parseReAct, runTools } from 'stepstream';
import { expect, test, vi } from 'vitest';
import { typesOf } from '../../support/events.js';
import { collect, summarise } from '../../support/replies.js';
import { serve } from '../../support/server.js';
import { act } from '../../support/steps.js';
import { chatEnd, chatText } from '../../support/wire.js';

const ask = ({ url }, options) =>
  openaiChat({ model: 'm', baseUrl: url, retryDelay: 1, ...options })({ messages: [] });
const succeed = (response) => response.end(chatText('ok') + chatEnd());
const reset = (response) => response.socket.resetAndDestroy();

test('the tool starts before the response ends', async () => {
  let finish;
  const server = await serve((response) => {
    response.write(chatText(act('go', '{}')));
    finish = () => response.end(chatEnd());
  });
  const { events } = await collect(
    fromResponse(fetch(server.url)).pipe(
      parseReAct(),
      runTools({ go: () => void finish() }, { sideEffects: false }),
    ),
  );
  expect(typesOf(events).slice(-3)).toEqual(['toolStart', 'toolResult', 'settled']);
});

test.each([
  ['fromResponse', (server) => fromResponse(fetch(server.url))],
  ['a client', ask],
])('the server sees %s close the connection when the step ends early', async (_name, open) => {
  const server = await serve((response) => response.write(chatText(`${act('go', 'x')}\nObservation:`)));
  await collect(open(server).pipe(parseReAct({ until: 'observation' })));
  await expect.poll(() => server.requests[0].isClosed).toBe(true);
});

test.each([
  ['a token limit', (response) => response.end(chatEnd('length')), 'token_limit'],
  ['a dropped connection', reset, 'connection_failed'],
  ['a clean end with no end mark', (response) => response.end(), 'incomplete_stream'],
])('no tool starts on an input cut by %s, and nothing is retried', async (_name, cut, code) => {
  let open;
  const server = await serve((response) => (open = response).write(chatText(act('go', 'half'))));
  const go = vi.fn();
  const error = await new Promise((resolve) => {
    ask(server)
      .pipe(parseReAct(), runTools({ go }))
      .subscribe({ next: ({ type }) => type === 'actionInputDelta' && cut(open), error: resolve });
  });
  expect(error).toMatchObject({ code, step: { action_input: 'half' } });
  expect(go).not.toHaveBeenCalled();
  expect(server.requests).toHaveLength(1);
});

test.each([408, 409, 429, 500, 503, 'reset'])('%s is retried', async (fault) => {
  const fail = (response) => (fault === 'reset' ? reset(response) : response.writeHead(fault).end());
  const server = await serve((response, index) => (index < 2 ? fail : succeed)(response));
  expect((await summarise(ask(server))).text).toBe('ok');
  expect(server.requests).toHaveLength(3);
});

test('Retry-After takes the place of the backoff', async () => {
  const server = await serve((response, index) =>
    index ? succeed(response) : response.writeHead(429, { 'retry-after': '0' }).end(),
  );
  const fetched = vi.fn(fetch);
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const reply = summarise(ask(server, { retryDelay: 8000, fetch: fetched }));
  while (!vi.getTimerCount()) await new Promise(setImmediate);
  vi.advanceTimersByTime(1);
  vi.useRealTimers();
  expect(fetched).toHaveBeenCalledTimes(2);
  expect((await reply).text).toBe('ok');
});

test.each([
  ['a client error', 401, {}, 1],
  ['a redirect', 307, { location: '/elsewhere' }, 1],
  ['a Retry-After of an hour', 429, { 'retry-after': '3600' }, 1],
  ['a lasting outage', 503, {}, 3],
])('%s reaches the caller', async (_name, status, headers, attempts) => {
  const server = await serve((response) => response.writeHead(status, headers).end());
  expect((await summarise(ask(server))).error).toMatchObject({ code: 'http_error', status });
  expect(server.requests).toHaveLength(attempts);
});

test.each([
  ['first byte', () => {}, { firstByteTimeout: 50 }],
  ['silent', (response) => response.write(chatText('a')), { idleTimeout: 50 }],
])('a stall times out: %s', async (complaint, stall, options) => {
  const server = await serve(stall);
  const { error } = await summarise(ask(server, { maxRetries: 0, ...options }));
  expect(error).toMatchObject({ code: 'timeout', message: expect.stringContaining(complaint) });
  await expect.poll(() => server.requests.every(({ isClosed }) => isClosed)).toBe(true);
});

test.each(['data: ', '{"', 'noise'])('an endless line after %j is refused', async (start) => {
  const server = await serve((response) => {
    const pump = () => response.write('x'.repeat(65_536));
    response.on('drain', pump).write(start);
    pump();
  });
  expect((await summarise(ask(server))).error.code).toBe('event_too_large');
  await expect.poll(() => server.requests[0].isClosed).toBe(true);
});

test('1,000 cancelled streams leave no socket, timer or listener', async () => {
  const server = await serve((response) => response.write(chatText('Thought: a')));
  const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length;
  const before = timers();
  const warned = vi.fn();
  process.on('warning', warned);
  const signals = [];
  const model = openaiChat({
    model: 'm',
    baseUrl: server.url,
    fetch: (url, init) => (signals.push(init.signal), fetch(url, init)),
  });
  for (let batch = 0; batch < 20; batch++) {
    await Promise.all(
      Array.from({ length: 50 }, () => firstValueFrom(model({ messages: [] }).pipe(parseReAct()))),
    );
  }
  expect(signals.filter(({ aborted }) => aborted)).toHaveLength(1000);
  await expect.poll(() => server.requests.filter(({ isClosed }) => isClosed).length).toBe(1000);
  // fetch opens spare connections after an abort, and closes them when they have been idle.
  await expect.poll(() => server.sockets.size).toBe(0);
  expect(timers()).toBeLessThanOrEqual(before);
  process.off('warning', warned);
  expect(warned).not.toHaveBeenCalled();
});
