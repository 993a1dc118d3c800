import { setTimeout as sleep } from 'node:timers/promises';
import { defineTool } from 'stepstream';
import { scriptedModel } from 'stepstream/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { POSTS } from '../stored/payments.js';
import { call, calling, settleDown } from './calls.js';
import { answerIn, backend, blockFor, framesIn, framesOf, handFedModel, readUntil, toldTo } from './chats.js';
import { randomRuns } from './depth.js';
import { randomPieces } from './events.js';

const RECONNECTION_RUNS = randomRuns(2);
const WORDS = [' one', '"', '\\', '\n', '\t', '😀', '水', '\ud83e', '"}', '\n\ndata: '];

/** Gives whole numbers below a limit. */
function seededRandom(seed) {
  let state = seed * 7919;
  return (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;
}

/** The frames that are whole in a response's first bytes. */
async function readBytes({ body }, count) {
  let bytes = Buffer.alloc(0);
  for await (const piece of body) if ((bytes = Buffer.concat([bytes, piece])).length >= count) break;
  return framesIn(bytes.subarray(0, count).toString());
}

/** Frames of any protocol, with a part's adjacent deltas joined as `text`. */
export function withoutIds(frames) {
  const joined = [];
  for (const { eventId: _, delta, inputTextDelta, ...frame } of frames) {
    const text = frame.type.endsWith('Delta') ? frame.text : (delta ?? inputTextDelta);
    const part = text === undefined ? undefined : JSON.stringify({ ...frame, text: undefined });
    if (part && joined.at(-1)?.part === part) joined.at(-1).text += text;
    else joined.push(part ? { part, text } : frame);
  }
  return joined;
}

export function payingAgent(paid = []) {
  const execute = (input) => `paid ${paid.push(input)}`;
  const model = scriptedModel(({ messages }) =>
    messages.at(-1).role === 'tool'
      ? `Result: ${messages.at(-1).content}`
      : calling(['pay', '{"input": "Bob"}']),
  );
  return {
    model,
    tools: [defineTool({ name: 'pay', description: 'Pays.', sensitive: true, execute })],
  };
}

export async function pauseOn(server) {
  const frames = await framesOf(server.ask('c'));
  const [{ id }] = frames.at(-2).pending;
  return (decision) => ({ chatId: 'c', traceId: frames[0].traceId, decisions: { [id]: decision } });
}

/** What every store must do. `connect` gives the stores of two servers that share their data, which starts empty. */
export function storeContract(connect) {
  const servers = async (options) => (await connect()).map((store) => backend({ ...options, store }));

  test('a run outlives its connection, and the other server gives the rest', async () => {
    const model = handFedModel();
    const [one, other] = await servers({ model });
    const response = await one.ask('c');
    model.say('One');
    const before = await readUntil(response, 'One');
    model.say(' two');
    const rest = framesOf(other.get('c', { 'last-event-id': before.at(-1).eventId }));
    const replay = framesOf(await other.get('c'));
    model.say(' three');
    model.end();
    expect(withoutIds([...before, ...(await rest)])).toEqual(withoutIds(await replay));
    expect(answerIn(await replay)).toBe('One two three');
    expect(one.finished).toMatchObject([{ outcome: 'answered', messages: [{ content: 'One two three' }] }]);
  });

  test('the store gets a run in batches, until a reader at the other server needs each frame at once', async () => {
    const stores = await connect();
    const append = vi.fn((...values) => stores[0].append(...values));
    const model = handFedModel();
    const [one, other] = [{ ...stores[0], append }, stores[1]].map((store) => backend({ model, store }));
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const reading = readUntil(await one.ask('c'), 'end');
    for (const word of ['Word', ...Array(50).fill(' word'), ' end']) await settleDown(model.say(word));
    const { eventId } = (await reading).at(-1);
    expect(append).toHaveBeenCalledOnce();

    const { body } = await other.get('c', { 'last-event-id': eventId });
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    await reader.read();
    for (const word of [' one', ' two']) {
      model.say(word);
      expect(answerIn(framesIn((await reader.read()).value))).toBe(word);
    }
    vi.useRealTimers();
    await other.cancel('c');
  });

  test('a finished run is not live, but can be read on from any of its frames', async () => {
    const [one, other] = await servers({ model: scriptedModel(['A reply of several tokens']) });
    const frames = await framesOf(one.ask('c'));
    await expect.poll(async () => (await other.get('c')).status).toBe(204);
    for (const [index, { eventId }] of frames.entries()) {
      const rest = await framesOf(other.get('c', { 'last-event-id': eventId }));
      expect(withoutIds(rest)).toEqual(withoutIds(frames.slice(index + 1)));
    }
  });

  test.each(Object.keys(POSTS))(
    'a client that hangs up at random bytes, and goes on at either server, loses and doubles nothing: %s',
    async (protocol) => {
      const stores = await connect();
      for (let seed = 1; seed <= RECONNECTION_RUNS; seed++) {
        const random = seededRandom(seed);
        const model = handFedModel();
        // The store is behind the run's own readers.
        const append = (...values) => sleep(random(4)).then(() => stores[0].append(...values));
        const pair = [{ ...stores[0], append }, stores[1]].map((store) =>
          backend({ model, tools: { save: () => 'Saved' }, store, protocol, owner: () => `${seed}` }),
        );
        const words = Array.from({ length: 60 }, (_, index) => WORDS[random(WORDS.length)] + index);
        const input = JSON.stringify({ a: words.join(''), b: 1 });
        const write = async (chunks) => {
          for (const chunk of chunks) {
            model.say(chunk);
            if (random(2)) await settleDown();
          }
          model.end();
        };

        let response = await pair[0].post(POSTS[protocol]('m', 'Go'));
        const writing = write(randomPieces(input, seed).map((json) => call(0, 'save', json)))
          .then(() => expect.poll(() => model.replies, { interval: 1 }).toHaveLength(2))
          .then(() => write(['A', ...randomPieces(words.join(''), seed)]));
        const frames = [];
        while (response.status === 200) {
          frames.push(...(await readBytes(response, frames.length ? 1 + random(600) ** 1.3 : 300)));
          response = await pair[random(2)].get('chat', { 'last-event-id': frames.at(-1).eventId });
          // This frame is no JSON.
          if (frames.at(-1).type === 'finish') break;
        }
        await writing;

        const whole = await framesOf(pair[1].get('chat', { 'last-event-id': frames[0].eventId }));
        expect(withoutIds(frames.slice(1))).toEqual(withoutIds(whole));
        expect(withoutIds(frames).flatMap(({ text }) => text ?? [])).toEqual(
          expect.arrayContaining([input, `A${words.join('')}`]),
        );
      }
    },
  );

  test('a reader that stalls loses nothing of a long run', async () => {
    const model = handFedModel();
    const [one] = await servers({ model });
    const reader = (await one.ask('c')).body.pipeThrough(new TextDecoderStream());
    const words = Array.from({ length: 1500 }, (_, index) => ` ${index}${'x'.repeat(200)}`);
    for (const word of words) await settleDown(model.say(word));
    model.end();
    const frames = await framesOf(new Response(reader.pipeThrough(new TextEncoderStream())));
    expect(answerIn(frames)).toBe(words.join('').trim());
  });

  test('a run is stopped from any server, by a new message or by a cancellation', async () => {
    const model = handFedModel();
    const [one, other] = await servers({ model });
    const frames = framesOf(await one.ask('c'));
    expect((await other.ask('c')).status).toBe(200);
    expect((await frames).at(-2)).toMatchObject({ type: 'runEnd', outcome: 'aborted' });
    expect(one.finished).toMatchObject([{ outcome: 'aborted' }]);
    expect((await one.cancel('c')).status).toBe(204);
    expect(model.replies.map(({ observed }) => observed)).toEqual([false, false]);
  });

  test('to anyone else a chat does not exist', async () => {
    const model = handFedModel();
    const [one, other] = await servers({ model });
    const [{ eventId }] = await readUntil(one.ask('c'), 'runStart');
    const eve = { user: 'eve' };
    const replies = [
      other.get('c', eve),
      other.get('c', { ...eve, 'last-event-id': eventId }),
      other.cancel('c', eve),
    ];
    expect((await Promise.all(replies)).map(({ status }) => status)).toEqual([204, 204, 204]);
    expect(model.replies[0].observed).toBe(true);
    await one.cancel('c');
  });

  test('many approvals at once run the tool once', async () => {
    const paid = [];
    const [one, other] = await servers(payingAgent(paid));
    const decide = await pauseOn(one);
    expect((await other.post(decide(true), { user: 'eve' })).status).toBe(409);
    const replies = await Promise.all([one, other, one, other].map((server) => server.post(decide(true))));
    const [accepted, ...more] = replies.filter(({ ok }) => ok);
    expect([answerIn(await framesOf(accepted)), more]).toEqual(['Result: paid 1', []]);
    expect((await other.post(decide(true))).status).toBe(409);
    expect(paid).toEqual(['Bob']);
  });

  test('a bad decision leaves the pause, and a new message or a cancellation drops it', async () => {
    const paid = [];
    const [one, other] = await servers(payingAgent(paid));
    const first = await pauseOn(one);
    const second = await pauseOn(other);
    expect((await one.post(first(true))).status).toBe(409);
    expect((await one.post(second(7))).status).toBe(409);
    expect(answerIn(await framesOf(one.post(second('Too dear'))))).toContain('Too dear');

    const third = await pauseOn(one);
    await other.cancel('c');
    expect((await one.post(third(true))).status).toBe(409);
    expect(paid).toEqual([]);
  });

  test('a pause and the frames expire', async () => {
    const [one] = await servers({
      ...payingAgent(),
      limits: { keepPause: 20, keepFrames: 20, lease: 20_000 },
    });
    const [{ eventId, traceId }] = await readUntil(one.ask('c'), 'runStart');
    await expect.poll(async () => (await one.get('c', { 'last-event-id': eventId })).status).toBe(204);
    await sleep(50);
    expect(await (await one.post({ chatId: 'c', traceId, decisions: {} })).text()).toContain('No run');
  });

  test('a run that nobody reads ends, and one that is read goes on', async () => {
    const model = handFedModel();
    const [one, other] = await servers({ model, limits: { unread: 600 } });
    await (await one.ask('read')).body.cancel();
    const frames = framesOf(await other.get('read'));
    await (await one.ask('unread')).body.cancel();
    await expect.poll(() => one.finished).toMatchObject([{ chatId: 'unread', outcome: 'aborted' }]);
    await sleep(600);
    model.replies[0].next('Still here');
    model.replies[0].complete();
    expect(answerIn(await frames)).toBe('Still here');
  });

  test('a chat goes on at the other server, until it is deleted with its frames and its pause', async () => {
    const agent = payingAgent();
    const [one, other] = await servers(agent);
    const [{ eventId }] = await framesOf(one.say('First'));
    const decide = await pauseOn(other);
    expect(toldTo(agent.model)[0]).toBe('First');
    expect((await one.messages()).map(({ role }) => role)).toEqual([
      'user',
      'assistant',
      'user',
      'assistant',
    ]);
    expect(await one.messages('c', { user: 'eve' })).toEqual([]);
    await one.erase('c', { user: 'eve' });
    expect(await other.messages()).toHaveLength(4);

    expect((await one.erase('c')).status).toBe(204);
    expect(await other.messages()).toEqual([]);
    expect((await other.get('c', { 'last-event-id': eventId })).status).toBe(204);
    expect((await other.post(decide(true))).status).toBe(409);
  });

  test('a message that is posted many times at once is answered once, for all', async () => {
    const model = handFedModel();
    const [one, other] = await servers({ model });
    const responses = await Promise.all([one, other, one, other].map((server) => server.say('m')));
    await expect.poll(() => model.replies).toHaveLength(1);
    model.say('Once');
    model.end();
    for (const response of responses) expect(answerIn(await framesOf(response))).toBe('Once');
    expect(await one.messages()).toMatchObject([{ id: 'm' }, { content: 'Once' }]);
  });

  test('an owner has only so many runs, on all servers together', async () => {
    const model = handFedModel();
    const [one, other] = await servers({ model, limits: { runsPerOwner: 2 } });
    await one.ask('a');
    const frames = framesOf(await other.ask('b'));
    expect((await one.ask('c')).status).toBe(429);
    expect((await one.get('c')).status).toBe(204);
    model.say('Done');
    model.end();
    await frames;
    expect((await one.ask('c')).status).toBe(200);
    expect((await other.ask('c', { user: 'eve' })).status).toBe(200);
    expect((await other.ask('a')).status, 'a new message takes the place of its run').toBe(200);
    await Promise.all([one.cancel('a'), one.cancel('c'), one.cancel('c', { user: 'eve' })]);
  });

  test('a reply that ended while nobody was reading is replayed once', async () => {
    const model = handFedModel();
    const [one, other] = await servers({ model });
    const response = await one.ask('c');
    model.say('One');
    await readUntil(response, 'One');
    model.say(' two');
    model.end();
    await one.handle.close();
    expect(answerIn(await framesOf(other.get('c')))).toBe('One two');
    expect((await other.get('c')).status).toBe(204);
  });

  test('a tool that blocks the event loop for most of a lease fails no run', async () => {
    const model = handFedModel();
    const [one, other] = await servers({ model, limits: { lease: 3000 } });
    const readers = [framesOf(await one.ask('c')), framesOf(await other.get('c'))];
    await settleDown(model.say('One'));
    blockFor(1700);
    model.say(' two');
    model.end();
    expect((await Promise.all(readers)).map(answerIn)).toEqual(['One two', 'One two']);
    expect([...one.errors, ...other.errors]).toEqual([]);
  });
}
