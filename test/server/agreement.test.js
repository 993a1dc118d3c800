import { HttpAgent } from '@ag-ui/client';
import { defineTool } from 'stepstream';
import { clientTool } from 'stepstream/adapters';
import { agentTool, createAgent } from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test, vi } from 'vitest';
import { chatOptions } from '../../examples/recipes/use-chat.js';
import { calling, gatedTools } from '../support/calls.js';
import { fallibleModel, framesOf, toldTo } from '../support/chats.js';
import { AI_SDKS, openThread, serveChat, useChat } from '../support/front-ends.js';

// After any ordinary action, the client shows what the server holds, and nothing that it posted is dropped in silence.

const FAIL = new Error('Down');

/** A model with these replies and then numbered ones, and tools that say when they `ran`. */
function fixture(...replies) {
  const model = fallibleModel((index) => replies[index] ?? `Reply ${index + 1}`);
  const ran = [];
  const tool = (name, sensitive) =>
    defineTool({ name, description: '', sensitive, execute: () => ran.push(name) && `${name} done` });
  const tools = [tool('pay', true), tool('save', false), clientTool({ name: 'locate', description: '' })];
  return { options: { model, tools }, ran, requests: model.requests, told: () => toldTo(model) };
}

describe("AG-UI's client", () => {
  async function open(...replies) {
    const { options, ...rest } = fixture(...replies);
    const thread = await openThread(options);
    await thread.say('Go');
    const { agent } = thread;
    const answer = (entry) => ({
      resume: agent.pendingInterrupts.map(({ id }) => ({ interruptId: id, ...entry })),
    });
    return {
      ...thread,
      ...rest,
      approve: () => answer({ status: 'resolved', payload: { approved: true } }),
      dismiss: () => answer({ status: 'cancelled' }),
      agrees: async () => expect(agent.messages).toEqual(await thread.messages('t')),
    };
  }

  async function approveElsewhere({ api, messages, approve }) {
    await new HttpAgent({ url: api, threadId: 't', initialMessages: await messages('t') }).runAgent(
      approve(),
    );
  }

  describe.each([
    ['its run failed', [FAIL], (thread) => thread.run(thread.approve()), ['pay']],
    ['it was stopped', [], (thread) => thread.cancel('t'), []],
    ['another tab approved it', [], approveElsewhere, ['pay']],
  ])('with an interrupt that is gone, since %s', (_why, replies, close, ran) => {
    test.each([
      ['an approval', (thread) => thread.run(thread.approve()), 'RUN_ERROR'],
      ['a cancellation', (thread) => thread.run(thread.dismiss()), 'RUN_FINISHED'],
      ['a message', (thread) => thread.say('More', thread.approve()), 'RUN_FINISHED'],
      [
        'a regeneration',
        ({ agent, run, dismiss }) => (agent.setMessages(agent.messages.slice(0, 1)), run(dismiss())),
        'RUN_FINISHED',
      ],
    ])('is set free by %s, and runs no tool', async (_what, act, ending) => {
      const thread = await open(calling('pay'), ...replies);
      await close(thread);
      expect((await act(thread)).at(-1).type).toBe(ending);
      await thread.agrees();
      await thread.say('Next');
      await thread.agrees();
      expect([thread.told().at(-1), thread.ran]).toEqual(['Next', ran]);
    });
  });

  test('is given the interrupt that has followed its own, and keeps its instructions', async () => {
    const thread = await open(calling('pay'), calling(['pay', '{"input": "Bob"}']));
    await approveElsewhere(thread);
    thread.agent.messages.unshift({ id: 's', role: 'system', content: 'Be brief' });
    expect((await thread.run(thread.approve())).at(-1).type).toBe('RUN_ERROR');
    expect([thread.agent.messages[0].id, thread.ran]).toEqual(['s', ['pay']]);
    await thread.run(thread.approve());
    expect(thread.ran).toEqual(['pay', 'pay']);
  });

  test.each([
    ['approve', ['pay'], 'pay done'],
    ['dismiss', [], expect.stringContaining('refused')],
  ])('posts a message as it answers with %s, and no other call runs', async (how, ran, result) => {
    const thread = await open(calling('pay', 'save'));
    await thread.say('More', thread[how]());
    expect(thread.told()).toEqual(['Go', result, expect.stringMatching(/Not run|Skipped/), 'More']);
    expect([thread.ran, thread.requests.length, thread.errors]).toEqual([ran, 2, []]);
    expect(thread.finished.map(({ outcome }) => outcome)).toEqual(['paused', 'aborted', 'answered']);
    await thread.agrees();
  });

  test("posts a message with an approval of a sub-agent's call", async () => {
    const child = fixture(calling('pay'));
    const kid = agentTool(createAgent(child.options), { name: 'kid', description: '' });
    const parent = fixture(calling(['kid', '{"input": "Pay"}']));
    const { agent, say } = await openThread({ ...parent.options, tools: [kid] });
    await say('Go');
    const [{ id: interruptId }] = agent.pendingInterrupts;
    await say('More', { resume: [{ interruptId, status: 'resolved', payload: { approved: true } }] });
    expect([child.ran, child.requests.length, parent.told().at(-1)]).toEqual([['pay'], 1, 'More']);
    expect(agent.messages).toContainEqual(expect.objectContaining({ content: 'pay done' }));
  });

  test('a retry of an approval with a message follows it, and stops no tool', async () => {
    const { tools, started, end } = gatedTools('pay');
    const { options, told } = fixture(calling('pay'));
    const { agent, say, post } = await openThread({ ...options, tools });
    await say('Go');
    const [{ id: interruptId }] = agent.pendingInterrupts;
    const resume = [{ interruptId, status: 'resolved', payload: { approved: true } }];
    const messages = [...agent.messages, { id: 'm', role: 'user', content: 'More' }];
    const first = post({ threadId: 't', runId: 'r', messages, resume });
    await expect.poll(() => started).toEqual(['pay']);
    const second = await post({ threadId: 't', runId: 'r', messages, resume });
    await end('pay');
    for (const response of [first, second])
      expect((await framesOf(response)).at(-1).result.answer).toBe('Reply 2');
    expect(told()).toEqual(['Go', 'pay done', 'More']);
  });

  test('an approval that comes with an edit runs nothing', async () => {
    const thread = await open(calling('pay'));
    thread.agent.setMessages([{ ...thread.agent.messages[0], content: 'Stay' }]);
    await thread.run(thread.approve());
    expect([thread.told(), thread.ran]).toEqual([['Stay'], []]);
  });

  test.each([
    ['before', [0, 1]],
    ['after', [1, 0]],
  ])("posts one tool's result %s a message", async (_where, order) => {
    const thread = await open(calling('locate', ['locate', '{"input": "again"}'], 'save'));
    const toolCallId = thread.agent.messages.at(-1).toolCalls[0].id;
    const added = [
      { id: 'r', role: 'tool', toolCallId, content: 'Cork' },
      { id: 'm', role: 'user', content: 'More', metadata: { page: 2 } },
    ];
    thread.agent.addMessages(order.map((at) => added[at]));
    await thread.run();
    expect(thread.told()).toEqual([
      'Go',
      'Cork',
      expect.stringMatching(/may have/),
      expect.stringMatching(/Not run/),
      'More',
    ]);
    expect([thread.ran, thread.agent.messages.at(-2)]).toEqual([[], added[1]]);
    await thread.agrees();
  });

  test('is told to regenerate a reply that failed partway', async () => {
    const thread = await open(calling('save'), FAIL);
    expect((await thread.run()).at(-1).message).toMatch(/failed.*Regenerate/);
    await thread.agrees();
  });
});

