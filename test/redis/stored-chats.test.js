import { readFileSync } from 'node:fs';
import { redisStore } from 'stepstream/server';
import { afterAll, describe, expect, test } from 'vitest';
import { payingAgent, POSTS } from '../stored/payments.js';
import { agentFor, SCENARIOS } from '../stored/scenarios.js';
import { backend, framesIn, framesOf } from '../support/chats.js';
import { connectTo, startRedis } from '../support/redis.js';

const redis = await startRedis();
const client = await connectTo(redis.url);
afterAll(() => {
  client.destroy();
  redis.child.kill('SIGKILL');
});

const recording = (path) => JSON.parse(readFileSync(`test/stored/${path}`, 'utf8'));
const withoutEventIds = (frames) => frames.map(({ eventId: _id, ...frame }) => frame);

/** A server on a Redis that holds just these keys. */
async function serverOn(keys, protocol, agent) {
  await client.flushAll();
  for (const [key, [type, value]] of Object.entries(keys)) {
    if (type === 'hash') await client.hSet(key, value);
    else if (type === 'list') await client.rPush(key, value);
    else for (const [id, fields] of value) await client.sendCommand(['XADD', key, id, ...fields]);
  }
  return backend({ agent, protocol, owner: () => 'owner', store: redisStore(client) });
}

/** The approval that each protocol's client posts, having read these frames. */
const APPROVALS = {
  stepstream: ({ chatId }, frames) => ({
    chatId,
    traceId: frames[0].traceId,
    decisions: { [frames.at(-2).pending[0].id]: true },
  }),
  'ai-sdk'({ id, messages }, frames) {
    const { toolCallId, approvalId } = frames.find(({ type }) => type === 'tool-approval-request');
    const part = { type: 'dynamic-tool', toolCallId, approval: { id: approvalId, approved: true } };
    return { id, messages: [...messages, { id: frames[0].messageId, role: 'assistant', parts: [part] }] };
  },
  'ag-ui'(body, frames) {
    const [{ id: interruptId }] = frames.at(-1).outcome.interrupts;
    return { ...body, resume: [{ interruptId, status: 'resolved', payload: { approved: true } }] };
  },
};

test.each(Object.keys(APPROVALS))(
  'a pause that 0.1.0 left in Redis resumes once, in %s',
  async (protocol) => {
    const stored = recording(`e1ac507/${protocol}.redis.json`);
    const { agent, ran, asked } = agentFor(SCENARIOS.anthropic, [SCENARIOS.anthropic.answer]);
    const server = await serverOn({ [stored.key]: ['hash', stored.hash] }, protocol, agent);
    const approval = APPROVALS[protocol](stored.body, framesIn(stored.frames));

    expect(await (await server.post(approval)).text()).toContain('Bought');
    expect(JSON.stringify(asked[0])).toMatch(/first-signature.*second-signature/);
    await (await server.post(approval)).text();
    expect(ran).toEqual(['pay it']);
    expect(JSON.stringify(await server.messages('chat'))).toMatch(/Buy it.*pay done.*Bought/);
    expect(server.errors).toEqual([]);
  },
);

