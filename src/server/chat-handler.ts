import { invalid } from '../common/errors.js';
import { eventStreamResponse } from '../wire/event-stream.js';
import { errorFrames, reportError } from '../wire/frames.js';
import { admit, chatKey, Mismatch } from './admit.js';
import { readEventId } from './event-id.js';
import { Follower } from './follower.js';
import { hostRun } from './host-run.js';
import { chatIdIn, Refusal } from './http.js';
import { type ChatHandlerOptions, resolveSettings, type Settings } from './options.js';
import type { RunKey } from './store.js';
import { StoreError } from './timely-store.js';

const CANCEL_POLL = 20;

function respond({ headers }: Settings, status: number, error?: string): Response {
  const init = { status, headers: new Headers(headers) };
  init.headers.set('cache-control', 'no-store');
  if (status === 405) init.headers.set('allow', 'GET, POST, DELETE');
  return error === undefined ? new Response(null, init) : Response.json({ error }, init);
}

function follow(settings: Settings, key: RunKey, after: number): Response {
  const describe = (error: unknown, hasBegun: boolean): string => {
    reportError(settings, error);
    return errorFrames(settings, error, hasBegun);
  };
  const from = { store: settings.store, key, after, tick: settings.limits.tick };
  return eventStreamResponse(settings, (wake) => new Follower(from, wake, describe));
}

async function post(settings: Settings, request: Request, owner: string): Promise<Response> {
  const admitted = await admit(settings, request, owner);
  return follow(settings, admitted.key, hostRun(settings, admitted));
}

async function replay(settings: Settings, request: Request, owner: string): Promise<Response> {
  const chat = await chatKey({ owner, chatId: chatIdIn(request.url) });
  const eventId = request.headers.get('last-event-id');
  if (!eventId) {
    const run = await settings.store.liveRun(chat);
    return run ? follow(settings, { chat, run }, 0) : respond(settings, 204);
  }
  const position = readEventId(eventId);
  if (!position) throw new Refusal(400, 'Last-Event-ID is not an id that this server gave');
  const key = { chat, run: position.run };
  const log = await settings.store.read(key, position.after);
  return log && (log.batches.length || !log.isOver)
    ? follow(settings, key, position.after)
    : respond(settings, 204);
}

/** It answers once the chat is free, so that the next message is not refused. */
async function cancel(settings: Settings, request: Request, owner: string): Promise<Response> {
  const { store, limits } = settings;
  const chat = await chatKey({ owner, chatId: chatIdIn(request.url) });
  const run = await store.cancel(chat);
  const deadline = performance.now() + limits.lease;
  for (
    let wait = CANCEL_POLL;
    run && (await store.liveRun(chat)) === run && performance.now() < deadline;
    wait *= 1.5
  ) {
    await new Promise((resume) => setTimeout(resume, wait));
  }
  return respond(settings, 204);
}

function refuse(settings: Settings, error: unknown): Response {
  if (error instanceof Mismatch && settings.protocol === 'ag-ui') {
    const frames = [errorFrames({ ...settings, ...error.ids }, invalid(error.message), false)];
    return eventStreamResponse(settings, () => ({ take: () => frames.pop(), cancel() {} }));
  }
  if (error instanceof Refusal) return respond(settings, error.status, error.message);
  reportError(settings, error);
  return error instanceof StoreError
    ? respond(settings, 503, error.message)
    : respond(settings, 500, 'The server failed');
}

const METHODS = new Map([
  ['POST', post],
  ['GET', replay],
  ['DELETE', cancel],
]);

/** A chat's whole backend, as a function from a request to a response. Its runs outlive their connections. */
export function chatHandler<Context = unknown>(
  options: ChatHandlerOptions<Context>,
): (request: Request) => Promise<Response> {
  const settings = resolveSettings(options as ChatHandlerOptions);
  return async (request) => {
    try {
      const method = METHODS.get(request.method);
      if (!method) throw new Refusal(405, 'Use POST, GET or DELETE');
      const owner: unknown = await settings.owner(request);
      if (owner === null || owner === undefined || owner === '') throw new Refusal(401, 'Sign in first');
      if (typeof owner !== 'string' && typeof owner !== 'number')
        throw invalid("owner must give the user's id as text, or null");
      return await method(settings, request, String(owner));
    } catch (error) {
      return refuse(settings, error);
    }
  };
}
