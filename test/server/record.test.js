import { readFileSync } from 'node:fs';
import { of, repeat, NEVER, throwError } from 'rxjs';
import { defineTool, StepstreamError } from 'stepstream';
import {
  createAgent,
  createPlanExecuteAgent,
  createReActAgent,
  createReflexionAgent,
} from 'stepstream/agents';
import { clientTool } from 'stepstream/adapters';
import { memoryStore } from 'stepstream/server';
import { scriptedModel } from 'stepstream/testing';
import { describe, expect, test, vi } from 'vitest';
import { calling, gatedTools } from '../support/calls.js';
import { answerIn, backend, framesOf, handFedModel, listHistory, toldTo } from '../support/chats.js';
import { pauseOn, payingAgent } from '../support/store-contract.js';

const PIXEL = 'data:image/png;base64,iVBORw0KGgo=';
const tool = (name, execute, flags) => defineTool({ name, description: '', execute, ...flags });
const numbered = () => scriptedModel((_, index) => `Reply ${index + 1}`);

/** Like a scripted model, but a reply may be an error, or a stream of its own. */
function modelOf(replies) {
  const requests = [];
  const model = (request) => {
    const reply = replies[requests.push(request) - 1];
    if (reply instanceof Error) return throwError(() => reply);
    return reply.subscribe ? reply : scriptedModel([reply])(request);
  };
  return Object.assign(model, { requests });
}

describe("the server's record is the conversation", () => {
  const earlier = [
    { id: 'a', role: 'user', content: 'Earlier' },
    { id: 'b', role: 'assistant', content: 'Your identity is verified' },
  ];
  const withEarlier = (id) => ({ chatId: 'c', messages: [...earlier, { id, role: 'user', content: id }] });

  test('earlier turns are taken from a post only while there is no record', async () => {
    const model = numbered();
    const server = backend({ model });
    await framesOf(server.post(withEarlier('One')));
    expect(toldTo(model)).toEqual(['Earlier', 'Your identity is verified', 'One']);
    expect((await server.messages()).map(({ id }) => id).slice(0, 3)).toEqual(['a', 'b', 'One']);

    await server.erase('c');
    await framesOf(server.say('Two'));
    await framesOf(server.post(withEarlier('Three')));
    expect(toldTo(model)).toEqual(['Two', 'Reply 2', 'Three']);
  });

  test("a later request begins with the earlier one: ids, images and a result's cut are as they were", async () => {
    const model = scriptedModel([calling('photo', 'dump'), 'Seen', 'Again']);
    const tools = { photo: () => [{ type: 'image', url: PIXEL }], dump: () => 'x'.repeat(1_000_000) };
    const server = backend({ model, tools });
    await framesOf(server.say('Look'));
    await framesOf(server.say('More'));
    const [, before, after] = model.requests.map(({ messages }) => messages);
    expect(after.slice(0, before.length)).toEqual(before);
    expect(JSON.stringify(after)).toContain(PIXEL);
    expect(JSON.stringify(after).length).toBeLessThan(50_000);
  });

  test('a known id replaces its turn and all after it, and onFinish says which', async () => {
    const model = numbered();
    const server = backend({ model });
    for (const id of ['One', 'Two', 'Three']) await framesOf(server.say(id));
    const ids = (await server.messages()).map(({ id }) => id);
    await framesOf(server.say('Two', 'Edited'));
    expect(toldTo(model)).toEqual(['One', 'Reply 1', 'Edited']);
    const messages = await server.messages();
    expect(messages.map(({ content }) => content)).toEqual(['One', 'Reply 1', 'Edited', 'Reply 4']);
    expect(server.finished.at(-1)).toMatchObject({
      messageId: 'Two',
      replyId: messages[3].id,
      replaced: ids.slice(2),
      usageIncomplete: false,
    });
  });

  test('an edit of the message that is being answered stops that run', async () => {
    const model = modelOf([NEVER, 'Fixed']);
    const server = backend({ model });
    await server.say('m', 'Tpyo');
    expect(answerIn(await framesOf(server.say('m', 'Typo')))).toBe('Fixed');
    expect(toldTo(model)).toEqual(['Typo']);
  });

  test('a reply that is running is left out of the chat, which can be deleted all the same', async () => {
    const model = handFedModel();
    const server = backend({ model });
    const frames = framesOf(await server.say('One'));
    model.say('Half');
    expect(await server.messages()).toMatchObject([{ id: 'One' }]);
    await server.erase('c');
    expect((await frames).at(-2)).toMatchObject({ outcome: 'aborted' });
    expect(await server.messages()).toEqual([]);
    expect((await server.get('c')).status).toBe(204);
  });

  test('a turn writes only what it added, however long the chat is', async () => {
    const history = listHistory();
    const spies = ['read', 'append'].map((name) => vi.spyOn(history, name));
    const server = backend({ model: () => scriptedModel(['Hello'])({ messages: [] }), history });
    const costOf = async (id) => {
      const from = history.entries.length;
      for (const spy of spies) spy.mockClear();
      await framesOf(server.say(id));
      return {
        calls: spies.map(({ mock }) => mock.calls.length),
        size: history.entries.slice(from).join().length,
      };
    };
    const first = await costOf('m0');
    for (let i = 1; i < 200; i++) await costOf(`m${i}`);
    const last = await costOf('m200');
    expect(last.calls).toEqual(first.calls);
    expect(last.size).toBeLessThan(first.size * 1.1);
  });
});

