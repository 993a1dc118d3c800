import { readFileSync } from 'node:fs';
import { defineTool, parseReAct } from 'stepstream';
import {
  agentTool,
  cachedModel,
  createAgent,
  createPlanExecuteAgent,
  createReActAgent,
  fallbackModel,
} from 'stepstream/agents';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { answerIn, backend, framesOf } from '../../support/chats.js';
import { user } from '../../support/providers.js';
import { collect } from '../../support/replies.js';
import { callOf, holds, refusal, standIn } from '../../support/stand-in.js';
import { ofType } from '../../support/steps.js';
import { PROVIDERS } from '../../support/wire.js';

const web = (name) => `https://a.test/${name}.png`;
const GOOD = 'data:image/png;base64,iVBORw0KGood';
const BAD = 'data:image/png;base64,iVBORw0KBad0';
const showing = (url, content = 'Look') => ({ role: 'user', content, parts: [{ type: 'image', url }] });
const seen = { role: 'assistant', content: 'Seen' };
const tool = (name, execute) => defineTool({ name, description: '', execute });
const warningsOf = ({ events }) => ofType(events, 'warning').map(({ message }) => message);

let warn;
beforeEach(() => {
  warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  return () => warn.mockRestore();
});

describe('a workaround', () => {
  test('that a retry proves is remembered, with one warning', async () => {
    const { model, statuses } = await standIn(
      'openai-chat',
      ({ stream_options }) => stream_options && refusal('Unknown: stream_options'),
    );
    const agent = createAgent({ model });
    expect(warningsOf(await collect(agent.run('Hi')))).toEqual([
      expect.stringMatching(/without stream_options\. Later/),
    ]);
    expect(warningsOf(await collect(agent.run('Hi')))).toEqual([]);
    expect(statuses).toEqual([400, 200, 200]);
  });

  test('that does not help is tried once, and forgotten', async () => {
    const { model, bodies } = await standIn(
      'openai-chat',
      (body) => holds(body, 'Rude') && refusal('Flagged: "stream_options"'),
    );
    const agent = createAgent({ model });
    const refused = await collect(agent.run('Rude'));
    expect([refused.error.status, warningsOf(refused)]).toEqual([400, []]);
    await agent.ask('Hi');
    expect(bodies.map((body) => 'stream_options' in body)).toEqual([true, false, true]);
  });

  test('gets no credit for the success of the next', async () => {
    const { model, bodies } = await standIn(
      'anthropic',
      (body) => holds(body, 'iVBORw0KBad') && refusal('Invalid input'),
    );
    const agent = createAgent({ model, tools: [tool('go', () => '')] });
    expect(warningsOf(await collect(agent.run([showing(BAD), user])))).toEqual([
      expect.stringContaining('1 of'),
    ]);
    await agent.ask('Hi');
    expect(['cache_control', 'eager_input_streaming'].map((field) => holds(bodies.at(-1), field))).toEqual([
      true,
      true,
    ]);
  });

  test('is found for each of several refusals of one request', async () => {
    const { model, statuses } = await standIn('openai-chat', (body) => {
      const unknown = ['stop', 'prompt_cache_key', 'stream_options'].find((field) => field in body);
      return unknown ? refusal(`Unknown parameter: '${unknown}'`) : { text: ['Final Answer: Done'] };
    });
    const agent = createReActAgent({ model, tools: [tool('go', () => '')] });
    expect(warningsOf(await collect(agent.run('Hi')))).toHaveLength(3);
    statuses.length = 0;
    expect([await agent.ask('Hi'), statuses]).toEqual(['Done', [200]]);
  });

  test('for a named tool still forces a call, where the server can', async () => {
    const { model, bodies } = await standIn(
      'openai-chat',
      ({ tool_choice: choice }) =>
        typeof choice === 'object' &&
        refusal("Invalid tool_choice type: 'object'. Supported string values: none, auto, required"),
    );
    for (const toolChoice of [{ name: 'go' }, 'required'])
      await createAgent({ model, tools: [tool('go', String)], beforeStep: () => ({ toolChoice }) }).ask('Hi');
    expect(bodies.slice(1).map((body) => [body.tool_choice, holds(body, 'Call the tool go now')])).toEqual([
      ['required', true],
      ['required', false],
    ]);
  });

  test("of a sub-agent's is logged by ask", async () => {
    const inner = await standIn('openai-chat', (body) => body.stream_options && refusal('No stream_options'));
    const replies = [callOf('helper', '{"input":"Hi"}')];
    const { model } = await standIn('openai-chat', () => replies.shift());
    const helper = agentTool(createAgent({ model: inner.model }), { name: 'helper', description: 'Helps' });
    await createAgent({ model, tools: [helper] }).ask('Hi');
    expect(warn.mock.calls).toEqual([[expect.stringContaining('without stream_options')]]);
  });

  test('is no trouble to a parser, and is not replayed from a cache', async () => {
    const { model } = await standIn('openai-chat', ({ stop }) =>
      stop ? refusal("Unsupported parameter: 'stop'") : { text: ['Final Answer: Done'] },
    );
    const cached = cachedModel(model);
    const request = { messages: [user], stop: ['x'] };
    expect((await collect(cached(request).pipe(parseReAct()))).events.at(-1).step.final_answer).toBe('Done');
    expect(warningsOf(await collect(cached(request)))).toEqual([]);
  });
});

