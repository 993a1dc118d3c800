import { lastValueFrom, NEVER } from 'rxjs';
import { defineTool, reduceConversation } from 'stepstream';
import { clientTool, fromLangChainTools, fromUIMessages } from 'stepstream/adapters';
import {
  agentTool,
  compact,
  createAgent,
  createPlanExecuteAgent,
  createReflexionAgent,
} from 'stepstream/agents';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test, vi } from 'vitest';
import { resultsIn, scriptedAgent, stored } from '../support/agents.js';
import { calling } from '../support/calls.js';
import { backend, framesOf } from '../support/chats.js';
import { pause, thinking, watched } from '../support/shop.js';
import { act, answer, lastMessage, ofType, ran } from '../support/steps.js';

const never = () => new Promise(() => {});
const fail = () => Promise.reject(new Error('fetch failed'));
const user = (content) => ({ role: 'user', content });
const tool = (name, fields) => defineTool({ name, description: '', execute: () => 'Done', ...fields });
const PAY = calling(['pay', '{"input":"5"}']);
const delegate = (words) => calling(['clerk', JSON.stringify({ input: words })]);

/** An agent and its sub-agent `clerk`, which both have `pay`. Unless told otherwise, a clerk pays once and answers. */
function office(script, { execute = () => 'Paid', create = createAgent, clerk = {}, ...options } = {}) {
  const {
    replies = ({ messages }) => (messages.at(-1).role === 'user' ? PAY : 'Over'),
    hangsAt,
    ...settings
  } = clerk;
  const paid = vi.fn(execute);
  const tools = [tool('pay', { execute: paid }), tool('ask', { sensitive: true })];
  const clerkModel = scriptedModel(replies);
  let asked = 0;
  const hanging = (request) => (++asked === hangsAt ? NEVER : clerkModel(request));
  const child = agentTool(createAgent({ model: hanging, tools }), {
    name: 'clerk',
    description: '',
    ...settings,
  });
  const model = scriptedModel(script);
  return { agent: create({ model, tools: [...tools, child], ...options }), paid, model, clerkModel };
}

describe('a run and its sub-agents have one log', () => {
  test.each([
    ['delegating again in the same words', [delegate('Pay'), delegate('Pay')]],
    ['delegating again in other words', [delegate('Pay'), delegate('Settle it'), delegate('Once more')]],
    ['paying after the sub-agent', [delegate('Pay'), PAY]],
    ['delegating after paying', [PAY, delegate('Pay')]],
  ])('%s pays once', async (_name, script) => {
    for (const execute of [() => 'Paid', fail]) {
      const { agent, paid } = office([...script, 'Done'], { execute });
      await agent.ask('Pay');
      expect(paid).toHaveBeenCalledOnce();
    }
  });

  test('a sub-agent gets the earlier result, and may write the call once more', async () => {
    const replies = [PAY, 'Over', PAY, PAY, 'Over'];
    const { agent, paid, clerkModel } = office([delegate('a'), delegate('b'), 'Done'], {
      clerk: { replies },
    });
    await agent.ask('Pay twice');
    expect(lastMessage(clerkModel.requests[3])).toMatch(/Not run again[^]*Paid/);
    expect(paid).toHaveBeenCalledTimes(2);
  });

  test('new words for a sub-agent that insists do not lift the limit on repeats', async () => {
    const replies = ({ messages }) => (messages.length < 6 ? PAY : 'Over');
    const { agent, paid } = office(['a', 'b', 'c', 'd', 'e'].map(delegate).concat('Done'), {
      clerk: { replies },
    });
    await agent.ask('Pay');
    expect(paid).toHaveBeenCalledTimes(3);
  });

  test('sub-agents that run at once pay once', async () => {
    const both = calling(['clerk', '{"input":"a"}'], ['clerk', '{"input":"b"}']);
    const { agent, paid } = office([both, 'Done'], { clerk: { sideEffects: false }, execute: () => pause() });
    await agent.ask('Pay');
    expect(paid).toHaveBeenCalledOnce();
  });

  test('the next trial is told what a sub-agent did, and does not do it again', async () => {
    const { agent, paid, model } = office([delegate('Pay'), 'wrong', delegate('Settle it'), 'right'], {
      create: createReflexionAgent,
      nativeTools: true,
      labels: false,
      verify: (text) => text === 'right',
      reflector: { model: () => ['Be right'] },
    });
    await agent.ask('Pay');
    expect(lastMessage(model.requests[2])).toContain('- pay {"input":"5"}: Paid');
    expect(paid).toHaveBeenCalledOnce();
  });

  test('it outlasts a pause', async () => {
    const { snapshot } = (await ran(office([delegate('Pay'), calling('ask')]).agent)).end;
    const { agent, paid } = office([delegate('Settle it'), 'Done']);
    await lastValueFrom(agent.resume(stored(snapshot), { call_2_1: true }));
    expect(paid).not.toHaveBeenCalled();
  });

  test.each([
    ['is held if its result is unknown', fail, 1],
    ['runs again if it succeeded', () => 'Paid', 2],
  ])("in the next turn, a sub-agent's payment %s", async (_name, execute, count) => {
    const { agent, paid } = office([delegate('Pay'), 'Done', delegate('Settle it'), 'Done'], { execute });
    await agent.ask([user('Pay'), ...stored((await ran(agent)).end.messages), user('Again')]);
    expect(paid).toHaveBeenCalledTimes(count);
  });

  test("a sub-agent's side effect waits for the checkpoint", async () => {
    const seen = [];
    const { agent, paid } = office([delegate('Pay'), 'Done']);
    const checkpoint = ({ open }) =>
      pause().then(() => seen.push([open[1]?.childEffects, paid.mock.calls.length]));
    await agent.ask('Pay', { checkpoint });
    expect(seen[1]).toMatchObject([[{ action: 'pay', isUnknown: true }], 0]);
  });
});