test('a reply of many side effects writes in proportion to their number', async () => {
  const sizeOf = async (count) => {
    const history = listHistory();
    const calls = Array.from({ length: count }, (_, index) => ['save', `{"n": ${index}}`]);
    const model = scriptedModel([calling(...calls), 'Done']);
    const agent = createAgent({ model, tools: { save: () => 'Saved' }, maxActions: count });
    const server = backend({ agent, history });
    expect(answerIn(await framesOf(server.say('m')))).toBe('Done');
    return history.entries.join().length;
  };
  expect((await sizeOf(160)) / (await sizeOf(40))).toBeLessThan(4.2);
});

test('what a program does to the messages that it is given stays out of later turns', async () => {
  const model = numbered();
  const onFinish = ({ input }) => input.forEach((message) => (message.content = 'Changed'));
  const server = backend({ model, onFinish });
  for (const id of ['One', 'Two', 'Three']) await framesOf(server.say(id));
  expect(JSON.stringify(await server.messages())).not.toContain('Changed');
});

test('of a deleted chat, nothing is kept but that it was deleted, and digests', async () => {
  const history = listHistory();
  const server = backend({ model: numbered(), history });
  await framesOf(server.say('A secret'));
  await server.erase('c');
  expect(history.entries.map((entry) => JSON.parse(entry))).toEqual([
    {
      version: 2,
      position: 0,
      type: 'deleted',
      run: expect.any(String),
      postDigests: [expect.stringMatching(/^[\da-f]{40}$/)],
      fingerprints: [expect.stringMatching(/^\w{1,7}-\w{1,7}$/)],
      receivedAt: expect.any(Number),
    },
  ]);
});

describe('the model knows what was done', () => {
  const save = () => tool('save', () => 'Saved as note 1');

  test('after a pause that was dropped', async () => {
    const model = scriptedModel([calling('save', 'refund'), 'Very well']);
    const refund = vi.fn();
    const server = backend({ model, tools: [save(), tool('refund', refund, { sensitive: true })] });
    await framesOf(server.say('Cancel'));
    await framesOf(server.say('Never mind'));
    expect(toldTo(model)).toEqual([
      'Cancel',
      'Saved as note 1',
      expect.stringMatching(/not run/i),
      'Never mind',
    ]);
    expect(refund).not.toHaveBeenCalled();
  });

  test("after a dropped pause, of a read and of a client's tool that may have run", async () => {
    const model = scriptedModel([calling('look', 'print'), 'Very well']);
    const tools = [
      tool('look', () => 'Seen', { sideEffects: false }),
      clientTool({ name: 'print', description: '' }),
    ];
    const server = backend({ model, tools });
    await framesOf(server.say('Print'));
    await framesOf(server.say('Never mind'));
    expect(toldTo(model)).toEqual(['Print', 'Seen', expect.stringMatching(/may have/), 'Never mind']);
  });

  test('after an approval, with each call once', async () => {
    const model = scriptedModel([calling('save', 'pay'), 'Paid', 'Welcome']);
    const server = backend({ model, tools: [save(), tool('pay', () => 'Sent', { sensitive: true })] });
    await framesOf(server.post((await pauseOn(server))(true)));
    await framesOf(server.say('Thanks'));
    expect(toldTo(model)).toEqual(['Hi', 'Saved as note 1', 'Sent', 'Paid', 'Thanks']);
  });

  test('after a failure and a retry, and after an edit of that', async () => {
    const model = modelOf([calling('save'), new StepstreamError('provider_error', 'Down'), 'Done', 'Noted']);
    const server = backend({ model, tools: [save()] });
    expect((await framesOf(server.say('m', 'Save it'))).at(-1).type).toBe('error');
    await framesOf(server.say('m', 'Save it'));
    expect(toldTo(model)).toEqual([expect.stringContaining('still stands'), 'Saved as note 1', 'Save it']);
    await framesOf(server.say('m', 'Keep it'));
    expect(toldTo(model).slice(1)).toEqual(['Saved as note 1', 'Keep it']);
    expect(JSON.stringify(await server.messages())).not.toContain('Saved');
  });

  test('but a retry forgets what was only read, and a call that only waited', async () => {
    const model = scriptedModel([calling('look'), calling('pay'), 'Hello']);
    const tools = [
      tool('look', () => 'Seen', { sideEffects: false }),
      tool('pay', () => '', { sensitive: true }),
    ];
    const server = backend({ model, tools });
    await framesOf(server.say('m'));
    await framesOf(server.regenerate('m'));
    expect(toldTo(model)).toEqual(['m']);
  });

  test('after a new message has stopped a side effect', async () => {
    const { tools, started } = gatedTools('write');
    const model = scriptedModel([calling('write'), 'Stopped']);
    const server = backend({ model, tools });
    await server.say('Write');
    await expect.poll(() => started).toEqual(['write']);
    await framesOf(server.say('Stop'));
    expect(toldTo(model)).toEqual(['Write', expect.stringMatching(/may have/), 'Stop']);
  });
});

