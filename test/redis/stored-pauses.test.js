import { readFileSync } from 'node:fs';
import { redisStore } from 'stepstream/server';
import { afterAll, expect, test } from 'vitest';
import { agentFor, SCENARIOS } from '../stored/scenarios.js';
import { backend, framesIn } from '../support/chats.js';
import { connectTo, startRedis } from '../support/redis.js';

const redis = await startRedis();
const client = await connectTo(redis.url);
afterAll(() => {
  client.destroy();
  redis.child.kill('SIGKILL');
});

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
    const stored = JSON.parse(readFileSync(`test/stored/e1ac507/${protocol}.redis.json`, 'utf8'));
    await client.flushAll();
    await client.hSet(stored.key, stored.hash);
    const { agent, ran, asked } = agentFor(SCENARIOS.anthropic, [SCENARIOS.anthropic.answer]);
    const server = backend({ agent, protocol, owner: () => 'owner', store: redisStore(client) });
    const approval = APPROVALS[protocol](stored.body, framesIn(stored.frames));

    expect(await (await server.post(approval)).text()).toContain('Bought');
    expect(JSON.stringify(asked[0])).toMatch(/first-signature.*second-signature/);
    await (await server.post(approval)).text();
    expect(ran).toEqual(['pay it']);
    expect(JSON.stringify(await server.messages('chat'))).toMatch(/Buy it.*pay done.*Bought/);
    expect(server.errors).toEqual([]);
  },
);
