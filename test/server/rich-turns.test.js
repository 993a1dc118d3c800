import { HttpAgent } from '@ag-ui/client';
import { lastValueFrom, scan } from 'rxjs';
import { defineTool, readSSE, reduceConversation } from 'stepstream';
import {
  agentTool,
  createAgent,
  createPlanExecuteAgent,
  createReActAgent,
  createReflexionAgent,
} from 'stepstream/agents';
import { memoryStore } from 'stepstream/server';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test } from 'vitest';
import { call, calling, finish, gatedTools } from '../support/calls.js';
import { backend, framesOf } from '../support/chats.js';
import { AI_SDKS, openThread, serveChat, useChat } from '../support/front-ends.js';

const SOURCE = { url: 'https://otters.test/', title: 'Otters' };
const PDF = 'data:application/pdf;base64,AAAA';
const tool = (name, execute, flags) => defineTool({ name, description: '', execute, ...flags });
const broken = tool('GADGET_broken', () => Promise.reject(new Error('SECRET')), {
  sideEffects: false,
  retries: 0,
});

/** A turn with all that a turn can hold. It pauses inside its sub-agent. A thought says PONDER, and a tool GADGET. */
function richAgent() {
  const child = createAgent({
    model: scriptedModel([
      { reasoning: 'PONDER', ...calling('GADGET_broken') },
      calling('GADGET_pay'),
      'GADGET paid',
    ]),
    tools: [broken, tool('GADGET_pay', () => ({ receipt: 77 }), { sensitive: true })],
  });
  async function* build() {
    yield { done: 1 };
    yield { done: 2 };
    return { files: ['GADGET'] };
  }
  const replies = [
    [
      { type: 'reasoning', text: 'PONDER' },
      { type: 'providerCall', id: 'p', name: 'GADGET_web', input: '{"q":"otters"}', result: ['GADGET hit'] },
      'Let me ',
      'see.',
      call(0, 'GADGET_broken'),
      finish('toolCall'),
    ],
    [
      call(0, 'GADGET_build'),
      call(1, 'GADGET_helper', '{"input":"Pay"}'),
      call(2, 'GADGET_mail'),
      finish('toolCall'),
    ],
    ['Otters ', { type: 'source', ...SOURCE }, 'swim', finish()],
  ];
  const tools = [
    broken,
    tool('GADGET_build', build, { toModel: () => 'Built' }),
    agentTool(child, { name: 'GADGET_helper', description: '' }),
    tool('GADGET_mail', () => undefined),
  ];
  return createAgent({ model: () => replies.shift(), tools });
}

const turnsOf = (messages) => messages.flatMap(({ events = [] }) => events).reduce(reduceConversation, []);
const read = (response, turns = []) => lastValueFrom(readSSE(response).pipe(scan(reduceConversation, turns)));
const toolsIn = ({ parts }) => parts.filter(({ type }) => type === 'tool');

