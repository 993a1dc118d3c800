import { once } from 'node:events';
import { createServer } from 'node:http';
import { Subject, throwError } from 'rxjs';
import { createAgent } from 'stepstream/agents';
import { toNodeHandler } from 'stepstream/node';
import { chatHandler } from 'stepstream/server';
import { scriptedModel } from 'stepstream/testing';
import { onTestFinished } from 'vitest';
import { finish } from './calls.js';

const API = 'http://chat.test/api';

/** A model whose replies the test writes: `say` adds text to the latest, and `end` ends it. */
export function handFedModel() {
  const replies = [];
  const model = () => replies[replies.push(new Subject()) - 1];
  return Object.assign(model, {
    replies,
    say: (text) => replies.at(-1).next(text),
    end() {
      const reply = replies.at(-1);
      reply.next(finish());
      reply.complete();
    },
  });
}

/** A handler in the third protocol, whose user is in a header, with a client for it and a record of what it reported. */
export function backend({ model, tools, agent = createAgent({ model, tools }), ...options }) {
  const finished = [];
  const errors = [];
  const handle = chatHandler({
    agent,
    owner: (request) => request.headers.get('user') ?? 'ann',
    protocol: 'stepstream',
    onFinish: (run) => finished.push(run),
    onError: (error) => errors.push(error),
    ...options,
  });
  return { handle, finished, errors, ...clientOf(handle, API) };
}

export function clientOf(send, api) {
  const post = (body, headers) =>
    send(new Request(api, { method: 'POST', headers, body: JSON.stringify(body) }));
  const at = (resource, method) => (chatId, headers) =>
    send(new Request(`${api}/${encodeURIComponent(chatId)}/${resource}`, { method, headers }));
  const ask = (chatId, headers) => post({ chatId, messages: [{ role: 'user', content: 'Hi' }] }, headers);
  /** Sends one message to the chat `c`. */
  const say = (id, content = id, rest) =>
    post({ chatId: 'c', messages: [{ id, role: 'user', content, ...rest }] });
  const regenerate = (id, content = id) =>
    post({ chatId: 'c', messages: [{ id, role: 'user', content }], regenerate: true });
  const load = at('messages', 'GET');
  const messages = async (chatId = 'c', headers) => (await load(chatId, headers)).json();
  const erase = at('messages', 'DELETE');
  return {
    post,
    ask,
    say,
    regenerate,
    load,
    messages,
    erase,
    get: at('stream', 'GET'),
    cancel: at('stream', 'DELETE'),
  };
}

/** The texts of a model's latest request, without the system prompt. */
export const toldTo = ({ requests }) =>
  requests.at(-1).messages.flatMap(({ role, content }) => (role === 'system' || !content ? [] : content));

export async function serveHandler(handle) {
  const server = createServer(toNodeHandler(handle));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}/api`;
}

export function blockFor(ms) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

export function framesIn(text) {
  return [...text.matchAll(/^(?:id: (.*)\n)?data: (\{.*)\n\n/gm)].map(([, id, data]) => ({
    ...JSON.parse(data),
    eventId: id,
  }));
}

export const framesOf = async (response) => framesIn(await (await response).text());
export const answerIn = (frames) =>
  frames.flatMap(({ type, text }) => (type === 'answerDelta' ? text : [])).join('');

/** Reads a response until its text holds `wanted`, and then hangs up. */
export async function readUntil(response, wanted) {
  let text = '';
  for await (const piece of (await response).body.pipeThrough(new TextDecoderStream())) {
    if ((text += piece).includes(wanted)) break;
  }
  return framesIn(text);
}

/** A history of one chat, as a user might write one. `isDown` is asked before each entry is added. */
export function listHistory(isDown = () => false) {
  const entries = [];
  return {
    entries,
    read: async () => [...entries],
    async append(_chat, position, entry) {
      if (isDown(JSON.parse(entry))) throw new Error('The disk is full');
      return position === entries.length && entries.push(entry) > 0;
    },
    delete: async () => void entries.splice(0),
  };
}

/** A model that gives `replyTo(index)` to each of its `requests`, and fails if that is an error. */
export function fallibleModel(replyTo) {
  const requests = [];
  const model = (request) => {
    const reply = replyTo(requests.push(request) - 1);
    return reply instanceof Error ? throwError(() => reply) : scriptedModel([reply])(request);
  };
  return Object.assign(model, { requests });
}
