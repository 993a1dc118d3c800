import { Subject } from 'rxjs';
import { toSSEResponse } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { POSTS } from '../../stored/payments.js';
import { call, settleDown } from '../../support/calls.js';
import { backend, framesIn, handFedModel } from '../../support/chats.js';

const tools = { save: () => 'Saved' };
const SENDERS = {
  toSSEResponse: (model, protocol) => toSSEResponse(createAgent({ model, tools }).run('Go'), { protocol }),
  chatHandler: (model, protocol) => backend({ model, tools, protocol }).post(POSTS[protocol]('m', 'Go')),
};

/** Reads a response as it comes. Gives a function that lists the deltas' texts so far. */
function deltasOf({ body }) {
  let text = '';
  const stop = new AbortController();
  const sink = new WritableStream({ write: (bytes) => void (text += Buffer.from(bytes)) });
  body.pipeTo(sink, { signal: stop.signal }).catch(() => {});
  onTestFinished(() => stop.abort());
  return () =>
    framesIn(text).flatMap((frame) =>
      frame.type.endsWith('Delta') ? frame.text : (frame.delta ?? frame.inputTextDelta ?? []),
    );
}

test('each chunk has a buffer of its own, so that a reader may transfer it', async () => {
  const tokens = ['日本', '🦦"', 'a', 'b'];
  const events = new Subject();
  const chunks = [];
  const write = (bytes) => void chunks.push(structuredClone(bytes, { transfer: [bytes.buffer] }));
  const done = toSSEResponse(events).body.pipeTo(new WritableStream({ write }));
  for (const text of tokens)
    await new Promise(setImmediate).then(() => events.next({ type: 'answerDelta', text }));
  events.complete();
  await done;
  expect(framesIn(String(Buffer.concat(chunks))).flatMap(({ text }) => text ?? [])).toEqual(tokens);
  expect(chunks.map(({ buffer }) => buffer.byteLength)).toEqual(chunks.map(({ length }) => length));
});

describe.each(Object.entries(SENDERS))('%s', (_, send) => {
  async function open(protocol) {
    const model = handFedModel();
    const deltas = deltasOf(await send(model, protocol));
    await settleDown();
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const say = (...chunks) => settleDown(chunks.forEach(model.say));
    return { say, deltas };
  }

  test.each(Object.keys(POSTS))('%s joins the deltas of one read, and holds no prose', async (protocol) => {
    const { say, deltas } = await open(protocol);
    await say('One', ' "two"', ' three');
    await say(' four');
    expect(deltas()).toEqual(['One "two" three', ' four']);
  });

  test("useChat gets a long argument's deltas ever more seldom, but within 100 ms and at its end", async () => {
    const { say, deltas } = await open('ai-sdk');
    let input = '';
    const write = (json) => {
      input += json;
      return say(call(0, 'save', json));
    };
    await write('{"content": "');
    for (let i = 0; i < 2000; i++) await write(i % 2 ? 'a\\"' : ', }');
    expect(deltas().length).toBeLessThan(70);
    expect(deltas().join('')).not.toBe(input);
    await settleDown(vi.advanceTimersByTime(100));
    expect(deltas().join('')).toBe(input);

    for (const [inner, end] of [
      ['a', '", "list": ['],
      ['"a", {"b": 1},', '2], "n":'],
      ['12', ', "m'],
    ]) {
      await write(inner);
      expect(deltas().join('')).not.toBe(input);
      await write(end);
      expect(deltas().join('')).toBe(input);
    }
  });
});

test("a sub-agent's deltas are joined, but not across a change of type", async () => {
  const events = new Subject();
  const response = toSSEResponse(events);
  const sent = ['a thought 1', 'b thought 2', 'a thought 3', 'a answer 4', 'a thought 5'];
  for (const [id, kind, text] of sent.map((line) => line.split(' ')))
    events.next({ type: 'childEvent', id, event: { type: `${kind}Delta`, text } });
  events.complete();
  const frames = framesIn(await response.text()).slice(0, -1);
  expect(frames.map(({ id, event }) => id + event.text)).toEqual(['a13', 'b2', 'a4', 'a5']);
});
