import { hasCode, invalid } from '../common/errors.js';
import { runFinished } from '../stream/wire/ag-ui/catch-up.js';
import { CHAT_FORMATS } from '../stream/wire/chat-formats.js';
import { eventStreamResponse } from '../stream/wire/event-stream.js';
import { errorFrames, openingFrames, reportError } from '../stream/wire/frames.js';
import { callPartId } from '../stream/wire/part-encoder.js';
import type { Post } from '../stream/wire/post.js';
import { type AcceptedRun, acceptPost } from './accept-post.js';
import { chatOf } from './digest.js';
import { readEventId } from './event-id.js';
import { FeedReader } from './feed-reader.js';
import type { Chat } from './history.js';
import { HostedRun } from './hosted-run.js';
import { fromClient, PostConflict, readJsonBody, readPath, RequestError } from './http.js';
import { pollWithinLease, takeChat } from './lease.js';
import { loadChat, messagesOf } from './load-chat.js';
import { migratePause, openRecord } from './open-chat.js';
import { type ChatHandlerOptions, resolveSettings, type Settings } from './options.js';
import { readPause } from './pause.js';
import { ChatRecord } from './record/chat-record.js';
import { UnreadableData } from './record/entries.js';
import { emptyState } from './record/turns.js';
import type { RunKey } from './store.js';

export interface ChatHandler {
  (request: Request): Promise<Response>;
  /** Refuses new runs, and waits for this handler's running ones. After `limits.close` it stops them. */
  close(): Promise<void>;
}

function respond({ headers }: Settings, status: number, json?: unknown): Response {
  const init = { status, headers: new Headers(headers) };
  init.headers.set('cache-control', 'no-store');
  if (status === 405) init.headers.set('allow', 'GET, POST, DELETE');
  return json === undefined ? new Response(null, init) : Response.json(json, init);
}

function follow(settings: Settings, key: RunKey, after: number, opening?: string): Response {
  return eventStreamResponse(settings, (wake) => new FeedReader(settings, key, after, wake), opening);
}

function sendFrames(settings: Settings, frames: string): Response {
  return eventStreamResponse(settings, () => ({ take: () => undefined, cancel() {} }), frames);
}

/**
 * AG-UI's client must answer its interrupts in every POST until a run finishes. So if they are no longer open, it gets a run
 * that does nothing but show it the chat. Undefined if one is open, or if a reply is running.
 */
async function catchUp(settings: Settings, chat: Chat, post: Post): Promise<string | undefined> {
  const { interruptIds, ids, snapshots } = post;
  if (!interruptIds?.length) return undefined;
  const { messages, isRunning, stored } = await loadChat(settings, chat);
  const pause = stored && readPause(stored);
  if (isRunning || pause?.pending.some(({ id }) => interruptIds.includes(callPartId(pause.traceId, id))))
    return undefined;
  // A chat that has expired is taken from the client's next message.
  const payloads = messages.length ? snapshots!(messages) : [];
  return openingFrames({ ...settings, ...ids }, [...payloads, runFinished(ids!, messages)]);
}

function start(settings: Settings, accepted: AcceptedRun): Response {
  const { lease, record, post, resumes, hasEndedPause } = accepted;
  const { recapLength } = new HostedRun(settings, accepted);
  // The client has not seen how the pause before its message ended.
  const isBehind = !resumes && post.snapshots && (hasEndedPause || post.interruptIds?.length);
  if (!resumes && !isBehind) return follow(settings, lease.key, 0);
  const payloads = isBehind ? post.snapshots!(messagesOf(settings, record.turns, 'running')) : [];
  const options = { protocol: settings.protocol, ...post.ids, messageId: record.turns.at(-1)!.replyId };
  return follow(settings, lease.key, recapLength, openingFrames(options, payloads));
}

async function answerPost(
  settings: Settings,
  request: Request,
  owner: string,
  receivedAt: number,
): Promise<Response> {
  const body = await readJsonBody(request, settings.limits.maxBodyBytes);
  const post = fromClient(() => CHAT_FORMATS[settings.protocol].readPost(body));
  const chat = await chatOf(owner, post.chatId);
  try {
    const action = await acceptPost(settings, chat, post, { request, body, receivedAt });
    if ('frames' in action) return sendFrames(settings, action.frames);
    if ('follow' in action) return follow(settings, action.follow, 0);
    return await action.start.lease.releaseOnError(() => start(settings, action.start));
  } catch (error) {
    if (!(error instanceof PostConflict) || settings.protocol !== 'ag-ui') throw error;
    // AG-UI's client expects this error in a stream. To cancel what is gone already is no error.
    const frames = await catchUp(settings, chat, post);
    if (frames && !post.message && !post.continues) return sendFrames(settings, frames);
    return sendFrames(
      settings,
      (frames ?? '') + errorFrames({ ...settings, ...post.ids }, invalid(error.message), false),
    );
  }
}

