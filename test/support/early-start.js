// What `earlyStart` must do in every framework. A peer is as in bench/lib/peers.js.
import { setTimeout as sleep } from 'node:timers/promises';
import { earlyStart } from 'stepstream/adapters';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { WIRES } from '../../bench/lib/wires.js';
import { serve } from './server.js';

/** Long enough for a call that must not start early to have done so. */
const HOLD_MS = 80;

export const schema = z.object({ query: z.string() });
export const call = (name, query = 'otters') => ({
  name,
  tokens: ['{"query":', `${JSON.stringify(query)}}`],
});

/** A provider that writes `calls` and a last one to `other`, which it holds back until `hold` ends. Then it answers. */
export async function serveCalls(wire, calls, hold, log) {
  return serve(async (response, number) => {
    const reply = number ? { text: ['Done'] } : { calls: [...calls, call('other')] };
    const { type = 'text/event-stream', open, tokens, close } = WIRES[wire](reply);
    response.writeHead(200, { 'content-type': type }).write(open + tokens.slice(0, -2).join(''));
    if (!number) {
      // A wait that runs out shows in the log.
      await hold(response).catch(() => log.push('gave up'));
      log.push('reply ends');
    }
    response.end(tokens.slice(-2).join('') + close);
  });
}

/**
 * Runs a peer with `earlyStart` over `tools`, each a function or `{ execute, schema, ...more }`. `log` has the calls
 * and the reply's end in order, and `told` is the request that holds the results.
 */
export async function runEarly(peer, setting) {
  const { wire = 'OpenAI Chat', tools, calls = [call('search')], early: earlyOptions, log = [] } = setting;
  const { hold = () => sleep(HOLD_MS), start = earlyStart, signal, options } = setting;
  const named = Object.entries(tools).map(([name, given]) => {
    const {
      execute,
      schema: own = schema,
      ...more
    } = typeof given === 'function' ? { execute: given } : given;
    const logged = (...params) => (log.push(name), execute(...params));
    return [name, peer.define(name, own, logged, more)];
  });
  const early = start(peer.collect(named), earlyOptions);
  const other = peer.define('other', schema, async () => 'OTHER');
  const all = Array.isArray(early.tools) ? [...early.tools, other] : { ...early.tools, other };
  const { url, requests } = await serveCalls(wire, calls, hold, log);
  const answer = await peer.run({ wire, url, fetch: early.fetch, tools: all, signal, options });
  return { answer, log, requests, told: JSON.stringify(requests[1]?.body) };
}

export const withoutUs = (tools) => ({ tools });
export const EARLY = ['search', 'reply ends'];
export const LATE = ['reply ends', 'search'];

/** `signalOf` finds the signal in a tool's parameters. */
export function earlyStartContract(peer, { signalOf }) {
  test.each(peer.wires)('%s: a tool runs once, before the reply ends', async (wire) => {
    const search = vi.fn(async ({ query }) => `Found ${query}`);
    const hold = () => vi.waitUntil(() => search.mock.calls.length, 10_000);
    const { answer, log, told } = await runEarly(peer, { wire, tools: { search }, hold });
    expect(log).toEqual(EARLY);
    expect(told).toContain('Found otters');
    expect(answer).toBe('Done');
  });

  test.each(peer.wires)('%s: two identical calls get two results', async (wire) => {
    let count = 0;
    const tools = { search: async () => `Result ${++count}` };
    const hold = () => vi.waitUntil(() => count === 2, 10_000);
    const { told } = await runEarly(peer, { wire, tools, hold, calls: [call('search'), call('search')] });
    expect(told.match(/Result \d/g)).toEqual(['Result 1', 'Result 2']);
    expect(count).toBe(2);
  });

  test.each([
    ['a result', {}],
    ['an error', { tools: { search: () => Promise.reject(new Error('Down')) } }],
    ['arguments that do not fit', { calls: [call('search', 7)] }],
  ])('the provider gets the same requests as without it, after %s', async (_, change) => {
    const setting = { tools: { search: async ({ query }) => ({ found: query }) }, ...change };
    const bodiesOf = async (start) =>
      (await runEarly(peer, { ...setting, start })).requests.map(({ body }) => body);
    expect(await bodiesOf(earlyStart)).toEqual(await bodiesOf(withoutUs));
  });

  test('a call after one to a tool that was not given waits', async () => {
    const search = vi.fn(async () => 'Found');
    const { log } = await runEarly(peer, { tools: { search }, calls: [call('other'), call('search')] });
    expect(log).toEqual(LATE);
  });

  test.each([
    ['before', 0],
    ['after', 4 * HOLD_MS],
  ])("an early call that fails %s the framework comes gives way to the framework's own", async (_, ms) => {
    const search = vi.fn(async () => 'Second try');
    search.mockImplementationOnce(() => sleep(ms).then(() => Promise.reject(new Error('Down'))));
    const { log, told } = await runEarly(peer, { tools: { search } });
    expect(log).toEqual([...EARLY, 'search']);
    expect(told).toContain('Second try');
  });

  test('stopping the run aborts a call that the framework has joined, and does not run it again', async () => {
    const stop = new AbortController();
    const signals = [];
    const search = (...params) => {
      signals.push(signalOf(...params));
      setTimeout(() => stop.abort(), 4 * HOLD_MS);
      return sleep(60_000, 'Late', { signal: signals.at(-1) });
    };
    await runEarly(peer, { tools: { search }, signal: stop.signal }).catch(() => {});
    await expect.poll(() => signals.map(({ aborted }) => aborted)).toEqual([true]);
  });
}