describe('each run of a sub-agent is held', () => {
  const paysAndFails = ({ messages }) => {
    if (messages.at(-1).role === 'user') return PAY;
    throw new Error('503');
  };
  const leadOf = (clerk) => createAgent({ model: scriptedModel([delegate('Pay'), 'Done']), tools: [clerk] });
  const clerkOf = (replies, pay, settings) =>
    agentTool(createAgent({ model: scriptedModel(replies), tools: [tool('pay', pay)] }), {
      name: 'clerk',
      description: '',
      ...settings,
    });

  test.each([false, true])('when it is retried, with approval %s', async (sensitive) => {
    const execute = vi.fn(() => 'Paid');
    const agent = leadOf(clerkOf(paysAndFails, { execute, sensitive }, { retries: 2, retryDelay: 0 }));
    let { end } = await ran(agent);
    if (sensitive)
      end = await lastValueFrom(agent.resume(stored(end.snapshot), { 'call_1_1/call_1_1': true }));
    expect(end.answer).toBe('Done');
    expect(execute).toHaveBeenCalledOnce();
  });

  test.each([
    ['in turn', (run) => run().then(run)],
    ['at once', (run) => Promise.all([run(), pause().then(run)])],
  ])('when a wrapper runs it twice, %s', async (_name, twice) => {
    const execute = vi.fn(() => 'Paid');
    const clerk = clerkOf(({ messages }) => (messages.at(-1).role === 'user' ? PAY : 'Over'), { execute });
    await leadOf({ ...clerk, execute: (...params) => twice(() => clerk.execute(...params)) }).ask('Pay');
    expect(execute).toHaveBeenCalledOnce();
  });

  test('but a run that pauses still knows what it has done', async () => {
    const { agent, paid } = office([delegate('Pay'), 'Done'], {
      clerk: { replies: [PAY, calling('ask'), PAY, 'Over'] },
    });
    const { snapshot } = (await ran(agent)).end;
    await lastValueFrom(agent.resume(stored(snapshot), { 'call_1_1/call_2_1': true }));
    expect(paid).toHaveBeenCalledTimes(2);
  });
});

