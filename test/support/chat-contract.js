import { throwError } from 'rxjs';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test } from 'vitest';
import { POSTS } from '../stored/payments.js';
import { calling } from './calls.js';
import { answerIn, backend, framesOf, handFedModel, toldTo } from './chats.js';
import { pauseOn, payingAgent, withoutIds } from './store-contract.js';

/** What each protocol's client adds to a message to ask for a new reply. */
const REGENERATE = {
  stepstream: { regenerate: true },
  'ai-sdk': { trigger: 'regenerate-message' },
  'ag-ui': { runId: 'another' },
};

/** And what it adds to make a POST one of a kind. */
const unique = (protocol) => ({ [protocol === 'ag-ui' ? 'runId' : 'postId']: crypto.randomUUID() });

const numbered = () => scriptedModel((_, index) => `Reply ${index + 1}`);
const textIn = (frames) => withoutIds(frames).flatMap(({ part, text }) => (part ? text : []));

/** What a chat must do wherever it is kept. `connect` gives the `store` and any `history` of two servers. */
export function chatContract(connect) {
  /** Each test has an owner of its own, so the data need not start empty. */
  async function servers(options) {
    const owner = crypto.randomUUID();
    const shared = await connect();
    return shared.map((each) => backend({ ...options, ...each, owner: () => owner }));
  }

  describe.each(Object.keys(POSTS))('a message that is posted again, in %s', (protocol) => {
    const send = (server, id, { text = id, ...rest } = {}) =>
      framesOf(server.post({ ...POSTS[protocol](id, text), ...rest }));

    test('gets its reply again, and changes nothing', async () => {
      const model = numbered();
      const [one, other] = await servers({ model, protocol });
      const replies = [];
      for (const id of ['m1', 'm2', 'm3']) replies.push(await send(one, id));
      const before = await one.messages('chat');
      for (const index of [2, 0]) {
        const again = await send(other, `m${index + 1}`);
        expect(textIn(again)).toEqual([`Reply ${index + 1}`]);
        expect([again[0], again.at(-1)]).toMatchObject(
          withoutIds([replies[index][0], replies[index].at(-1)]),
        );
      }
      expect(await one.messages('chat')).toEqual(before);
      expect([model.requests.length, other.finished]).toEqual([3, []]);
    });

    test('does not stop the reply to a later one', async () => {
      const model = handFedModel();
      const [one, other] = await servers({ model, protocol });
      const first = framesOf(await one.post(POSTS[protocol]('m1', 'm1')));
      model.say('First');
      model.end();
      await first;
      const second = framesOf(await one.post(POSTS[protocol]('m2', 'm2')));
      expect(textIn(await send(other, 'm1'))).toEqual(['First']);
      model.say('Second');
      model.end();
      expect(textIn(await second)).toEqual(['Second']);
    });

    test('is regenerated if the client says so, and edited if it differs', async () => {
      const model = numbered();
      const [one, other] = await servers({ model, protocol });
      for (const id of ['m1', 'm2']) await send(one, id);
      expect(textIn(await send(other, 'm1', REGENERATE[protocol]))).toEqual(['Reply 3']);
      expect(textIn(await send(one, 'm1')), 'the first post, come late').toEqual(['Reply 3']);
      expect(textIn(await send(one, 'm1', { text: 'Edited' }))).toEqual(['Reply 4']);
      expect(await one.messages('chat')).toHaveLength(2);
    });

    test.each([
      ['an edit removed it', (server) => send(server, 'm1', { text: 'Edited' })],
      ['it was edited', (server) => send(server, 'm2', { text: 'Edited' })],
      ['its chat was deleted', (server) => server.erase('chat')],
      [
        'its chat was deleted twice',
        async (server) => {
          await server.erase('chat');
          await send(server, 'm3');
          await server.erase('chat');
        },
      ],
    ])('is refused after %s, unless the client means it', async (_, change) => {
      const model = numbered();
      const [one, other] = await servers({ model, protocol });
      for (const id of ['m1', 'm2']) await send(one, id);
      await change(one);
      const before = [await one.messages('chat'), model.requests.length];
      const refused = await other.post(POSTS[protocol]('m2', 'm2'));
      expect(refused.status).toBe(protocol === 'ag-ui' ? 200 : 409);
      expect(await refused.text()).toContain('was sent before');
      expect([await one.messages('chat'), model.requests.length]).toEqual(before);
      for (const meant of [REGENERATE[protocol], unique(protocol)]) {
        await send(one, 'm2', { text: 'Other', ...unique(protocol) });
        await send(other, 'm2', meant);
        expect(toldTo(model).at(-1)).toBe('m2');
      }
    });

    test('to regenerate it does not cut the turns that came since', async () => {
      const model = numbered();
      const [one, other] = await servers({ model, protocol });
      await send(one, 'm1');
      await send(one, 'm1', REGENERATE[protocol]);
      await send(one, 'm2');
      expect(textIn(await send(other, 'm1', REGENERATE[protocol]))).toEqual(['Reply 2']);
      expect(await one.messages('chat')).toHaveLength(4);
      const meant = { ...REGENERATE[protocol], ...unique(protocol) };
      for (const server of [one, other]) expect(textIn(await send(server, 'm1', meant))).toEqual(['Reply 4']);
      expect(await one.messages('chat')).toHaveLength(2);
    });

    test('to regenerate it stops its running reply, and copies of both POSTs follow the new one', async () => {
      const model = handFedModel();
      const [one, other] = await servers({ model, protocol });
      const first = POSTS[protocol]('m1', 'm1');
      const second = { ...first, ...REGENERATE[protocol] };
      await one.post(first);
      const responses = [await other.post(second), await one.post(second), await one.post(first)];
      expect(model.replies).toHaveLength(2);
      model.say('Anew');
      model.end();
      for (const response of responses) expect(textIn(await framesOf(response))).toEqual(['Anew']);
    });

    test('is answered anew if its reply failed or was stopped, but only while it is the last', async () => {
      const model = handFedModel();
      const replies = [
        () => throwError(() => new Error('Down')),
        model,
        () => throwError(() => new Error('Down')),
      ];
      const [one, other] = await servers({ model: () => (replies.shift() ?? (() => ['Fine']))(), protocol });
      await send(one, 'm1');
      await other.post(POSTS[protocol]('m1', 'm1'));
      await one.cancel('chat');
      await send(one, 'm1');
      expect(replies).toEqual([]);
      await send(one, 'm2');
      expect(JSON.stringify(await send(other, 'm1'))).toContain('could not finish');
      expect(JSON.stringify(await one.messages('chat'))).toContain('Fine');
    });
  });

  test('a message that is posted again leaves its pause open, and asks for the decision again', async () => {
    const paid = [];
    const [one, other] = await servers(payingAgent(paid));
    const [first, again] = [await framesOf(one.say('m')), await framesOf(other.say('m'))];
    const [{ traceId }, { pending }] = [first[0], first.at(-2)];
    expect([again[0], again.at(-2)]).toMatchObject([{ traceId }, { pending }]);
    const decision = { chatId: 'c', traceId, decisions: { [pending[0].id]: true } };
    expect(answerIn(await framesOf(one.post(decision)))).toBe('Result: paid 1');
    expect(answerIn(await framesOf(other.say('m')))).toBe('Result: paid 1');
    expect(paid).toHaveLength(1);
  });

  test('a deleted chat does not come back with the post of a tab that still shows it', async () => {
    const model = numbered();
    const [one, other] = await servers({ model });
    await framesOf(one.say('m1', 'A secret'));
    const shown = await one.messages();
    await other.erase('c');
    expect(await one.messages()).toEqual([]);
    await framesOf(one.post({ chatId: 'c', messages: [...shown, { role: 'user', content: 'Hello' }] }));
    expect(toldTo(model)).toEqual(['Hello']);
    expect(JSON.stringify(await other.messages())).not.toContain('secret');
  });

  test('a pause is recorded as it would stand if it were dropped', async () => {
    const agent = payingAgent();
    const [one, other] = await servers(agent);
    await pauseOn(one);
    await framesOf(other.say('Never mind'));
    expect(toldTo(agent.model)).toEqual(['Hi', expect.stringMatching(/not run/i), 'Never mind']);
  });

  describe('a message that is held up before it takes the chat', () => {
    /** Posts `First` to a server whose `context` waits, for longer than a tick, until `release` is called. */
    async function heldUp(model) {
      const [shared, alsoShared] = await connect();
      const owner = crypto.randomUUID();
      let thaw;
      const context = () => new Promise((resolve) => (thaw = resolve));
      const slow = backend({ model, ...shared, owner: () => owner, context, limits: { unread: 200 } });
      const response = slow.say('First');
      await expect.poll(() => thaw).toBeDefined();
      await new Promise((resume) => setTimeout(resume, 60));
      const release = () => {
        thaw({});
        return response;
      };
      return { other: backend({ model, ...alsoShared, owner: () => owner }), release };
    }

    test('is answered if nothing came since', async () => {
      const { release } = await heldUp(numbered());
      expect(answerIn(await framesOf(release()))).toBe('Reply 1');
    });

    test.each([
      ['a later turn', (other) => framesOf(other.say('Second'))],
      ['a deletion', (other) => other.erase('c')],
    ])('is not put after %s', async (_, change) => {
      const { other, release } = await heldUp(numbered());
      await change(other);
      const before = await other.messages();
      expect([(await release()).status, await other.messages()]).toEqual([409, before]);
    });

    test.each([
      [[], 409],
      [['First'], 200],
    ])('does not stop a later run, after %j', async (retried, status) => {
      const model = handFedModel();
      const { other, release } = await heldUp(model);
      for (const id of retried) await other.say(id);
      const second = framesOf(await other.say('Second'));
      expect((await release()).status).toBe(status);
      model.say('Whole');
      model.end();
      expect(answerIn(await second)).toBe('Whole');
    });
  });

  test('a request to stop one run leaves any other alone', async () => {
    const [{ store }] = await connect();
    const key = { chat: crypto.randomUUID(), run: 'later' };
    const lifetimes = { lease: 60_000, keepFrames: 1000 };
    await store.start(key, 'digest', lifetimes, 'ann');
    expect(await store.cancel(key.chat, 'earlier')).toBeUndefined();
    expect(await store.renew(key, lifetimes)).toMatchObject({ isCancelled: false });
    expect(await store.cancel(key.chat, 'later')).toBe('later');
  });

  test('a server that is frozen past its lease, at any point of a run, writes nothing more', async () => {
    const [shared, alsoShared] = await connect();
    const owner = crypto.randomUUID();
    const other = backend({ model: () => ['Later reply'], ...alsoShared, owner: () => owner });

    /** Gives whether the run came as far as that call. Calls count from when the server takes the chat. */
    async function freezeAt(point) {
      const chatId = `frozen at ${point}`;
      let calls, thaw, frozen, hasFrozen;
      const freezing = new Promise((resolve) => (hasFrozen = resolve));
      const gated =
        (target, name) =>
        async (...values) => {
          if (calls !== undefined && ++calls === point) {
            frozen = new Promise((resolve) => (thaw = resolve));
            hasFrozen(true);
          }
          await frozen;
          if (name === 'start') calls ??= 0;
          // Its own timers, which a real freeze would stop, are too long to fire. Only the store's lease is short.
          return target[name](...values.map((value) => (value?.lease ? { ...value, lease: 1000 } : value)));
        };
      const gate = (target, names) => ({
        ...target,
        ...Object.fromEntries(names.map((name) => [name, gated(target, name)])),
      });
      const server = backend({
        model: scriptedModel([calling('save'), 'Earlier reply']),
        tools: { save: () => 'Saved' },
        store: gate(shared.store, ['start', 'renew', 'takeSlot']),
        history: gate(shared.history ?? shared.store.history(60_000), ['read', 'append']),
        owner: () => owner,
        limits: { lease: 600_000 },
      });
      const say = ({ post }, content) => framesOf(post({ chatId, messages: [{ role: 'user', content }] }));
      const earlier = say(server, 'Earlier');
      if (!(await Promise.race([freezing, earlier.then(() => false)]))) return false;
      await say(other, 'Later');
      const before = await other.messages(chatId);
      expect(before.at(-1).content).toBe('Later reply');
      thaw();
      await earlier;
      await server.handle.close();
      expect(await other.messages(chatId)).toEqual(before);
      return true;
    }
    const reached = await Promise.all(Array.from({ length: 20 }, (_, index) => freezeAt(index + 1)));
    expect([reached[0], reached.at(-1)]).toEqual([true, false]);
  });
}