describe.each([true, false])('a loaded chat equals the one that was streamed (approved: %s)', (approved) => {
  test.each(AI_SDKS)('in useChat %i', async (_major, sdk) => {
    const { api, messages } = await serveChat({ agent: richAgent() });
    const chat = useChat(sdk, api);
    await chat.sendMessage({
      text: 'Go',
      files: [{ type: 'file', mediaType: 'application/pdf', filename: 'a.pdf', url: PDF }],
    });
    expect(await messages()).toEqual(chat.messages);
    const { approval, toolName } = chat.lastMessage.parts.find(({ state }) => state === 'approval-requested');
    expect(toolName).toBe('GADGET_pay');
    await chat.addToolApprovalResponse({ id: approval.id, approved });
    await expect
      .poll(() => [chat.lastMessage.parts.at(-1).data?.outcome, chat.status])
      .toEqual(['answered', 'ready']);

    expect(await messages()).toEqual(chat.messages);
    await sdk.validateUIMessages({ messages: await messages() });
    expect(chat.lastMessage.parts.filter(({ toolCallId }) => toolCallId)).toMatchObject([
      { type: 'dynamic-tool', toolName: 'GADGET_web', output: ['GADGET hit'] },
      { type: 'tool-GADGET_broken', errorText: 'The tool failed' },
      { type: 'tool-GADGET_build', output: { files: ['GADGET'] } },
      { type: 'tool-GADGET_helper', output: 'GADGET paid' },
      { type: 'tool-GADGET_mail', output: null },
      { toolName: 'GADGET_broken', errorText: 'The tool failed' },
      approved ? { output: { receipt: 77 } } : { state: 'output-denied' },
    ]);
    expect(chat.lastMessage.parts).toContainEqual(expect.objectContaining({ type: 'source-url', ...SOURCE }));
  });

  test("in AG-UI's client", async () => {
    const { agent, say, run, messages } = await openThread({ agent: richAgent() });
    const source = { type: 'data', value: 'AAAA', mimeType: 'application/pdf' };
    const { interrupts } = (await say([{ type: 'document', source }])).at(-1).outcome;
    const loaded = await messages('t');
    expect(loaded.flatMap(({ metadata }) => metadata?.interrupts ?? [])).toEqual(interrupts);
    expect(loaded.map(({ metadata: _open, ...message }) => message)).toEqual(agent.messages);

    await run({ resume: [{ interruptId: interrupts[0].id, status: 'resolved', payload: { approved } }] });
    expect(await messages('t')).toEqual(agent.messages);
    expect(agent.messages.filter(({ role }) => role === 'activity')).toMatchObject([
      { activityType: 'toolProgress', content: { data: { done: 2 } } },
      { activityType: 'source', content: SOURCE },
    ]);
    expect(agent.messages.map(({ content }) => content)).toContain('{"files":["GADGET"]}');
  });

  test('in the reducer', async () => {
    const server = backend({ agent: richAgent() });
    const files = [{ url: PDF, mediaType: 'application/pdf', name: 'a.pdf' }];
    const paused = await read(server.say('m', 'Go', { files }));
    expect(paused).toMatchObject([{ status: 'paused', pending: [{ id: 'call_2_2/call_2_1' }] }]);
    expect(turnsOf(await server.messages())).toEqual(paused);

    const [{ traceId, pending }] = paused;
    const turns = await read(
      server.post({ chatId: 'c', traceId, decisions: { [pending[0].id]: approved } }),
      paused,
    );
    const messages = await server.messages();
    expect(messages).toMatchObject([{ id: 'm', content: 'Go', files }, { content: 'Otters swim' }]);
    expect(turnsOf(messages)).toEqual(turns);
    const [web, , build, helper] = toolsIn(turns[0]);
    expect(web).toMatchObject({ byProvider: true, status: 'done' });
    expect(build).toMatchObject({ progress: { done: 2 }, result: { files: ['GADGET'] }, output: 'Built' });
    expect(helper.child).toMatchObject({ status: 'done', answer: 'GADGET paid' });
    expect(toolsIn(helper.child)[1]).toMatchObject(
      approved ? { result: { receipt: 77 } } : { isDenied: true },
    );
    expect(turns[0].parts).toContainEqual({ type: 'source', ...SOURCE });
    expect(turns[0].parts).toContainEqual({ type: 'text', text: 'Let me see.', isStreaming: false });
  });
});

test('progress reaches useChat as preliminary output', async () => {
  const messages = [{ role: 'user', parts: [{ type: 'text', text: 'Go' }] }];
  const frames = await framesOf(
    backend({ agent: richAgent(), protocol: 'ai-sdk' }).post({ id: 'c', messages }),
  );
  expect(frames.filter(({ preliminary }) => preliminary).map(({ output }) => output)).toEqual([
    { done: 1 },
    { done: 2 },
  ]);
});

test("a loaded reply has the server's times, and a replay of it makes no second turn", async () => {
  const server = backend({ agent: richAgent() });
  const frames = await framesOf(server.say('m'));
  const timesIn = (events) =>
    events.filter(({ type }) => /^(tool(Start|Result)|stepStart|settled)/.test(type)).map(({ at }) => at);
  const messages = await server.messages();
  expect(timesIn(messages[1].events)).toEqual(timesIn(frames));
  expect(timesIn(frames).every(Number.isInteger)).toBe(true);
  const replay = server.get('c', { 'last-event-id': frames[0].eventId.replace(/\d+$/, '0') });
  expect(await read(replay, turnsOf(messages))).toEqual(turnsOf(messages));
});

const FIRST_POSTS = {
  stepstream: { chatId: 'c', messages: [{ role: 'user', content: 'Go' }] },
  'ai-sdk': { id: 'c', message: { role: 'user', parts: [{ type: 'text', text: 'Go' }] } },
  'ag-ui': { threadId: 'c', runId: 'r', messages: [{ role: 'user', content: 'Go' }] },
};