describe("a success that has left the model's view", () => {
  const READS = [1, 2, 3, 4, 5].map((page) => calling(['read', `{"input":"${page}"}`]));
  const summary = { beforeStep: compact({ model: () => ['Read some pages.'], maxTokens: 800 }) };
  function reader(script, options) {
    const paid = vi.fn(() => 'Paid');
    const read = tool('read', { sideEffects: false, execute: () => 'text '.repeat(200) });
    const tools = [tool('pay', { execute: paid }), read, tool('ask', { sensitive: true })];
    return { paid, agent: createAgent({ model: scriptedModel([...script, 'Done']), tools, ...options }) };
  }

  describe.each([
    ['maxRounds', { maxRounds: 4 }],
    ['a summary', summary],
  ])('by %s', (_name, options) => {
    test.each([
      ['is held', [PAY, ...READS, PAY], 1],
      ['runs when it is written once more', [PAY, ...READS, PAY, PAY], 2],
      ['is not held while it is in view', [PAY, READS[0], PAY], 2],
    ])('%s', async (_name, script, count) => {
      const { agent, paid } = reader(script, options);
      await agent.ask('Pay');
      expect(paid).toHaveBeenCalledTimes(count);
    });

    test('is held though an earlier turn shows the same call', async () => {
      const { agent, paid } = reader([PAY, 'Done', PAY, ...READS, PAY], options);
      const { messages } = (await ran(agent)).end;
      await agent.ask([user('Pay'), ...stored(messages), user('Again')]);
      expect(paid).toHaveBeenCalledTimes(2);
    });

    test('is held behind a call that pauses', async () => {
      const { agent, paid } = reader([PAY, ...READS, calling('ask', ['pay', '{"input":"5"}'])], options);
      const { snapshot } = (await ran(agent)).end;
      await lastValueFrom(agent.resume(stored(snapshot), { call_7_1: true }));
      expect(paid).toHaveBeenCalledOnce();
    });
  });

  test('is held only once by a hook that drops every key', async () => {
    const beforeStep = ({ messages }) => ({
      messages: messages.map((each) => ({ ...each, callKey: undefined })),
    });
    const { agent, paid } = reader([PAY, READS[0], PAY, PAY], { beforeStep });
    await agent.ask('Pay');
    expect(paid).toHaveBeenCalledTimes(2);
  });
});

describe('a hold', () => {
  const OTHER = calling(['pay', '{"input":"6"}']);
  const STALE = 'Other side effects have run since';

  test.each([
    [false, [PAY, delegate('Pay')]],
    [true, [PAY, OTHER, delegate('Pay')]],
    [false, [OTHER, PAY, delegate('Pay')]],
    [true, [OTHER, PAY, OTHER, delegate('Pay')]],
  ])('says whether other side effects have run since: %s, case %#', async (isStale, script) => {
    const { agent, clerkModel } = office([...script, 'Done']);
    await agent.ask('Pay');
    const told = lastMessage(clerkModel.requests.at(-1));
    expect(told).toContain('write it once more');
    expect(told.includes(STALE)).toBe(isStale);
  });

  test.each([
    [false, [delegate('Pay')]],
    [true, [delegate('Pay'), OTHER]],
  ])('says so of an earlier turn too: %s', async (isStale, script) => {
    const { agent, model } = office([...script, 'Done', PAY, 'Done'], { execute: fail });
    const { messages } = (await ran(agent)).end;
    await agent.ask([user('Pay'), ...stored(messages), user('Again')]);
    const told = lastMessage(model.requests.at(-1));
    expect(told).toContain('Not run again');
    expect(told.includes(STALE)).toBe(isStale);
  });

  test('does not offer a repeat that maxRepeats would refuse', async () => {
    const replies = [PAY, PAY, PAY];
    const { agent, model } = office([delegate('Pay'), PAY, 'Done'], { clerk: { replies } });
    await agent.ask('Pay');
    expect(lastMessage(model.requests.at(-1))).toBe(
      'Not run again: this very call has already been carried out. It gave:\nPaid',
    );
  });
});

describe('Stop and Regenerate', () => {
  const stopped = async (script, options, isUnderWay) => {
    const setUp = office([...script, 'Done'], options);
    const chat = backend({ agent: setUp.agent });
    const first = framesOf(chat.say('m1'));
    await vi.waitFor(() => expect(isUnderWay(setUp)).toBe(true), { interval: 2, timeout: 10_000 });
    await chat.cancel('c');
    await first;
    await framesOf(chat.post({ chatId: 'c', regenerate: true, messages: [{ id: 'm1', ...user('m1') }] }));
    expect(setUp.model.requests).toHaveLength(3);
    return setUp.paid;
  };
  const isPaying = ({ paid }) => paid.mock.calls.length > 0;

  test.each([
    ['in another spelling', [calling(['functions.pay', "{'input':'5',}"]), PAY]],
    ['by a sub-agent', [delegate('Pay'), delegate('Settle it')]],
  ])('holds a payment that was under way %s', async (_name, script) => {
    expect(await stopped(script, { execute: never }, isPaying)).toHaveBeenCalledOnce();
  });

  test('holds what a stopped sub-agent had finished', async () => {
    const script = [delegate('Pay'), delegate('Settle it')];
    expect(await stopped(script, { clerk: { hangsAt: 2 } }, isPaying)).toHaveBeenCalledOnce();
  });
});