describe('a wrong guess', () => {
  /** A server that refuses the requests with these numbers, counted from 1, whatever they hold. */
  function failingAt(numbers, provider, ...error) {
    let count = 0;
    return standIn(provider, () => numbers.includes(++count) && refusal(...error), { retryDelay: 1 });
  }
  const tools = [tool('go', () => '')];

  test.each([
    ['anthropic', 'Internal error while counting output tokens', 500],
    ['openai-chat', 'Worker crashed on {"stream_options":{}}', 500],
    ['anthropic', 'Invalid input: the content was flagged', 400],
  ])('from a passing error of %s changes no later request: %s', async (...error) => {
    const { model, bodies } = await failingAt([1, 4], ...error);
    for (const _ of [1, 2, 3, 4]) await createAgent({ model, tools }).ask('Hi');
    expect([bodies[2], bodies[5]]).toEqual([bodies[0], bodies[0]]);
  });

  test('is not confirmed by a request that met the same fault', async () => {
    const { model, bodies } = await failingAt([1, 2], 'anthropic', 'Invalid input');
    const ask = () => createAgent({ model, tools }).ask('Hi');
    await Promise.all([ask(), ask()]);
    await ask();
    expect(bodies.at(-1)).toEqual(bodies[0]);
  });

  test('but a vague error that comes again is believed', async () => {
    const { model, statuses } = await standIn(
      'anthropic',
      (body) => holds(body, 'eager_') && refusal('Invalid input'),
    );
    for (const _ of [1, 2, 3]) await createAgent({ model, tools }).ask('Hi');
    expect(statuses).toEqual([400, 200, 400, 200, 200]);
  });

  test('is forgotten after ten minutes', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const { model, bodies } = await failingAt([1], 'openai-chat', 'Unknown: stream_options');
    for (const minutes of [0, 9, 2]) {
      vi.advanceTimersByTime(minutes * 60_000);
      await createAgent({ model }).ask('Hi');
    }
    expect(bodies.map((body) => 'stream_options' in body)).toEqual([true, false, false, true]);
  });

  test.each([
    [1200, 'max_tokens (32000) must be <= 1200: the prompt has 198800 tokens'],
    [5000, 'max_tokens is too large: 32000. The conversation has 195000 tokens, so only 5000 remain'],
    [7311, 'max_tokens must be at most 7311'],
    [4096, 'max_tokens does not fit the context length'],
    [4096, 'max_tokens is too large for this request'],
  ])('at a token limit of %i is for one request, after "%s"', async (room, message) => {
    const { model, bodies } = await standIn(
      'anthropic',
      (body) => holds(body, 'Long') && body.max_tokens > room && refusal(message),
    );
    for (const task of ['Long', 'Long', 'Short']) await createAgent({ model }).ask(task);
    expect(bodies.map(({ max_tokens }) => max_tokens)).toEqual([32_000, room, 32_000, room, 32_000]);
  });

  test('at a refused schema leaves other schemas alone', async () => {
    const { model, bodies } = await standIn('openai-chat', ({ response_format: format = {} }) =>
      holds(format, 'odd')
        ? refusal("Invalid schema for response_format: 'odd' is not supported for this model")
        : { text: ['{"odd":1,"plain":1}'] },
    );
    for (const key of ['odd', 'plain', 'odd'])
      await createAgent({ model, output: z.object({ [key]: z.number() }) }).ask('Hi');
    expect(bodies.map((body) => 'response_format' in body)).toEqual([true, false, true, false]);
  });

  test('at a cache mark that one block cannot have leaves caching on', async () => {
    const { model, bodies } = await standIn(
      'anthropic',
      (body) =>
        holds(body, 'Odd') &&
        holds(body, 'cache_control') &&
        refusal('messages.0.content.1: cache_control cannot be set here'),
    );
    for (const task of ['Odd', 'Odd', 'Hi']) await createAgent({ model, tools }).ask(task);
    expect(bodies.at(-1)).toHaveProperty('cache_control');
  });

  test.each([
    [GOOD, 'Upstream error from provider. See this URL for status'],
    [GOOD, 'Could not process image'],
    [web('good'), 'Timeout while downloading'],
  ])('costs a chat its accepted file %s for one request: %s', async (url, message) => {
    const { model, bodies } = await failingAt([2, 5], 'openai-chat', message);
    const server = backend({ model });
    await framesOf(server.say('First', 'First', { images: [url] }));
    for (const id of ['a', 'b', 'c', 'd']) await framesOf(server.say(id));
    expect(bodies.map((body) => holds(body, url))).toEqual([true, true, false, true, true, false, true]);
  });

  test('but an accepted file that is refused twice in a row stays out, and takes no later one with it', async () => {
    const { model, bodies, statuses } = await standIn(
      'openai-chat',
      (body) => body.messages.length > 2 && holds(body, BAD) && refusal('Could not process image'),
    );
    const server = backend({ model });
    for (const [id, url] of Object.entries({ a: BAD, b: GOOD }))
      await framesOf(server.say(id, id, { images: [url] }));
    for (const id of ['c', 'd']) await framesOf(server.say(id));
    expect([statuses, holds(bodies.at(-1), GOOD)]).toEqual([[200, 400, 200, 400, 200, 200], true]);
  });
});

