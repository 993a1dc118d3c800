import '../lib/offline.js';
import assert from 'node:assert/strict';
import { createOpenAI } from '@ai-sdk/openai';
import { AbstractChat, DefaultChatTransport, jsonSchema, streamText, tool } from 'ai';
import { defineTool, openaiChat } from 'stepstream';
import { createAgent } from 'stepstream/agents';
import { chatHandler } from 'stepstream/server';
import { compare, cpuTime } from '../lib/measure.js';
import { figure, ratio, table, timing } from '../lib/report.js';
import { prose, tokensOf } from '../lib/steps.js';
import { framesOf } from '../lib/wires.js';

const API = 'http://127.0.0.1:1';
const FILE = { path: 'notes.md', content: prose(32_000) };
const SCHEMA = { type: 'object', properties: { path: { type: 'string' }, content: { type: 'string' } } };

const WARM_UP_REQUESTS = 1500;

/** A provider whose reply comes in reads of so many frames, each in a turn of the event loop of its own. */
function providerOf(reply, framesInRead) {
  const frames = framesOf('OpenAI Chat', reply);
  const reads = [];
  for (let at = 0; at < frames.length; at += framesInRead)
    reads.push(new TextEncoder().encode(frames.slice(at, at + framesInRead).join('')));
  return async () => {
    let next = 0;
    const give = (sink) => (next < reads.length ? sink.enqueue(reads[next++]) : sink.close());
    const pull = (sink) => new Promise(setImmediate).then(() => give(sink));
    return new Response(new ReadableStream({ pull }), { headers: { 'content-type': 'text/event-stream' } });
  };
}

/** Each answers one message from `useChat` with one reply of the provider's. */
function serversOn(fetch) {
  const save = { description: 'Saves a file.', execute: () => 'Saved' };
  const handle = chatHandler({
    agent: createAgent({
      model: openaiChat({ model: 'm', apiKey: 'none', baseUrl: API, fetch }),
      tools: [defineTool({ ...save, name: 'save', parameters: SCHEMA, isAnswer: true })],
    }),
    owner: () => 'bench',
    limits: { keepFrames: 1, keepChat: 1000 },
  });
  const messages = [{ id: 'm', role: 'user', parts: [{ type: 'text', text: 'Go' }] }];
  const post = () =>
    new Request(API, { method: 'POST', body: JSON.stringify({ id: crypto.randomUUID(), messages }) });
  const model = createOpenAI({ apiKey: 'none', baseURL: API, fetch }).chat('m');
  const tools = { save: tool({ ...save, inputSchema: jsonSchema(SCHEMA) }) };
  return {
    ours: () => drain(handle(post())),
    sdk: () => drain(streamText({ model, tools, prompt: 'Go' }).toUIMessageStreamResponse()),
  };
}

async function drain(response) {
  const pieces = [];
  const reader = (await response).body.getReader();
  for (let read; !(read = await reader.read()).done;) pieces.push(read.value);
  return pieces;
}

/** The parts that the class behind `useChat` makes of a response. Its state copies a message as React's does. */
async function useChat(pieces) {
  const state = {
    status: 'ready',
    messages: [],
    pushMessage: (message) => state.messages.push(message),
    replaceMessage: (index, message) => (state.messages[index] = structuredClone(message)),
    snapshot: structuredClone,
  };
  const fetch = async () => new Response(ReadableStream.from(pieces));
  const chat = new AbstractChat({ state, transport: new DefaultChatTransport({ api: API, fetch }) });
  await chat.sendMessage({ text: 'Go' });
  return state.messages.at(-1).parts;
}

async function timeServers(answer, framesInRead) {
  const text = tokensOf(answer);
  const check = (pieces) => {
    const deltas = String(Buffer.concat(pieces)).match(/(?<=^data: )\{"type":"text-delta".*/gm);
    assert.equal(deltas.map((json) => JSON.parse(json).delta).join(''), answer);
  };
  const { ours, sdk } = await compare(
    serversOn(providerOf({ text }, framesInRead)),
    check,
    text.length,
    cpuTime,
  );
  return {
    Tokens: text.length.toLocaleString('en'),
    'Frames in a read': framesInRead,
    chatHandler: timing(ours),
    'AI SDK': timing(sdk),
    'AI SDK ÷ ours': ratio(sdk, ours),
  };
}

/** The AI SDK's stream takes seconds to read, so each is read once, after a first reading of ours. */
async function timeClient() {
  const input = JSON.stringify(FILE);
  const servers = serversOn(providerOf({ calls: [{ name: 'save', tokens: tokensOf(input) }] }, 1));
  const streams = { chatHandler: await servers.ours(), 'AI SDK': await servers.sdk() };
  await useChat(streams.chatHandler);
  const readings = [];
  for (const [server, pieces] of Object.entries(streams)) {
    const start = cpuTime();
    const parts = await useChat(pieces);
    const ms = cpuTime() - start;
    assert.deepEqual(parts.find(({ type }) => type === 'tool-save').input, FILE);
    readings.push({ server, ms, bytes: Buffer.concat(pieces).length });
  }
  return readings.map(({ server, ms, bytes }) => ({
    Server: server,
    'Bytes ÷ the argument': figure(bytes / input.length),
    "useChat's CPU, ms": figure(ms),
    'AI SDK ÷ this': `${figure(readings[1].ms / ms)}×`,
  }));
}

// Code that runs once a request is compiled only after many of them, and the compiler's threads count as CPU time.
const { ours, sdk } = serversOn(providerOf({ text: tokensOf(prose(40)) }, 1));
for (let count = 0; count < WARM_UP_REQUESTS; count++) await ours().then(sdk);

// A request's fixed cost weighs on the shorter reply.
const rows = [];
for (const answer of [prose(8000), prose(80_000)])
  for (const framesInRead of [1, 8]) rows.push(await timeServers(answer, framesInRead));
table("Nanoseconds of a server's CPU a token, from a provider's bytes to useChat's", rows);
table('An argument of 32 kB, whose tokens come as fast as they are read', await timeClient());