describe('a side effect with no result', () => {
  const broken = () => JSON.parse('{');
  test.each([
    ['it succeeded', {}, false],
    ['it threw', { execute: fail }, false],
    ['it timed out', { execute: never, timeout: 1 }, true],
    ['it was stopped', { execute: never }, true],
    ['its toModel threw', { toModel: broken }, true],
    ['it was refused', { sensitive: true }, false],
    ['a read threw', { execute: fail, sideEffects: false, retries: 0 }, false],
  ])(
    'when %s, the messages, the history and the page agree on whether its result is unknown',
    async (name, fields, isUnknown) => {
      const controller = new AbortController();
      const { agent } = scriptedAgent([PAY, 'Done'], { tools: { pay: fields } });
      if (name === 'it was stopped') void pause().then(() => controller.abort());
      const { events, end } = await ran(agent, 'Pay', { signal: controller.signal, confirm: () => false });
      const [{ parts }] = events.reduce(reduceConversation, []);
      const answers = [end.messages[1], end.state.toolHistory[0], parts[0]].map(
        (each) => 'resultUnknown' in each,
      );
      expect([...answers, end.messages[1].content.includes('may have happened')]).toEqual(
        Array(4).fill(isUnknown),
      );
    },
  );

  test('a failed side effect is held once, and then runs', async () => {
    const { agent, executed } = scriptedAgent([PAY, PAY, PAY, 'Done'], { tools: { pay: { execute: fail } } });
    expect(resultsIn((await ran(agent)).end)[1]).toMatch(/^Not run again[^]*fetch failed/);
    expect(executed).toHaveLength(2);
  });

  test('a hold that the model never heard of still stands', async () => {
    const options = { tools: { pay: { execute: fail, sensitive: () => false }, ask: { sensitive: true } } };
    const script = [PAY, calling('ask', ['pay', '{"input":"5"}']), PAY, 'Done'];
    const { agent, executed } = scriptedAgent(script, options);
    await lastValueFrom(agent.resume((await ran(agent)).end.snapshot, { call_2_1: false }));
    expect(executed).toEqual(['pay']);
  });
});

test.each([
  ['read does not reset', false, 3],
  ['side effect resets', true, 6],
])('a new %s the limit on the same payment', async (_name, sideEffects, count) => {
  const script = (_request, n) => (n < 6 ? calling(['other', `{"n":${n}}`], 'pay') : 'Done');
  const { agent, executed } = scriptedAgent(script, { tools: { pay: {}, other: { sideEffects } } });
  await agent.ask('Pay');
  expect(executed.filter((name) => name === 'pay')).toHaveLength(count);
});

describe('no guess starts after an unknown result', () => {
  const look = tool('look', { sideEffects: false });
  const prefetch = () => [{ action: 'look', input: crypto.randomUUID() }];
  const guessesIn = ({ events }) => ofType(events, 'guessStart').length;

  test.each([
    [fail, 0],
    [() => 'Paid', 1],
  ])('in the turn before, a sub-agent or a parent (%#)', async (execute, more) => {
    const tools = [look, tool('pay', { execute })];
    const agentOf = (script, ...others) =>
      createAgent({
        model: thinking(() => script.shift() ?? 'Done'),
        tools: [...tools, ...others],
        prefetch,
      });
    const clerk = (script) => agentTool(agentOf(script), { name: 'clerk', description: '' });
    const native = ({ toolCalls: [call] }) => ({ type: 'toolCall', index: 0, ...call });

    const { messages } = await watched(agentOf([native(PAY)]).run('Pay'));
    expect(guessesIn(await watched(agentOf([]).run([user('Pay'), ...messages, user('And?')])))).toBe(more);
    expect(
      guessesIn(await watched(agentOf([native(delegate('Pay'))], clerk([native(PAY)])).run('Pay'))),
    ).toBe(1 + more);
    const { events } = await watched(agentOf([PAY, delegate('Look')].map(native), clerk([])).run('Pay'));
    expect(guessesIn({ events: ofType(events, 'childEvent').map(({ event }) => event) })).toBe(more);
  });
});