describe('a refused file', () => {
  const refusingBad = (provider, message, status) =>
    standIn(provider, (body) => holds(body, 'iVBORw0KBad') && refusal(message, status));

  test.each(PROVIDERS)("does not turn off other conversations' images, for %s", async (provider) => {
    const { model, bodies } = await refusingBad(provider, 'This model does not support image format bmp');
    const agent = createAgent({ model });
    expect(await agent.ask([showing(BAD), seen, user])).toBe('Done');
    expect(await agent.ask([showing(GOOD), seen, showing(GOOD)])).toBe('Done');
    expect(JSON.stringify(bodies.at(-1)).match(/iVBORw0KGood/g)).toHaveLength(2);
  });

  test.each([
    ['Refused', 400],
    ['Could not process image', 400],
    ['Too large', 413],
    ['prompt is too long', 400],
    ['image input is not supported', 500],
  ])('fails its own message of a chat, and is then left out: %s', async (message, status) => {
    const { model, bodies, statuses } = await standIn(
      'openai-chat',
      (body) => holds(body, BAD) && refusal(message, status),
      { maxRetries: 0 },
    );
    const server = backend({ model });
    await framesOf(server.say('Good', 'Good', { images: [GOOD] }));
    expect((await framesOf(server.say('Bad', 'Bad', { images: [BAD] }))).at(-1).type).toBe('error');
    for (const id of ['Next', 'Last']) expect(answerIn(await framesOf(server.say(id)))).toBe('Done');
    expect(statuses.slice(-3)).toEqual([status, 200, 200]);
    expect([holds(bodies.at(-1), GOOD), holds(bodies.at(-1), 'is left out')]).toEqual([true, true]);
    expect(holds(await server.messages(), BAD)).toBe(true);
    expect(warn.mock.calls).toEqual([[expect.stringContaining("without 1 of the conversation's files")]]);
  });

  test.each([
    ["Unsupported value: 'temperature'. See the documentation.", 400, 1],
    ['Your credit balance is too low', 400, 1],
    ['Error in file handler.py', 500, 1],
    ['This document was flagged', 400, 2],
  ])('is not what %j shows, so the chat keeps its files', async (message, status, attempts) => {
    const { model, bodies } = await standIn(
      'openai-chat',
      (body) => body.messages.at(-1).content === 'Second' && refusal(message, status),
      { maxRetries: 0 },
    );
    const server = backend({ model });
    await framesOf(server.say('First', 'First', { images: [GOOD] }));
    for (const id of ['Second', 'Third']) await framesOf(server.say(id));
    expect([bodies.length, holds(bodies.at(-1), GOOD), warn.mock.calls]).toEqual([attempts + 2, true, []]);
  });

  test.each([
    [`Error while downloading ${web('old')}`, [GOOD, web('other')]],
    ['Unable to download the file', [GOOD]],
  ])('that has expired takes as few others with it as %j allows', async (message, kept) => {
    const { model, bodies } = await standIn(
      'openai-chat',
      (body) => holds(body, web('old')) && refusal(message),
    );
    const urls = [GOOD, web('old'), web('other')];
    await createAgent({ model }).ask([...urls.flatMap((url) => [showing(url), seen]), user]);
    expect(urls.filter((url) => holds(bodies.at(-1), url))).toEqual(kept);
  });

  test("of a tool's is left out at once, and from every later step and turn", async () => {
    const replies = [callOf('read'), callOf('go')];
    const { model, statuses } = await standIn('anthropic', (body) =>
      holds(body, 'iVBORw0KBad') ? refusal('Refused') : replies.shift(),
    );
    const agent = createAgent({
      model,
      tools: [tool('read', () => ({ type: 'image', url: BAD })), tool('go', () => 'ok')],
    });
    const { messages } = (await collect(agent.run([user]))).events.at(-1);
    expect(await agent.ask(JSON.parse(JSON.stringify([user, ...messages, user])))).toBe('Done');
    expect(statuses).toEqual([200, 400, 200, 200, 200]);
  });

  test("of a tool's is tried again when a later call gives the same address", async () => {
    const url = web('latest');
    const shot = (id) => ({ id, name: 'shot', arguments: '{}' });
    const round = (id) => [
      { role: 'assistant', content: '', toolCalls: [shot(id)] },
      { role: 'tool', content: '', toolCall: shot(id), parts: [{ type: 'image', url }] },
    ];
    const replies = [refusal(`Timeout while downloading ${url}`)];
    const { model, bodies } = await standIn('openai-chat', () => replies.shift());
    const messages = [user, ...round('a')];
    const [{ refusedFiles }] = ofType((await collect(model({ messages }))).events, 'warning');
    await collect(model({ messages: [...messages, ...round('b')], refusedFiles }));
    expect(bodies.map((body) => JSON.stringify(body).split(`"url":"${url}`).length - 1)).toEqual([1, 0, 1]);
  });

  test("stays left out of a plan's requests", async () => {
    const turn = ['["Look"]', 'Final Answer: Seen', 'Final Answer: Done'];
    const replies = [...turn, ...turn];
    const { model, statuses } = await standIn('openai-chat', (body) =>
      holds(body, BAD) ? refusal('Refused') : { text: [replies.shift()] },
    );
    const server = backend({ agent: createPlanExecuteAgent({ model }) });
    await framesOf(server.say('Bad', 'Bad', { images: [BAD] }));
    for (const id of ['Next', 'Last']) expect(answerIn(await framesOf(server.say(id)))).toBe('Done');
    expect(statuses).toEqual([400, 400, ...Array(6).fill(200)]);
  });

  test('is still shown to another model', async () => {
    let isDown = true;
    const first = await standIn('openai-chat', () => isDown && refusal('Down', 401), { model: 'sees' });
    const second = await refusingBad('openai-chat', 'image input is not supported', 500);
    const agent = createAgent({ model: fallbackModel([first.model, second.model]) });
    const input = [showing(BAD), seen, user];
    const { messages } = (await collect(agent.run(input))).events.at(-1);
    isDown = false;
    await agent.ask([...input, ...messages, user]);
    expect([second.statuses, holds(first.bodies[1], BAD)]).toEqual([[500, 200], true]);
  });

  test('that 6317b0a only guessed at comes back, and its chat opens whole', async () => {
    const recording = new URL('../../stored/6317b0a/refused.chat.json', import.meta.url);
    const { entries, messages } = JSON.parse(readFileSync(recording, 'utf8'));
    const history = {
      read: async () => [...entries],
      append: async (_chat, _at, entry) => entries.push(entry) > 0,
      async delete() {},
    };
    const { model, bodies } = await standIn(
      'openai-chat',
      (body) => holds(body, web('bad')) && refusal(`Invalid image: ${web('bad')}`),
    );
    const server = backend({ model, history });
    expect(await server.messages()).toEqual(messages);
    expect(answerIn(await framesOf(server.say('Next')))).toBe('Done');
    expect(holds(bodies.at(-1), web('good'))).toBe(true);
    expect(JSON.stringify(bodies.at(-1))).toMatch(/[^x]x{2000}\\n.*too long/);
  });
});