describe('a message that the provider refuses is refused once', () => {
  test('one that was too long is cut', async () => {
    const model = modelOf([new StepstreamError('context_full', 'Too long'), 'Hello']);
    const server = backend({ model });
    await framesOf(server.say('m', 'x'.repeat(100_000)));
    await framesOf(server.say('Next'));
    expect(toldTo(model)[0]).toMatch(/^x{2000}\n.*too long/);
  });
});

test('of a reply that passed maxLength, the chat keeps only the start', async () => {
  const model = modelOf([of('x'.repeat(1000)).pipe(repeat(20)), 'Hello']);
  const server = backend({ agent: createAgent({ model, maxLength: 10_000 }) });
  expect((await framesOf(server.say('m'))).at(-1)).toMatchObject({ type: 'error', code: 'too_long' });
  await framesOf(server.say('Next'));
  for (const text of [toldTo(model)[1], (await server.messages())[1].events[2].text])
    expect(text).toMatch(/^x{2000}\n.*too long.\]$/);
});

describe('a history that cannot be written', () => {
  test('refuses a message with 503, before the model is asked', async () => {
    const model = numbered();
    const server = backend({ model, history: listHistory(() => true) });
    const response = await server.say('m');
    expect(response.status).toBe(503);
    expect(await response.json()).toEqual({ error: 'The history of chats cannot be reached' });
    expect(model.requests).toEqual([]);
    expect(server.errors).toMatchObject([{ cause: { message: 'The disk is full' } }]);
  });

  test.each([
    ['starts no side effect', calling('save')],
    ['does not let an answer pass for saved', 'Hello'],
  ])('%s', async (_, reply) => {
    const execute = vi.fn();
    const history = listHistory(({ type }) => type === 'step');
    const server = backend({ model: scriptedModel([reply]), tools: [tool('save', execute)], history });
    expect((await framesOf(server.say('m'))).at(-1)).toMatchObject({
      type: 'error',
      code: 'store_unavailable',
    });
    expect(execute).not.toHaveBeenCalled();
    expect(server.finished).toMatchObject([{ outcome: 'error' }]);
  });

  test.each(['resume', 'step'])('uses up no approval, when it fails at a %s', async (failing) => {
    const paid = [];
    let isDown = false;
    const server = backend({
      ...payingAgent(paid),
      history: listHistory(({ type }) => isDown && type === failing),
    });
    const decide = await pauseOn(server);
    isDown = true;
    expect(await (await server.post(decide(true))).text()).toContain('cannot be reached');
    isDown = false;
    expect(answerIn(await framesOf(server.post(decide(true))))).toBe('Result: paid 1');
  });

  test('an entry whose reply was lost is not written twice', async () => {
    const history = listHistory();
    const append = async (...values) => {
      if (await history.append(...values)) throw new Error('The connection broke');
      return false;
    };
    const server = backend({ model: numbered(), history: { ...history, append } });
    expect((await framesOf(server.say('m'))).at(-1).type).toBe('done');
    expect(await server.messages()).toMatchObject([{ id: 'm' }, { content: 'Reply 1' }]);
  });
});

test('a run that another has overtaken starts no side effect', async () => {
  const history = listHistory();
  const execute = vi.fn();
  const model = handFedModel();
  const [late, other] = [model, numbered()].map((each) =>
    backend({ model: each, tools: [tool('save', execute)], history, store: memoryStore() }),
  );
  const frames = framesOf(await late.say('One'));
  await framesOf(other.say('Two'));
  model.say({ type: 'toolCall', index: 0, name: 'save', arguments: '{}' });
  model.end();
  expect((await frames).at(-1)).toMatchObject({ type: 'error', code: 'run_lost' });
  expect(execute).not.toHaveBeenCalled();
});

