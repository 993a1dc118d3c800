import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { answerIn, clientOf, framesOf, readUntil } from '../support/chats.js';
import { serve } from '../support/server.js';
import { chatDelta, chatEnd, chatText } from '../support/wire.js';
import { serveWorker } from '../support/workerd.js';

const { outputFiles } = await build({
  entryPoints: ['test/workerd/worker.js'],
  bundle: true,
  format: 'esm',
  external: ['cloudflare:workers'],
  tsconfig: 'tsconfig.json',
  write: false,
});

/** Each reply of the provider's begins with its number, and the test writes the rest. */
async function chatOn(host) {
  const replies = [];
  const provider = await serve((response, _number, { body }) => {
    if (!body) return response.end();
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(chatText(`Reply ${replies.push(response)}`));
  });
  const url = await serveWorker(outputFiles[0].text, provider.url, { host, provider: provider.url });
  const write = async (number, frames) => {
    await expect.poll(() => replies.length).toBe(number);
    replies[number - 1].end(frames);
  };
  const seen = async () => (await fetch(`${url}/seen`)).json();
  return { ...clientOf(fetch, `${url}/api`), replies, write, seen };
}

/** workerd learns that a client has left when it next writes to it. */
async function leave(chat) {
  const frames = await readUntil(chat.say('m1'), 'Reply 1');
  for (let i = 0; i < 5; i++) await sleep(50, chat.replies[0].write(chatText('.')));
  return frames;
}

describe.each(['waitUntil', 'object'])('with %s', (host) => {
  test('a run outlives its request, and a reader that comes back gets the rest', async () => {
    const chat = await chatOn(host);
    const first = await leave(chat);
    const rest = await chat.get('c', { 'last-event-id': first.at(-1).eventId });
    await sleep(50, chat.replies[0].write(chatText(' and')));
    await chat.write(1, chatText(' more') + chatEnd());
    expect(answerIn([...first, ...(await framesOf(rest))])).toBe('Reply 1..... and more');
    expect(await chat.seen()).toMatchObject({ outcomes: ['answered'], errors: [] });
  });

  test('a run that nobody reads ends, and is kept', async () => {
    const chat = await chatOn(host);
    await leave(chat);
    await chat.write(1, chatEnd());
    await expect.poll(chat.seen).toMatchObject({ outcomes: ['answered'], errors: [] });
    expect((await chat.messages()).at(-1).content).toBe('Reply 1.....');
  });

  test('another request stops a run, by a new message or by a cancellation', async () => {
    const chat = await chatOn(host);
    const first = framesOf(await chat.say('m1'));
    await expect.poll(() => chat.replies.length).toBe(1);
    const second = framesOf(await chat.say('m2'));
    await expect.poll(() => chat.replies.length).toBe(2);
    expect((await chat.cancel('c')).status).toBe(204);
    for (const frames of [await first, await second]) expect(frames.at(-2).outcome).toBe('aborted');
    await expect.poll(() => chat.replies.map(({ closed }) => closed)).toEqual([true, true]);
    expect(await chat.seen()).toMatchObject({ outcomes: ['aborted', 'aborted'], errors: [] });
  });

  test('an approval runs its tool once', async () => {
    const chat = await chatOn(host);
    const paused = framesOf(chat.say('m1'));
    const call = { index: 0, id: 'a', function: { name: 'pay', arguments: '{"input":"5"}' } };
    await chat.write(1, chatDelta({ tool_calls: [call] }) + chatEnd('tool_calls'));
    const frames = await paused;
    const decisions = { [frames.at(-2).pending[0].id]: true };
    const approval = { chatId: 'c', traceId: frames[0].traceId, decisions };
    const resumed = framesOf(chat.post(approval));
    await chat.write(2, chatEnd());
    expect(answerIn(await resumed)).toBe('Reply 2');
    expect((await chat.post(approval)).status).toBe(409);
    expect(await chat.seen()).toEqual({ outcomes: ['paused', 'answered'], errors: [], paid: 1 });
  });
});

describe('without waitUntil, a run dies with its request, and', () => {
  async function answerTo(chat, id) {
    const next = framesOf(chat.say(id));
    await chat.write(2, chatEnd());
    return answerIn(await next);
  }

  test('a reader that comes back gets an error, and can retry', async () => {
    const chat = await chatOn('plain');
    const first = await leave(chat);
    const rest = await framesOf(chat.get('c', { 'last-event-id': first.at(-1).eventId }));
    expect(rest.at(-1)).toMatchObject({ type: 'error', code: 'run_lost' });
    expect(await chat.seen()).toMatchObject({ outcomes: [], errors: ['run_lost'] });
    expect(await answerTo(chat, 'm1')).toBe('Reply 2');
  });

  test('the next message is answered', async () => {
    const chat = await chatOn('plain');
    await leave(chat);
    expect(await answerTo(chat, 'm2')).toBe('Reply 2');
  });
});
