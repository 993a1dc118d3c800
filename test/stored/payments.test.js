import { readFileSync } from 'node:fs';
import { lastValueFrom } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { AGENTS, stored as copyOf } from '../support/agents.js';
import { backend, framesOf } from '../support/chats.js';
import { calling, payingAgent, SPELLINGS } from './payments.js';

const stored = (name) => JSON.parse(readFileSync(new URL(`6317b0a/${name}.json`, import.meta.url), 'utf8'));
const user = (content) => ({ role: 'user', content });
const approving = ({ pending }) => Object.fromEntries(pending.map(({ id }) => [id, true]));

test.each(Object.entries(stored('timed-out.messages')))(
  'a payment that timed out, saved as %s with no key, is held once in every spelling',
  async (_name, messages) => {
    for (const spelling of Object.values(SPELLINGS)) {
      const { agent, ran } = payingAgent([spelling, 'Held', spelling, 'Paid']);
      const chat = [user('Pay'), ...messages, user('Go on')];
      chat.push(...(await lastValueFrom(agent.run(chat))).messages, user('Pay anyway'));
      expect(ran).toEqual([]);
      await agent.ask(chat);
      expect(ran).toEqual(['pay 5']);
    }
  },
);

describe('a snapshot of version 2', () => {
  const snapshots = stored('paying.snapshots');

  test.each(AGENTS)('of %s holds its payment, and no more', async (name, create) => {
    const script = [SPELLINGS['quoted-number'], calling('note', '{"input":"a"}'), SPELLINGS.plain, 'Done'];
    const { agent, ran } = payingAgent(script, { create });
    const end = await lastValueFrom(agent.resume(snapshots[name], approving(snapshots[name])));
    expect([end.answer, ran]).toEqual(['Done', ['mail Bob', 'note a', 'pay 5']]);
  });

  test('still holds it after the next pause', async () => {
    const { agent, ran } = payingAgent([calling('mail', '{"input":"Cy"}'), SPELLINGS.plain, 'Done']);
    const paused = await lastValueFrom(agent.resume(snapshots.createAgent, approving(snapshots.createAgent)));
    await lastValueFrom(agent.resume(copyOf(paused.snapshot), approving(paused)));
    expect(ran).toEqual(['mail Bob', 'mail Cy']);
  });

  test("holds a paused sub-agent's side effects, for it and for its parent", async () => {
    const script = [SPELLINGS.namespace, calling('note', '{"input":"a"}'), 'Done'];
    const { agent, ran } = payingAgent(script, { clerkReplies: [SPELLINGS.plain, 'Over'] });
    const end = await lastValueFrom(agent.resume(snapshots.subAgent, approving(snapshots.subAgent)));
    expect([end.answer, ran]).toEqual(['Done', ['mail Bob']]);
    expect(end.messages[1].childEffects).toMatchObject([
      { action: 'note', isUnknown: false },
      { action: 'pay', isUnknown: true },
      { action: 'mail', isUnknown: false },
    ]);
  });
});

test.each([
  ['the next message', { messages: [{ id: 'm2', ...user('Go on') }] }],
  ['Regenerate', { regenerate: true, messages: [{ id: 'm1', ...user('Message 1') }] }],
])("a payment in a chat's record with no key is held on %s", async (_name, body) => {
  const { redis } = stored('stepstream.chats')['timed-out'];
  const [, entries] = Object.values(redis).find(([type]) => type === 'list');
  const history = {
    read: () => [...entries],
    append: (_chat, position, entry) => position === entries.length && entries.push(entry) > 0,
    delete() {},
  };
  const { agent, model, ran } = payingAgent([SPELLINGS.plain, 'Held']);
  await framesOf(backend({ agent, history }).post({ chatId: 'chat', ...body }));
  expect([ran, model.requests[1].messages.at(-1).content]).toEqual([
    [],
    expect.stringContaining('Not run again'),
  ]);
});