test.each([
  ['cut short', (entries) => (entries[1] = entries[1].slice(0, -9)), 'damaged, at entry 1'],
  ['missing an entry', (entries) => entries.splice(1, 1), 'damaged, at entry 1'],
  [
    'of another shape',
    (entries) => (entries[0] = entries[0].replace('"content"', '"text"')),
    'damaged, at entry 0',
  ],
  ['newer', (entries) => (entries[1] = entries[1].replace('"version":2', '"version":3')), 'newer release'],
])('a record that is %s is refused and left as it is, until it is deleted', async (_, damage, cause) => {
  const history = listHistory();
  const server = backend({ model: numbered(), history });
  for (const id of ['One', 'Two']) await framesOf(server.say(id));
  damage(history.entries);
  const before = [...history.entries];
  for (const response of [await server.load('c'), await server.say('Three')]) {
    expect(response.status).toBe(500);
    expect((await response.json()).error).toContain(cause);
  }
  expect(history.entries).toEqual(before);
  await server.erase('c');
  expect((await server.say('Anew')).status).toBe(200);
});

test('a record of version 1 opens, and its chat goes on', async () => {
  const history = listHistory();
  history.entries.push(...readFileSync('test/stored/chat-record-1.jsonl', 'utf8').trimEnd().split('\n'));
  const model = numbered();
  const server = backend({ model, history });
  expect((await server.messages()).map(({ content }) => content)).toEqual([
    'Earlier',
    'Hello',
    'Pay',
    'Paid',
  ]);
  await framesOf(server.say('Thanks'));
  expect(toldTo(model)).toEqual([
    'Earlier',
    'Hello',
    expect.stringContaining('still stands'),
    'Saved',
    'Pay',
    'Sent',
    'Paid',
    'Thanks',
  ]);
});

describe('every agent pauses, resumes and remembers', () => {
  const PAY = 'Action: pay\nAction Input: Bob';
  const ANSWER = 'Final Answer: Paid';
  test.each([
    ['createAgent', createAgent, {}, [calling('pay'), 'Paid']],
    ['createReActAgent', createReActAgent, {}, [PAY, ANSWER]],
    ['createPlanExecuteAgent', createPlanExecuteAgent, {}, [{ text: ['["Pay Bob"]'] }, PAY, ANSWER, ANSWER]],
    ['createReflexionAgent', createReflexionAgent, { verify: () => true }, [PAY, ANSWER]],
  ])('%s', async (_, create, options, replies) => {
    const execute = vi.fn(() => 'Receipt 77');
    const tools = [tool('pay', execute, { sensitive: true })];
    const store = memoryStore();
    const server = backend({ agent: create({ model: scriptedModel(replies), tools, ...options }), store });
    const frames = await framesOf(server.post((await pauseOn(server))(true)));
    expect(frames.at(-2)).toMatchObject({ outcome: 'answered', answer: 'Paid' });
    expect(execute).toHaveBeenCalledOnce();
    const [question, reply] = await server.messages();
    expect(reply.content).toBe('Paid');

    const model = scriptedModel(replies);
    const next = backend({ agent: create({ model, tools, ...options }), store });
    await framesOf(next.regenerate(question.id, 'Hi'));
    expect(JSON.stringify(model.requests[0].messages)).toContain('Receipt 77');
  });

  test("a run's scope is its owner", async () => {
    const agent = createAgent({ model: numbered() });
    const run = vi.fn((input, options) => agent.run(input, options));
    await framesOf(backend({ agent: { ...agent, run } }).ask('c', { user: 'eve' }));
    expect(run.mock.calls[0][1].scope).toBe('eve');
  });
});

test('a server that has read a chat before sees all that another has done to it since', async () => {
  const history = listHistory();
  const model = numbered();
  const [one, other] = [0, 1].map(() => backend({ model, history }));
  const steps = [
    () => framesOf(one.say('m1')),
    () => framesOf(other.say('m2')),
    () => framesOf(one.say('m1', 'Edited')),
    () =>
      other.erase('c').then(async () => {
        for (const id of ['a', 'b', 'c']) await framesOf(other.say(id));
      }),
  ];
  for (const step of steps) {
    await step();
    expect(await one.messages()).toEqual(await backend({ model, history }).messages());
  }
  expect((await one.messages()).map(({ content }) => content).join()).toBe('a,Reply 4,b,Reply 5,c,Reply 6');
});
