import assert from 'node:assert/strict';
import { Observable, of } from 'rxjs';
import { createAgent } from 'stepstream/agents';
import { chatHandler } from 'stepstream/server';
import { compare, cpuTime } from '../lib/measure.js';
import { figure, ratio, table, timing } from '../lib/report.js';
import { prose, tokensOf } from '../lib/steps.js';

const API = 'http://127.0.0.1/api';
const owner = () => 'bench';

/** Each token comes in a turn of the event loop of its own, as from a socket. */
function eachToken(tokens, take, end) {
  const next = (index) => {
    if (index === tokens.length) return end();
    take(tokens[index]);
    setImmediate(next, index + 1);
  };
  setImmediate(next, 0);
}

/** The least that a server does: it numbers each token's frame, and encodes it into a stream. */
function bareStream(tokens) {
  const [utf8, run, id] = [new TextEncoder(), '0123456789abcdef', `${crypto.randomUUID()}-1`];
  let count = 0;
  const frameOf = (delta) =>
    `id: ${run}.${++count}\ndata: ${JSON.stringify({ type: 'text-delta', id, delta })}\n\n`;
  const start = (sink) =>
    eachToken(
      tokens,
      (token) => sink.enqueue(utf8.encode(frameOf(token))),
      () => sink.close(),
    );
  return new Response(new ReadableStream({ start }));
}

async function drain(response) {
  const pieces = [];
  const reader = (await response).body.getReader();
  for (let read; !(read = await reader.read()).done;) pieces.push(read.value);
  return pieces;
}

function answerIn(pieces) {
  const payloads = Buffer.concat(pieces)
    .toString()
    .match(/(?<=^data: )\{.*/gm);
  return payloads.map((json) => JSON.parse(json).delta ?? '').join('');
}

function say(handle, chatId, id) {
  const body = JSON.stringify({
    id: chatId,
    messages: [{ id, role: 'user', parts: [{ type: 'text', text: 'Go' }] }],
  });
  return drain(handle(new Request(API, { method: 'POST', body })));
}

async function timeTokens(answer) {
  const tokens = tokensOf(answer);
  const model = () =>
    new Observable((sink) =>
      eachToken(
        tokens,
        (token) => sink.next(token),
        () => sink.complete(),
      ),
    );
  const handle = chatHandler({
    agent: createAgent({ model }),
    owner,
    limits: { keepFrames: 1, keepChat: 1000 },
  });
  const contenders = {
    bare: () => drain(bareStream(tokens)),
    ours: () => say(handle, crypto.randomUUID(), 'm'),
  };
  const { bare, ours } = await compare(
    contenders,
    (pieces) => assert.equal(answerIn(pieces), answer),
    tokens.length,
    cpuTime,
  );
  return {
    Tokens: tokens.length.toLocaleString('en'),
    'Bare stream': timing(bare),
    chatHandler: timing(ours),
    'Ours ÷ bare': ratio(ours, bare),
  };
}

async function timeTurns() {
  const agent = createAgent({ model: () => of(prose(400)) });
  const chatOf = (turns) => async () => {
    const handle = chatHandler({ agent, owner, limits: { keepFrames: 1, keepChat: 1000 } });
    for (let turn = 1; turn <= turns; turn++) await say(handle, 'c', `m${turn}`);
    return (await (await handle(new Request(`${API}/c/messages`))).json()).length;
  };
  const check = (length, turns) => assert.equal(length, turns * 2);
  const times = await compare({ 50: chatOf(50), 250: chatOf(250) }, check, 1e6, cpuTime);
  table('Milliseconds of CPU for a whole chat', [
    {
      '50 turns': timing(times[50]),
      '250 turns': timing(times[250]),
      '250 ÷ 50': ratio(times[250], times[50]),
    },
  ]);
}

/** Each sample has a history of its own, which starts as a copy of the chat's. */
async function timeLongChats() {
  const agent = createAgent({ model: () => of(prose(400)) });
  const handlerOn = (entries) => {
    const history = {
      read: async () => [...entries],
      append: async (_chat, _position, entry) => entries.push(entry) > 0,
      delete: async () => {},
    };
    return chatHandler({ agent, owner, history, limits: { keepFrames: 1 } });
  };
  const entries = [];
  const writer = handlerOn(entries);
  const contenders = {};
  for (let turns = 1; turns <= 1000; turns++) {
    await say(writer, 'c', `m${turns}`);
    if (turns !== 100 && turns !== 1000) continue;
    const saved = [...entries];
    contenders[turns] = async () => {
      const handle = handlerOn([...saved]);
      const messages = await (await handle(new Request(`${API}/c/messages`))).json();
      await say(handle, 'c', 'next');
      return messages.length;
    };
  }
  const times = await compare(contenders, (length, turns) => assert.equal(length, turns * 2));
  table('Milliseconds to load a chat and continue it', [
    {
      '100 turns': figure(times[100].median / 1e6),
      '1,000 turns': figure(times[1000].median / 1e6),
      '1,000 ÷ 100': ratio(times[1000], times[100]),
    },
  ]);
}

table("Nanoseconds of CPU a token, from the model to a response's reader", [
  await timeTokens(prose(8000)),
  await timeTokens(prose(80_000)),
]);
await timeTurns();
await timeLongChats();