describe.each(Object.entries(FIRST_POSTS))('%s', (protocol, body) => {
  test.each([
    [[], /SECRET/],
    [['thoughts'], /SECRET|PONDER/],
    [['tools'], /SECRET|GADGET/],
  ])('with withhold: %j, neither a stream nor a loaded chat has %s', async (withhold, hidden) => {
    const store = memoryStore();
    const server = backend({ agent: richAgent(), protocol, withhold, store });
    const streamed = await (await server.post(body)).text();
    await framesOf(backend({ agent: richAgent(), store }).ask('from a handler that withheld nothing'));
    const loaded = await Promise.all(
      ['c', 'from a handler that withheld nothing'].map((id) => server.messages(id)),
    );
    for (const text of [streamed, ...loaded.map((messages) => JSON.stringify(messages))]) {
      expect(text).toContain('Let me');
      expect(text).not.toMatch(hidden);
    }
  });

  test('a stop says that a side effect may have run, and not so of the one behind it', async () => {
    const { tools, started } = gatedTools('write', 'writeMore');
    const server = backend({ model: scriptedModel([calling('write', 'writeMore')]), tools, protocol });
    const response = await server.post(body);
    await expect.poll(() => started).toEqual(['write']);
    await server.cancel('c');
    const isOurs = protocol === 'stepstream';
    const streamed = isOurs ? JSON.stringify(await read(response)) : await response.text();
    const loaded = JSON.stringify(isOurs ? turnsOf(await server.messages()) : await server.messages());
    for (const text of [streamed, loaded]) expect(text.match(/may have run/g)).toHaveLength(1);
  });

  test('a chat whose server died in a side effect says that it may have run', async () => {
    const { tools, started } = gatedTools('write');
    const history = memoryStore().history(60_000);
    const model = scriptedModel([calling('write')]);
    const dying = backend({ model, tools, protocol, history });
    await dying.post(body);
    await expect.poll(() => started).toEqual(['write']);
    const messages = await backend({ model, protocol, history }).messages();
    expect(JSON.stringify(protocol === 'stepstream' ? turnsOf(messages) : messages)).toContain(
      'may have run',
    );
    await dying.cancel('c');
  });

  test('a pause that was dropped is no longer open', async () => {
    const server = backend({ agent: richAgent(), protocol });
    await framesOf(server.post(body));
    const open = async () => {
      const messages = await server.messages();
      return JSON.stringify(protocol === 'stepstream' ? turnsOf(messages) : messages);
    };
    expect(await open()).toMatch(/approval-requested|interrupts|"pending"/);
    await server.cancel('c');
    expect(await open()).not.toMatch(/approval-requested|interrupts|"pending"/);
  });
});

const PAY = 'Thought: Hm\nAction: pay\nAction Input: Bob';
describe.each([
  ['ReAct', createReActAgent, {}, [PAY, 'Final Answer: Paid']],
  [
    'Plan-and-Execute',
    createPlanExecuteAgent,
    {},
    [{ text: ['["Pay Bob"]'] }, PAY, 'Final Answer: Sent', 'Final Answer: Paid'],
  ],
  [
    'Reflexion',
    createReflexionAgent,
    { verify: (answer) => answer === 'Paid' },
    [PAY, 'Final Answer: Wrong', 'A lesson', 'Final Answer: Paid'],
  ],
])('an approval under %s', (_name, create, options, replies) => {
  const agent = () =>
    create({
      model: scriptedModel(replies),
      tools: [tool('pay', () => 77, { sensitive: true })],
      ...options,
    });

  test.each(AI_SDKS)('in useChat %i', async (_major, sdk) => {
    const { api, messages } = await serveChat({ agent: agent() });
    const chat = useChat(sdk, api);
    await chat.sendMessage({ text: 'Go' });
    const { approval } = chat.lastMessage.parts.find(({ type }) => type === 'tool-pay');
    await chat.addToolApprovalResponse({ id: approval.id, approved: true });
    await expect
      .poll(() => [chat.lastMessage.parts.at(-1).data?.outcome, chat.status])
      .toEqual(['answered', 'ready']);
    expect(chat.lastMessage.parts.filter(({ type }) => /^(text|tool-)/.test(type))).toMatchObject([
      { output: 77 },
      { text: 'Paid' },
    ]);
    expect(await messages()).toEqual(chat.messages);
  });

  test("in AG-UI's client, whose replay holds the whole reply", async () => {
    const thread = await openThread({ agent: agent() });
    const [{ id: interruptId }] = (await thread.say('Go')).at(-1).outcome.interrupts;
    const resume = [{ interruptId, status: 'resolved', payload: { approved: true } }];
    await (await thread.post({ threadId: 't', runId: 'r', resume })).body.cancel();
    await expect.poll(() => thread.finished.length).toBe(2);
    const other = new HttpAgent({ url: thread.api, fetch: () => thread.get('t') });
    await other.runAgent();
    expect(other.messages.at(-1).content).toBe('Paid');
    expect(other.messages).toEqual((await thread.messages('t')).slice(1));
  });
});