describe('tools of one name in two sub-agents', () => {
  const once = (reply) => scriptedModel(({ messages }) => (messages.at(-1).role === 'user' ? reply : 'Over'));
  const ask = (name) => calling([name, '{"input":"Pay"}']);
  /** Made anew for each run, as in another process. */
  function firm(script, toolsOf, order = ['hr', 'sales']) {
    const tools = order.map((name) =>
      agentTool(createAgent({ model: once(PAY), ...toolsOf(name) }), { name, description: '' }),
    );
    return createAgent({ model: scriptedModel(script), tools: [...tools, tool('ask', { sensitive: true })] });
  }
  const langChainPay = (invoke) => ({ name: 'pay', description: '', invoke });
  const wrapped = (inner) => ({ ...inner, execute: (...params) => inner.execute(...params) });

  test.each([
    ['two tools', 2, (run) => () => ({ tools: [tool('pay', { execute: () => run() })] })],
    [
      'two tools that say how they differ',
      2,
      (run) => (name) => ({ tools: [tool('pay', { description: name, execute: () => run() })] }),
    ],
    [
      'one tool, made twice',
      1,
      (run) => () => ({ tools: [tool('pay', { description: 'Pays.', execute: () => run() })] }),
    ],
    ['two functions', 2, (run) => () => ({ tools: { pay: () => run() } })],
    ['one function', 1, (run) => () => ({ tools: { pay: run } })],
    ['one function, defined twice', 1, (execute) => () => ({ tools: [tool('pay', { execute })] })],
    [
      'one tool, wrapped twice',
      1,
      (execute, pay = tool('pay', { execute })) =>
        () => ({ tools: [wrapped(pay)] }),
    ],
    [
      'two wrappers that say how they differ',
      2,
      (execute, pay = tool('pay', { execute })) =>
        (name) => ({ tools: [{ ...wrapped(pay), description: name }] }),
    ],
    [
      'one execute, described in two ways',
      1,
      (execute) => (name) => ({ tools: [tool('pay', { description: name, execute })] }),
    ],
    [
      'two tools of one description that name what they act on',
      2,
      (run) => (origin) => ({ tools: [tool('pay', { description: 'Pays.', origin, execute: () => run() })] }),
    ],
    [
      'one tool, adapted twice',
      1,
      (run, pay = langChainPay(run)) =>
        () => ({ tools: fromLangChainTools([pay]) }),
    ],
    [
      'one tool from beforeStep',
      1,
      (execute) => () => ({ beforeStep: () => ({ tools: [tool('pay', { execute })] }) }),
    ],
  ])('%s: %i run, in one run, over a pause and over two turns', async (_name, count, toolsWith) => {
    const paid = vi.fn(fail);
    const anew = (script, order) =>
      firm(
        script,
        toolsWith(() => paid()),
        order,
      );
    await anew([ask('hr'), ask('sales'), ask('hr'), 'Done']).ask('Pay');
    const { snapshot } = (await ran(anew([ask('hr'), calling('ask')]))).end;
    const rest = () => anew([ask('sales'), ask('hr'), 'Done'], ['sales', 'hr']);
    await lastValueFrom(rest().resume(stored(snapshot), { call_2_1: true }));
    const { messages } = (await ran(anew([ask('hr'), 'Done']))).end;
    await rest().ask([user('Pay'), ...stored(messages), user('Again')]);
    expect(paid).toHaveBeenCalledTimes(3 * count);
  });
});

test.each([
  ['succeeded', () => 'Paid', []],
  ['failed, and was held there', fail, [act('pay', '5')]],
])("a plan's later step is held for a payment that %s", async (_name, execute, more) => {
  const pay = vi.fn(execute);
  const model = scriptedModel([act('pay', '5'), ...more, answer('Over'), act('pay', '5'), answer('Over')]);
  const planner = { model: scriptedModel(['["a", "b"]']) };
  const replanner = { model: scriptedModel(['["b"]', answer('Done')]) };
  await createPlanExecuteAgent({ model, tools: { pay }, planner, replanner }).ask('Pay');
  expect(lastMessage(model.requests.at(-1))).toContain('Not run again');
  expect(pay).toHaveBeenCalledOnce();
});

describe("a sub-agent's payment in later turns", () => {
  test('is held at each Regenerate, though it succeeded and the lead then slipped', async () => {
    const turn = [delegate('Pay'), '', calling(['nothing', '{}']), 'Done'];
    const { agent, paid } = office([...turn, ...turn, ...turn]);
    const chat = backend({ agent });
    await framesOf(chat.say('m1'));
    const again = { chatId: 'c', regenerate: true, messages: [{ id: 'm1', ...user('m1') }] };
    await framesOf(chat.post(again));
    await framesOf(chat.post(again));
    expect(paid).toHaveBeenCalledOnce();
  });

  test('is held in one turn after it failed, and runs in the next', async () => {
    const { agent, paid } = office((_request, n) => (n % 2 ? 'Done' : delegate('Pay')), { execute: fail });
    const [chat, counts] = [[], []];
    while (counts.length < 4) {
      chat.push(user('Pay'));
      chat.push(...stored((await ran(agent, [...chat])).end.messages));
      counts.push(paid.mock.calls.length);
    }
    expect(counts).toEqual([1, 1, 2, 2]);
  });
});