describe.each(AI_SDKS)('useChat %i', (_major, sdk) => {
  async function open(...replies) {
    const { options, ...rest } = fixture(...replies);
    const server = await serveChat(options);
    const bodies = [];
    let isOffline = false;
    const send = (url, init) => {
      if (isOffline) throw new TypeError('Offline');
      bodies.push(JSON.parse(init.body));
      return fetch(url, init);
    };
    const transport = new sdk.DefaultChatTransport({ api: server.api, fetch: send });
    const chat = useChat(sdk, server.api, { transport });
    return {
      ...server,
      ...rest,
      chat,
      bodies,
      call: () => chat.lastMessage.parts.find(({ toolCallId }) => toolCallId),
      agrees: async () => expect(await server.messages()).toEqual(chat.messages),
      lose: async (message) => {
        isOffline = true;
        await chat.sendMessage(message);
        isOffline = false;
      },
    };
  }

  test("posts a tool's result with a message", async () => {
    const { chat, call, told, ran, messages } = await open(calling('locate', 'save'));
    await chat.sendMessage({ text: 'Go' });
    await chat.addToolOutput({ tool: 'locate', toolCallId: call().toolCallId, output: 'Cork' });
    await chat.sendMessage({ text: 'More' });
    expect([told(), ran]).toEqual([['Go', 'Cork', expect.stringMatching(/Not run/), 'More'], []]);
    expect((await messages())[1].parts[1]).toMatchObject({ state: 'output-available', output: 'Cork' });
  });

  test('a message cancels a call, even if its approval was never sent', async () => {
    const { chat, call, ran, messages } = await open(calling('pay'));
    await chat.sendMessage({ text: 'Go' });
    Object.assign(call(), { state: 'approval-responded', approval: { ...call().approval, approved: true } });
    await chat.sendMessage({ text: 'No' });
    expect([(await messages())[1].parts[1].errorText, ran]).toEqual([expect.stringMatching(/^Not run/), []]);
  });

  test('messages and edits whose POSTs failed come with the next', async () => {
    const { chat, lose, agrees, told } = await open();
    await chat.sendMessage({ text: 'A' });
    await lose({ text: 'B' });
    await lose({ text: 'C' });
    await chat.sendMessage({ text: 'D' });
    await agrees();
    expect(told().join(' ')).toMatch(/^A Reply 1 B\s+C\s+D$/);
    await lose({ text: 'Edited', messageId: chat.messages[0].id });
    await chat.sendMessage({ text: 'E' });
    await agrees();
    expect(told().join(' ')).toMatch(/^Edited\s+E$/);
  });

  test.each([
    ['deleted', ({ erase }) => erase('c'), []],
    ['edited', ({ post, bodies: [body] }) => framesOf(post(edit(body))), ['Edited']],
    ['replaced', ({ post, bodies: [body] }) => framesOf(post(edit(body))), ['Edited'], 'Second'],
  ])('a message that was %s elsewhere does not come back', async (_how, change, kept, second) => {
    const tab = await open();
    await tab.chat.sendMessage({ text: 'First' });
    if (second) await tab.chat.sendMessage({ text: second });
    // The tab never got its last reply.
    tab.chat.messages = tab.chat.messages.slice(0, -1);
    await change(tab);
    await tab.chat.sendMessage({ text: 'New' });
    const users = (await tab.messages()).filter(({ role }) => role === 'user');
    expect(users.map(({ parts }) => parts[0].text)).toEqual([...kept, 'New']);
  });

  test.each(['default', 'recipe'])(
    'an edit with the same text is one, with the %s transport',
    async (kind) => {
      const tab = await open();
      const chat = kind === 'recipe' ? useChat(sdk, tab.api, await chatOptions(tab.api, 'c')) : tab.chat;
      for (const text of ['A', 'B']) await chat.sendMessage({ text });
      await chat.sendMessage({ text: 'A', messageId: chat.messages[0].id });
      expect([await tab.messages(), tab.requests.length]).toEqual([chat.messages, 3]);
    },
  );

  test("a proxy's retry of such an edit is a duplicate", async () => {
    const { chat, post, bodies, agrees, requests } = await open();
    await chat.sendMessage({ text: 'A' });
    await chat.sendMessage({ text: 'A', messageId: chat.messages[0].id });
    await framesOf(post(bodies[1]));
    await chat.sendMessage({ text: 'B' });
    await framesOf(post(bodies[1]));
    await agrees();
    expect(requests).toHaveLength(3);
  });

  test('a reload in an approved run gives valid messages', async () => {
    const { tools, started, end } = gatedTools('pay');
    const { api } = await serveChat({ model: scriptedModel([calling('pay'), 'Done']), tools });
    const first = useChat(sdk, api);
    await first.sendMessage({ text: 'Pay' });
    await first.addToolApprovalResponse({ id: first.lastMessage.parts[1].approval.id, approved: true });
    await expect.poll(() => started).toEqual(['pay']);
    const second = useChat(sdk, api, await chatOptions(api, 'c'));
    const resumed = second.resumeStream();
    await expect.poll(() => second.lastMessage.parts[1]?.state).toBe('input-available');
    await end('pay');
    await resumed;
    expect((await sdk.validateUIMessages(second))[1].parts[1].output).toBe('pay done');
  });

  test.each([
    ['a tool', [calling('save'), FAIL]],
    ['text', [{ text: 'Half' }]],
  ])('is told to regenerate a reply that it posts back with %s', async (_what, replies) => {
    const { chat, agrees } = await open(...replies);
    await chat.sendMessage({ text: 'Go' });
    await chat.sendMessage();
    expect(chat.error.message).toMatch(/regenerate it/i);
    await chat.regenerate();
    await agrees();
  });

  test.each([true, false])('loads names, metadata and the reason of approved: %s', async (approved) => {
    const { chat, call, agrees, finished } = await open(calling('pay'));
    const files = [
      { type: 'file', mediaType: 'image/png', url: 'data:image/png;base64,AAAA', filename: 'é.png' },
    ];
    await chat.sendMessage({ text: 'Go', files, metadata: { page: 2 } });
    await chat.addToolApprovalResponse({ id: call().approval.id, approved, reason: 'Because' });
    await vi.waitUntil(() => finished.length === 2 && chat.status === 'ready');
    expect(call().approval).toMatchObject({ approved, reason: 'Because' });
    await agrees();
  });
});

function edit(body) {
  return { ...body, messages: [{ ...body.messages[0], parts: [{ type: 'text', text: 'Edited' }] }] };
}