describe.each(Object.keys(APPROVALS))('in %s', (protocol) => {
  const approvalOf = ({ body, frames }) => APPROVALS[protocol](body, framesIn(frames));

  describe.each(Object.entries(recording(`6317b0a/${protocol}.chats.json`)))(
    'the chat "%s" of 6317b0a',
    (name, { posts, loaded, redis: keys }) => {
      test('loads unchanged, goes on from any of its event ids, and knows a duplicate', async () => {
        const { agent, model } = payingAgent([]);
        const server = await serverOn(keys, protocol, agent);
        expect(await server.messages('chat')).toEqual(loaded);
        const frames = framesIn(posts.at(-1).frames);
        for (const [index, { eventId }] of frames.entries()) {
          const rest = await framesOf(server.get('chat', { 'last-event-id': eventId }));
          expect(withoutEventIds(rest)).toEqual(withoutEventIds(frames.slice(index + 1)));
        }
        for (const { body } of posts) await framesOf(server.post(body));
        expect([await server.messages('chat'), model.requests]).toEqual([loaded, []]);
      });

      test.runIf(name.startsWith('paused'))('resumes once', async () => {
        const { agent, ran } = payingAgent(['Mailed'], { clerkReplies: ['Sent'] });
        const server = await serverOn(keys, protocol, agent);
        expect(await (await server.post(approvalOf(posts.at(-1)))).text()).toContain('Mailed');
        await (await server.post(approvalOf(posts.at(-1)))).text();
        expect([ran, server.errors]).toEqual([['mail Bob'], []]);
        expect(JSON.stringify(await server.messages('chat'))).toMatch(/Message 1.*Bob.*Mailed/);
      });
    },
  );

  describe('a chat that e1ac507 paused', () => {
    const { posts, redis: keys } = recording(`e1ac507/${protocol}.chat.json`);
    // In its own protocol, a client posted only the text of an earlier reply.
    const look = protocol === 'stepstream' ? '' : 'look heron done.*';
    const WHOLE = new RegExp(
      `iVBORw0KGgo=.*${look}It is a heron.*Tell Bob.*note first done.*note second done`,
    );
    const open = async () => {
      const { agent, model, ran } = payingAgent(['Next', 'Last']);
      const server = await serverOn(keys, protocol, agent);
      const say = (id, text) => framesOf(server.post(POSTS[protocol](id, text)));
      const loaded = async () => JSON.stringify(await server.messages('chat'));
      return { server, say, loaded, ran, told: () => JSON.stringify(model.requests.at(-1).messages) };
    };

    test('loads whole with its approval, before the decision and after it', async () => {
      const { server, say, loaded, ran, told } = await open();
      const before = await loaded();
      expect(before).toMatch(WHOLE);
      expect(before).toMatch(/note first done.*"mail"/);
      expect(before).toMatch(/"pending"|approval-requested|"interrupts"/);
      expect(await loaded()).toBe(before);
      await framesOf(server.post(approvalOf(posts.at(-1))));
      await say('m3', 'Thanks');
      for (const text of [told(), await loaded()])
        expect(text).toMatch(new RegExp(`${WHOLE.source}.*Done.*Next.*Thanks`));
      expect([ran, server.errors]).toEqual([['mail Bob'], []]);
    });

    test('tells the model what was done if it is stopped, or gets a new message', async () => {
      // AG-UI takes no message while an interrupt is open.
      for (const isStopped of protocol === 'ag-ui' ? [true] : [true, false]) {
        const { server, say, ran, told } = await open();
        if (isStopped) await server.cancel('chat');
        await say('m3', 'Never mind');
        expect(told()).toMatch(WHOLE);
        expect(told()).toMatch(/note second done.*not run.*Never mind/i);
        expect(ran).toEqual([]);
      }
    });

    test.each([true, false])('knows the duplicates of its POSTs (loaded first: %s)', async (isLoaded) => {
      const { server, loaded, ran } = await open();
      if (isLoaded) await loaded();
      const repeat = async () => {
        for (const { body } of posts) expect(await (await server.post(body)).text()).toMatch(/heron|Bob/);
      };
      await repeat();
      await framesOf(server.post(approvalOf(posts.at(-1))));
      const before = await loaded();
      await repeat();
      expect([await loaded(), ran, server.finished.length]).toEqual([before, ['mail Bob'], 1]);
    });

    test('is regenerated by a tab whose ids it does not have', async () => {
      const { server, loaded, told } = await open();
      await loaded();
      await server.cancel('chat');
      const regenerate = { regenerate: true, trigger: 'regenerate-message', runId: 'another' };
      await framesOf(server.post({ ...posts.at(-1).body, ...regenerate }));
      expect(told()).toMatch(/heron.*still stands.*Tell Bob/);
      expect(told().match(/Tell Bob/g)).toHaveLength(1);
    });

    test("keeps the client's ids, so that an edit replaces its turn", async () => {
      const { server, say, told } = await open();
      await framesOf(server.post(approvalOf(posts.at(-1))));
      const { id } = (await server.messages('chat')).findLast(({ role }) => role === 'user');
      // A decision in our own protocol comes with no messages.
      expect(id === posts.at(-1).body.messages.at(-1).id).toBe(protocol !== 'stepstream');
      await say(id, 'Tell Ann');
      expect(told()).toMatch(/heron.*still stands.*note first done.*Tell Ann/);
      expect(told()).not.toContain('Tell Bob');
    });
  });
});