describe('a client tool', () => {
  const agentOf = (script) =>
    createAgent({ model: scriptedModel(script), tools: [clientTool({ name: 'pay', description: '' })] });

  test('that fails is told as a failure, and is then held once', async () => {
    const agent = agentOf([PAY, PAY, PAY]);
    const { snapshot } = (await ran(agent)).end;
    const end = await lastValueFrom(agent.resume(stored(snapshot), { call_1_1: { error: 'fetch failed' } }));
    expect(resultsIn(end)).toEqual(['Error: fetch failed', expect.stringContaining('Not run again')]);
    expect(end.pending).toMatchObject([{ id: 'call_3_1' }]);
  });

  test('that a sub-agent handed over, and that never answered, is held in the next turn', async () => {
    const clerk = agentTool(agentOf([PAY, PAY, 'Over']), { name: 'clerk', description: '' });
    const model = scriptedModel([delegate('Pay'), delegate('Settle it'), 'Done']);
    const agent = createAgent({ model, tools: [clerk] });
    const { checkpoint } = (await ran(agent)).end;
    expect(await agent.ask([user('Pay'), ...stored(checkpoint.open), user('Again')])).toBe('Done');
  });

  test('is one tool with another of its name, however that is described', async () => {
    const tools = [clientTool({ name: 'pay', description: 'Pays.' })];
    tools.push(agentTool(agentOf([PAY, 'Over']), { name: 'clerk', description: '' }));
    const agent = createAgent({ model: scriptedModel([PAY, delegate('Pay'), 'Done']), tools });
    const { snapshot } = (await ran(agent)).end;
    const end = await lastValueFrom(agent.resume(snapshot, { call_1_1: { result: 'Paid' } }));
    expect(end.answer).toBe('Done');
  });

  test('is handed over at most maxRepeats times in one reply', async () => {
    const agent = agentOf([calling(...Array(6).fill(['pay', '{"input":"5"}'])), 'Done']);
    const { snapshot, pending } = (await ran(agent)).end;
    expect(pending).toHaveLength(3);
    const results = Object.fromEntries(pending.map(({ id }) => [id, { result: 'Paid' }]));
    expect((await lastValueFrom(agent.resume(snapshot, results))).outcome).not.toBe('paused');
  });
});

test.each([
  ['output-error', 0],
  ['input-available', 0],
  ['approval-requested', 1],
  ['output-available', 1],
])("after a page's payment in the state %s, the same call runs %i times", async (state, count) => {
  const { agent, paid } = office([PAY, 'Done']);
  const parts = [{ type: 'tool-pay', toolCallId: 'a', state, input: { input: '5' }, errorText: 'timed out' }];
  await agent.ask([user('Pay'), ...fromUIMessages([{ role: 'assistant', parts }]), user('Again')]);
  expect(paid).toHaveBeenCalledTimes(count);
});

test('a payment that goes on being refused between new reads ends the run as repeating', async () => {
  const script = (_request, n) => calling(['look', `{"n":${n}}`], 'pay');
  const { agent } = scriptedAgent(script, { tools: { pay: {}, look: { sideEffects: false } } });
  expect((await ran(agent)).end.outcome).toBe('repeating');
});

test('guesses start again two turns after a failure, however the model slipped since', async () => {
  const tools = [tool('look', { sideEffects: false }), tool('pay', { execute: fail })];
  const script = [{ type: 'toolCall', index: 0, ...PAY.toolCalls[0] }, ''];
  const model = thinking(() => script.shift() ?? 'Done');
  const agent = createAgent({ model, tools, prefetch: () => [{ action: 'look' }] });
  const [chat, guesses] = [[], []];
  while (guesses.length < 3) {
    chat.push(user('Go'));
    const { messages, state } = await watched(agent.run([...chat]));
    chat.push(...stored(messages));
    guesses.push(state.prefetch.started);
  }
  expect(guesses).toEqual([1, 0, 1]);
});