function servePost(
  settings: Settings,
  request: Request,
  owner: string,
  receivedAt: number,
): Promise<Response> {
  const { activeRuns } = settings;
  if (activeRuns.isClosing) throw new RequestError(503, 'This server is closing. Try again.');
  const answering = answerPost(settings, request, owner, receivedAt);
  activeRuns.add(answering);
  return answering;
}

async function replay(settings: Settings, { key: chat }: Chat, request: Request): Promise<Response> {
  const { store, withRetry } = settings;
  const eventId = request.headers.get('last-event-id');
  if (!eventId) {
    const { live, unseen } = await withRetry(() => store.runs(chat));
    const run = live ?? unseen;
    return run ? follow(settings, { chat, run }, 0) : respond(settings, 204);
  }
  const position = readEventId(eventId);
  if (!position) throw new RequestError(400, 'Last-Event-ID is not an id that this server gave');
  const key = { chat, run: position.run };
  const page = await withRetry(() => store.read(key, position.countsFrames ? 0 : Number.MAX_SAFE_INTEGER));
  if (!page) return respond(settings, 204);
  const after = position.countsFrames
    ? page.text.split('\n', position.after + 1).join('\n').length
    : position.after;
  // The log's last character is its end mark.
  const isRead = page.isOver && after >= page.at + page.text.length - 1;
  return isRead ? respond(settings, 204) : follow(settings, key, after);
}

function ignoreUnreadable(error: unknown): undefined {
  if (!(error instanceof UnreadableData)) throw error;
}

/** It answers once the chat is free, and so once the record has what the run did. */
async function cancel(settings: Settings, chat: Chat): Promise<Response> {
  const { store, withRetry } = settings;
  await migratePause(settings, chat).catch(ignoreUnreadable);
  const run = await withRetry(() => store.cancel(chat.key));
  if (run)
    await pollWithinLease(settings, async () => (await withRetry(() => store.runs(chat.key))).live !== run);
  return respond(settings, 204);
}

async function load(settings: Settings, chat: Chat): Promise<Response> {
  return respond(settings, 200, (await loadChat(settings, chat)).messages);
}

async function erase(settings: Settings, chat: Chat): Promise<Response> {
  const { store, withRetry, history, withHistoryRetry, stateCache } = settings;
  const lease = await takeChat(settings, chat, '');
  await lease.releaseOnError(async () => {
    const write = lease.whileHeld(withHistoryRetry);
    const { postDigests, fingerprints } =
      (await openRecord(settings, chat).catch(ignoreUnreadable))?.state ?? emptyState();
    await withRetry(() => store.forget(lease.key));
    await write(() => history.delete(chat));
    stateCache.drop(chat.key);
    // Without this, a tab that is still open would post the chat back, and a duplicate would run again.
    const entry = {
      type: 'deleted',
      run: lease.key.run,
      postDigests,
      fingerprints,
      receivedAt: Date.now(),
    } as const;
    await new ChatRecord(history, chat, emptyState()).add(entry, write);
  });
  await lease.release();
  return respond(settings, 204);
}

const ROUTES = {
  stream: { GET: replay, DELETE: cancel },
  messages: { GET: load, DELETE: erase },
};

function refuse(settings: Settings, error: unknown): Response {
  if (error instanceof RequestError) return respond(settings, error.status, { error: error.message });
  reportError(settings, error);
  if (hasCode(error, 'store_unavailable') || hasCode(error, 'run_lost'))
    return respond(settings, 503, { error: error.message });
  return respond(settings, 500, {
    error: error instanceof UnreadableData ? error.message : 'The server failed',
  });
}

async function route(settings: Settings, request: Request): Promise<Response> {
  const receivedAt = Date.now();
  const { method } = request;
  if (method !== 'POST' && method !== 'GET' && method !== 'DELETE')
    throw new RequestError(405, 'Use POST, GET or DELETE');
  const owner: unknown = await settings.owner(request);
  if (owner === null || owner === undefined || owner === '') throw new RequestError(401, 'Sign in first');
  if (typeof owner !== 'string' && typeof owner !== 'number')
    throw invalid("owner must give the user's id as text, or null");
  if (method === 'POST') return servePost(settings, request, String(owner), receivedAt);
  const { chatId, resource } = readPath(request.url);
  return ROUTES[resource][method](settings, await chatOf(String(owner), chatId), request);
}

/** An agent that needs a context must be given one. */
type ContextIfNeeded<Context> = unknown extends Context ? unknown : { context: object };

/** A chat's whole backend, as a function from a request to a response. Its runs outlive their connections. */
export function chatHandler<Needed = unknown, Context extends Needed = Needed>(
  options: ChatHandlerOptions<Context> &
    Pick<ChatHandlerOptions<Needed>, 'agent'> &
    NoInfer<ContextIfNeeded<Needed>>,
): ChatHandler {
  const settings = resolveSettings(options as ChatHandlerOptions);
  const { activeRuns, limits } = settings;
  const handle = (request: Request): Promise<Response> =>
    route(settings, request).catch((error: unknown) => refuse(settings, error));
  return Object.assign(handle, { close: () => activeRuns.close(limits.close, limits.lease) });
}
