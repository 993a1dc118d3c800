import type { Agent } from '../agents/agent.js';
import { checkKeys } from '../common/checks.js';
import { invalid } from '../common/errors.js';
import type { Message, Usage } from '../protocol/model.js';
import type { RunEnd } from '../protocol/run.js';
import { checkHeartbeat, type EventStreamOptions } from '../wire/event-stream.js';
import { errorFrames, type FrameOptions, type Protocol, reportError } from '../wire/frames.js';
import { type ChatLimits, type Limits, resolveLimits } from './limits.js';
import { memoryStore } from './memory-store.js';
import type { ChatStore } from './store.js';
import { Feeds } from './feed.js';
import type { Chat } from './history.js';
import { type Ask, asker } from './patience.js';
import { Running } from './running.js';

type ChatName = Pick<Chat, 'owner' | 'chatId'>;

export interface FinishedRun<Context = unknown> extends ChatName {
  context: Context;
  /** The posted conversation. It is empty for a run that was resumed. */
  input: Message[];
  /** What the run added. */
  messages: Message[];
  /** What this run used, without what came before its pause. */
  usage: Usage;
  outcome: RunEnd['outcome'] | 'error';
  error?: unknown;
}

type Awaitable<Value> = Value | PromiseLike<Value>;

export interface ChatHandlerOptions<Context = unknown>
  extends
    Pick<FrameOptions, 'withhold' | 'onError' | 'errorMessage'>,
    Pick<EventStreamOptions, 'heartbeat' | 'headers'> {
  agent: Agent<Context, unknown>;
  /** Who is asking. With no owner, the request gets 401. */
  owner: (request: Request) => Awaitable<string | null | undefined>;
  /** Default: `memoryStore()`. */
  store?: ChatStore;
  /** Default `'ai-sdk'`. */
  protocol?: Protocol;
  /** The `context` of a run's tools and guards. It is asked for again after a pause. */
  context?: (request: Request, about: ChatName & { body: Record<string, unknown> }) => Awaitable<Context>;
  /** Called once for each run, however it ends. */
  onFinish?: (run: FinishedRun<Context>) => unknown;
  limits?: ChatLimits;
}

/** The options with their defaults filled in, and what a handler's requests share. */
export interface Settings extends Omit<ChatHandlerOptions, 'limits'> {
  store: ChatStore;
  protocol: Protocol;
  limits: Limits;
  /** For a request, whose client can ask again: it gives up soon. */
  ask: Ask;
  /** For a run or a reader: it goes on trying for as long as the lease is sure to last. */
  insist: Ask;
  feeds: Feeds;
  running: Running;
}

/** Five attempts take 300 ms, which outlasts a reconnection. */
const FEW_RETRIES = 4;

// prettier-ignore
const OPTIONS = [
  'agent', 'owner', 'store', 'protocol', 'context', 'onFinish', 'limits',
  'withhold', 'onError', 'errorMessage', 'heartbeat', 'headers',
] satisfies (keyof ChatHandlerOptions)[];

export function resolveSettings(options: ChatHandlerOptions): Settings {
  checkKeys(options ?? {}, OPTIONS, 'chatHandler');
  const { agent, owner, context, store = memoryStore(), protocol = 'ai-sdk' } = options ?? {};
  if (typeof agent?.resume !== 'function') throw invalid('chatHandler needs an agent');
  if (typeof owner !== 'function')
    throw invalid("chatHandler needs owner: a function from a request to its user's id");
  if (context !== undefined && typeof context !== 'function')
    throw invalid('context must be a function of the request');
  if (typeof store?.takeSlot !== 'function')
    throw invalid('store must come from memoryStore() or redisStore()');
  checkHeartbeat(options);
  // Bad options fail here, not at the first request.
  errorFrames({ ...options, protocol }, undefined, false);
  const limits = resolveLimits(options.limits);
  const subject = 'The store of chats';
  const ask = asker({ subject, limit: limits.lease / 2, retries: FEW_RETRIES });
  const insist = asker({ subject, limit: limits.lease * 0.75, retries: Infinity });
  const feeds = new Feeds({
    store,
    ask: insist,
    tick: limits.tick,
    report: (error) => reportError(options, error),
  });
  return { ...options, protocol, limits, store, ask, insist, feeds, running: new Running() };
}
