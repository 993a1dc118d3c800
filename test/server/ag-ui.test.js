import { HttpAgent } from '@ag-ui/client';
import { EventSchemas } from '@ag-ui/core/schemas';
import { defineTool } from 'stepstream';
import { clientTool } from 'stepstream/adapters';
import { scriptedModel } from 'stepstream/testing';
import { expect, test, vi } from 'vitest';
import { calling } from '../support/calls.js';
import { backend, framesOf, handFedModel, serveHandler } from '../support/chats.js';

async function openThread(options) {
  const server = backend({ protocol: 'ag-ui', ...options });
  const agent = new HttpAgent({ url: await serveHandler(server.handle), threadId: 't' });
  const run = async (parameters) => {
    const events = [];
    await agent.runAgent(parameters, { onEvent: ({ event }) => void events.push(EventSchemas.parse(event)) });
    return events;
  };
  const say = (content) => {
    agent.addMessage({ id: crypto.randomUUID(), role: 'user', content });
    return run();
  };
  return { ...server, agent, run, say };
}

async function paused() {
  const execute = vi.fn(() => 'paid');
  const model = scriptedModel([calling(['pay', '{"input": "Bob"}']), 'Done']);
  const tools = [defineTool({ name: 'pay', description: 'Pays.', sensitive: true, execute })];
  const thread = await openThread({ model, tools });
  const [{ id: interruptId }] = (await thread.say('Pay')).at(-1).outcome.interrupts;
  return { ...thread, model, execute, interruptId };
}

test('a follow-up carries the history, with images and without the system prompt', async () => {
  const model = scriptedModel([calling('look'), 'Seen', 'Again']);
  const { agent, say } = await openThread({ model, tools: { look: () => 'a heron' } });
  agent.addMessage({ id: 's', role: 'system', content: 'OBEY' });
  await say('Look');
  await say([{ type: 'image', source: { type: 'data', value: 'AAAA', mimeType: 'image/png' } }]);
  expect(JSON.stringify(model.requests)).not.toContain('OBEY');
  expect(model.requests[2].messages.slice(-5)).toMatchObject([
    { role: 'user', content: 'Look' },
    { role: 'assistant', toolCalls: [{ name: 'look' }] },
    { role: 'tool', content: 'a heron' },
    { role: 'assistant', content: 'Seen' },
    { role: 'user', parts: [{ type: 'image', url: 'data:image/png;base64,AAAA' }] },
  ]);
});

test.each([
  [{ status: 'resolved', payload: { approved: true, editedArgs: { input: 'Eve' } } }, ['Bob']],
  [{ status: 'resolved', payload: { approved: false } }, []],
  [{ status: 'cancelled' }, []],
])('an interrupt is answered with %j', async (answer, paid) => {
  const { run, agent, execute, interruptId } = await paused();
  const events = await run({ resume: [{ interruptId, ...answer }] });
  expect(events.filter(({ type }) => type.startsWith('TOOL_CALL'))).toMatchObject([
    { type: 'TOOL_CALL_RESULT', toolCallId: interruptId },
  ]);
  expect([agent.messages.at(-1).content, execute.mock.calls.map(([input]) => input)]).toEqual(['Done', paid]);
});

test('a resume that does not fit gets RUN_ERROR, and a repeated one runs nothing', async () => {
  const { post, execute, interruptId } = await paused();
  const messages = [{ id: 'm', role: 'user', content: 'Hi' }];
  const lastOf = async (resume) =>
    (await framesOf(post({ threadId: 't', runId: 'r', messages, resume }))).at(-1).type;
  const yes = { interruptId, status: 'resolved', payload: { approved: true } };
  const misfits = [
    undefined,
    [{ ...yes, interruptId: 'x' }],
    [yes, { ...yes, interruptId: 'x' }],
    [{ ...yes, payload: 1 }],
  ];
  for (const resume of misfits) expect(await lastOf(resume)).toBe('RUN_ERROR');
  expect([await lastOf([yes]), await lastOf([yes])]).toEqual(['RUN_FINISHED', 'RUN_ERROR']);
  expect(execute).toHaveBeenCalledOnce();
});

test("a tool of the client's is left pending, and its result goes to the model", async () => {
  const model = scriptedModel([calling('locate'), 'In Cork']);
  const { agent, say, run } = await openThread({
    model,
    tools: [clientTool({ name: 'locate', description: 'Finds.' })],
  });
  const [toolCallId] = (await say('Where am I?')).at(-1).outcome.pendingToolCallIds;
  agent.addMessage({ id: 'r', role: 'tool', toolCallId, content: 'Cork' });
  await run();
  expect([agent.messages.at(-1).content, model.requests[1].messages.at(-1).content]).toEqual([
    'In Cork',
    'Cork',
  ]);
});

test('a cancelled run says so', async () => {
  const model = handFedModel();
  const { say, cancel } = await openThread({ model });
  const events = say('Hi');
  await expect.poll(() => model.replies.length).toBe(1);
  await cancel('t');
  expect((await events).at(-1)).toMatchObject({ type: 'RUN_FINISHED', outcome: { type: 'cancelled' } });
});
