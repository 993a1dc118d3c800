import { defineTool } from 'stepstream';
import { clientTool } from 'stepstream/adapters';
import { scriptedModel } from 'stepstream/testing';
import { expect, test, vi } from 'vitest';
import { calling } from '../support/calls.js';
import { framesOf, handFedModel } from '../support/chats.js';
import { openThread } from '../support/front-ends.js';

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

test("a reply's text and calls are one message", async () => {
  const model = scriptedModel([
    { text: 'Looking', ...calling(...[1, 2, 3].map((n) => ['look', `{"n":${n}}`])) },
    'Seen',
  ]);
  const { agent, say } = await openThread({ model, tools: { look: () => 'a heron' } });
  await say('Look');
  expect(agent.messages.filter(({ role }) => role === 'assistant')).toMatchObject([
    { content: 'Looking', toolCalls: [{}, {}, {}] },
    { content: 'Seen' },
  ]);
});

const posted = (name) => ({
  name,
  description: 'Of the page.',
  parameters: { type: 'object', properties: { zoom: { type: 'number' } } },
});

test.each([
  [undefined, ['look']],
  [['snap'], ['look', 'snap']],
  [true, ['look', 'snap', 'print']],
])('with postedTools: %j the model is offered %j, and context gets the rest', async (postedTools, names) => {
  const model = scriptedModel(['Hello']);
  const context = vi.fn();
  const { say } = await openThread({ model, tools: { look: () => '' }, postedTools, context });
  const rest = { context: [{ description: 'page', value: 'home' }], forwardedProps: { theme: 'dark' } };
  await say('Hi', { tools: ['look', 'snap', 'print'].map(posted), ...rest });
  expect(model.requests[0].tools.map((tool) => tool.function.name)).toEqual(names);
  expect(model.requests[0].tools[0].function.description).toBe('');
  expect(context.mock.calls[0][1].body).toMatchObject({ ...rest, state: {} });
});

test('a posted tool is left to the client, and its image reaches the model as an image', async () => {
  const model = scriptedModel([calling(['snap', '{"zoom": 2}']), 'A heron']);
  const { agent, say, run } = await openThread({ model, postedTools: true });
  const [toolCallId] = (await say('Look', { tools: [posted('snap')] })).at(-1).outcome.pendingToolCallIds;
  const content = [{ type: 'image', source: { type: 'data', value: 'AAAA', mimeType: 'image/png' } }];
  agent.addMessage({ id: 'r', role: 'tool', toolCallId, content });
  await run();
  const told = model.requests[1].messages.at(-1);
  expect(told.content).not.toContain('AAAA');
  expect(told.parts).toContainEqual({
    type: 'image',
    url: 'data:image/png;base64,AAAA',
    mediaType: 'image/png',
  });
  expect(agent.messages.filter(({ role }) => role === 'tool')).toMatchObject([{ id: 'r', content }]);
});

test('a posted result is never read, however many calls name it', async () => {
  const model = scriptedModel(['Hello']);
  const { post } = await openThread({ model });
  const toolCalls = Array.from({ length: 4000 }, () => ({
    id: 'a',
    function: { name: 'f', arguments: '{}' },
  }));
  const messages = [
    { id: '1', role: 'user', content: 'Hi' },
    { id: '2', role: 'assistant', toolCalls },
    { id: '3', role: 'tool', toolCallId: 'a', content: [{ type: 'text', text: 'x'.repeat(250_000) }] },
    { id: '4', role: 'user', content: 'More' },
  ];
  await framesOf(post({ threadId: 't', runId: 'r', messages }));
  expect(model.requests[0].messages.slice(1).map(({ content }) => content)).toEqual(['Hi', 'More']);
});
