// What `earlyStart` must do in every framework. A peer is as in bench/lib/peers.js.
import { AsyncLocalStorage } from 'node:async_hooks';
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

/** The framework's tools, from `earlyStart`'s plain ones, with one that was not given to it. */
function toolsFor(peer, plain) {
  const named = Object.entries(plain).map(([name, tool]) => [name, peer.adopt(name, tool)]);
  return peer.collect([...named, ['other', peer.define('other', schema, async () => 'OTHER')]]);
}

/**
 * Runs a peer with `earlyStart` over `tools`, each a function or `{ execute, schema, ...more }`. With `asOwn`, it is given
 * the framework's own tools. `log` has the calls and the reply's end in order, and `told` is the request with the results.
 */
export async function runEarly(peer, setting) {
  const { wire = 'OpenAI Chat', tools, calls = [call('search')], early: earlyOptions, log = [] } = setting;
  const { hold = () => sleep(HOLD_MS), start = earlyStart, asOwn, signal, options } = setting;
  const named = Object.entries(tools).map(([name, given]) => {
    const {
      execute,
      schema: inputSchema = schema,
      ...more
    } = typeof given === 'function' ? { execute: given } : given;
    const logged = new Proxy(execute, {
      apply: (_, self, params) => (log.push(name), execute.apply(self, params)),
    });
    return [
      name,
      asOwn ? peer.define(name, inputSchema, logged, more) : { inputSchema, execute: logged, ...more },
    ];
  });
  const early = start(asOwn ? peer.collect(named) : Object.fromEntries(named), {
    argumentsOnly: true,
    ...earlyOptions,
  });
  const all = asOwn
    ? toolsFor({ ...peer, adopt: (_name, tool) => tool }, early.tools)
    : toolsFor(peer, early.tools);
  const { url, requests } = await serveCalls(wire, calls, hold, log);
  const answer = await peer.run({ wire, url, fetch: early.fetch, tools: all, signal, options });
  return { answer, log, requests, told: JSON.stringify(requests[1]?.body) };
}

export const withoutUs = (tools) => ({ tools });
export const EARLY = ['search', 'reply ends'];
export const LATE = ['reply ends', 'search'];

/** These give a call no id. */
const WITHOUT_IDS = ['Gemini', 'Ollama'];

export function earlyStartContract(peer) {
  const withIds = peer.wires.filter((wire) => !WITHOUT_IDS.includes(wire));

  test.each(peer.wires)('%s: a tool runs once, and early if its call has an id', async (wire) => {
    const search = vi.fn(async ({ query }) => `Found ${query}`);
    const hasId = withIds.includes(wire);
    const hold = hasId ? () => vi.waitUntil(() => search.mock.calls.length, 10_000) : undefined;
    const { answer, log, told } = await runEarly(peer, { wire, tools: { search }, hold });
    // Without an id, it is up to the framework when the tool starts.
    expect(hasId ? [EARLY] : [EARLY, LATE]).toContainEqual(log);
    expect(search).toHaveBeenCalledOnce();
    expect(told).toContain('Found otters');
    expect(answer).toBe('Done');
  });

  test.each(withIds)('%s: two identical calls get two results', async (wire) => {
    let count = 0;
    const tools = { search: async (_args) => `Result ${++count}` };
    const hold = () => vi.waitUntil(() => count === 2, 10_000);
    const { told } = await runEarly(peer, { wire, tools, hold, calls: [call('search'), call('search')] });
    expect(told.match(/Result \d/g)).toEqual(['Result 1', 'Result 2']);
    expect(count).toBe(2);
  });

  test.each(peer.wires)(
    '%s: two users of one earlyStart, with the same call, get their own results',
    async (wire) => {
      const user = new AsyncLocalStorage();
      const early = earlyStart(
        {
          search: { inputSchema: schema, execute: async (_args) => `For ${user.getStore()}` },
        },
        { argumentsOnly: true },
      );
      const tools = toolsFor(peer, early.tools);
      const ask = async (name, hold) => {
        const { url, requests } = await serveCalls(wire, [call('search')], hold, []);
        await user.run(name, () => peer.run({ wire, url, fetch: early.fetch, tools }));
        return JSON.stringify(requests[1].body).match(/For \w+/g);
      };
      // All of Bob's run happens in the middle of Ann's reply.
      let bob;
      const ann = await ask('Ann', async () => {
        await sleep(HOLD_MS);
        bob = await ask('Bob', async () => {});
      });
      expect({ ann, bob }).toEqual({ ann: ['For Ann'], bob: ['For Bob'] });
    },
  );

  test('a transform is applied once', async () => {
    const own = z.object({ query: z.string().overwrite((text) => `${text}!`) });
    const search = { schema: own, execute: async ({ query }) => `[${query}]` };
    const { log, told } = await runEarly(peer, { tools: { search } });
    expect(told).toContain('[otters!]');
    expect(log).toEqual(EARLY);
  });

  test.each([
    ['a result', {}],
    ['an error', { tools: { search: (_args) => Promise.reject(new Error('Down')) } }],
    ['arguments that do not fit', { calls: [call('search', 7)] }],
  ])('the provider gets the same requests as without it, after %s', async (_, change) => {
    const setting = { tools: { search: async ({ query }) => ({ found: query }) }, ...change };
    const bodiesOf = async (start) =>
      (await runEarly(peer, { ...setting, start })).requests.map(({ body }) => body);
    expect(await bodiesOf(earlyStart)).toEqual(await bodiesOf(withoutUs));
  });

  test('a call after one to a tool that was not given waits', async () => {
    const search = vi.fn(async (_args) => 'Found');
    const { log } = await runEarly(peer, { tools: { search }, calls: [call('other'), call('search')] });
    expect(log).toEqual(LATE);
  });

  test.each([
    ['before', 0],
    ['after', 4 * HOLD_MS],
  ])("an early call that fails %s the framework comes gives way to the framework's own", async (_, ms) => {
    const search = vi.fn(async (_args) => 'Second try');
    search.mockImplementationOnce(() => sleep(ms).then(() => Promise.reject(new Error('Down'))));
    const { log, told } = await runEarly(peer, { tools: { search } });
    expect(log).toEqual([...EARLY, 'search']);
    expect(told).toContain('Second try');
  });
}

/** Each of `readings` reads what the framework passes a tool. The model must be told what it would be without `earlyStart`. */
export function testReadings(peer, options, readings) {
  test.each(Object.entries(readings))(
    "the framework's own tool that reads %s waits for it",
    async (_, read) => {
      const search = async (_args, given, more) => ({ saw: await read(given, more) });
      const setting = { tools: { search }, options, asOwn: true };
      const alone = await runEarly(peer, { ...setting, start: withoutUs });
      const early = await runEarly(peer, setting);
      expect(alone.told).toContain('saw');
      expect(early.told).toBe(alone.told);
      expect(early.log).toEqual(LATE);
    },
  );
}
