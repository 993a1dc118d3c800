import { checkKeys } from '../common/checks.js';
import { invalid } from '../common/errors.js';
import type { Agent } from '../agents/agent.js';
import type { Message, Usage } from '../protocol/model.js';
import type { Outcome } from '../protocol/run.js';
import { checkHeartbeat, type EventStreamOptions } from '../stream/wire/event-stream.js';
import { checkFrameOptions, type FrameOptions, type Protocol, reportError } from '../stream/wire/frames.js';
import { Feeds } from './feed.js';
import type { History } from './history.js';
import { type ChatLimits, type Limits, resolveLimits } from './limits.js';
import { memoryStore } from './memory-store.js';
import { type WithRetry, retrier } from './retry.js';
import { StateCache } from './record/state-cache.js';
import { ActiveRuns } from './active-runs.js';
import type { ChatStore } from './store.js';

export interface FinishedRun<Context = unknown> {
  owner: string;
  chatId: string;
  /** The ids of the user's message and of the reply. A resumed run has those of the one that paused. */
  messageId: string;
  replyId: string;
  /** The ids of the messages that an edit or a retry took out of the chat, in order. */
  replaced: string[];
  context: Context;
  /** The conversation that the run was given. It is empty for a run that was resumed. */
  input: Message[];
  /** What the run added. */
  messages: Message[];
  /** What this run used, without what came before its pause. */
  usage: Usage;
  /** A provider had not reported all that it used, so `usage` is a lower bound. */
  usageIncomplete: boolean;
  outcome: Outcome | 'error';
  error?: unknown;
}

type Awaitable<Value> = Value | PromiseLike<Value>;

export interface ChatHandlerOptions<Context = unknown>
  extends
    Pick<FrameOptions, 'withhold' | 'onError' | 'errorMessage'>,
    Pick<EventStreamOptions, 'heartbeat' | 'headers'> {
  agent: Pick<Agent<Context, unknown>, 'run' | 'resume'>;
  /** Who is asking. With no owner, the request gets 401. */
  owner: (request: Request) => Awaitable<string | null | undefined>;
  /** Default: `memoryStore()`. */
  store?: ChatStore;
  /** Default: the store's own, which keeps a chat for `limits.keepChat`. */
  history?: History;
  /** Default `'ai-sdk'`. */
  protocol?: Protocol;
  /** Which of the tools that an AG-UI client posts are offered to the model: all, or these names. Default none. */
  postedTools?: boolean | readonly string[];
  /** The `context` of a run's tools and guards. It is called again after a pause. `body` is untrusted. */
  context?: (
    request: Request,
    posted: { owner: string; chatId: string; body: Record<string, unknown> },
  ) => Awaitable<Context>;
  /** Called once for each run, however it ends. */
  onFinish?: (run: FinishedRun<Context>) => unknown;
  /** Given each run's promise while its request is being answered, for a host that would end the run with the request. */
  waitUntil?: (run: Promise<unknown>) => void;
  limits?: ChatLimits;
}

/** The options with their defaults filled in, and what a handler's requests share. */
export interface Settings extends Omit<ChatHandlerOptions, 'limits'> {
  store: ChatStore;
  history: History;
  protocol: Protocol;
  limits: Limits;
  /** For a request, whose client can retry: these give up soon. */
  withRetry: WithRetry;
  withHistoryRetry: WithRetry;
  /** For a run or a reader: these go on trying Redis for as long as the lease is sure to last. */
  retryWithinLease: WithRetry;
  retryHistoryWithinLease: WithRetry;
  stateCache: StateCache;
  feeds: Feeds;
  activeRuns: ActiveRuns;
}

// prettier-ignore
const OPTIONS = [
  'agent', 'owner', 'store', 'history', 'protocol', 'postedTools', 'context', 'onFinish', 'waitUntil', 'limits',
  'withhold', 'onError', 'errorMessage', 'heartbeat', 'headers',
] satisfies (keyof ChatHandlerOptions)[];

/** Five attempts take 300 ms, which outlasts a reconnection. */
const FEW_RETRIES = 4;

const isFunction = (value: unknown): boolean => typeof value === 'function';

function checkOptions(options: ChatHandlerOptions): void {
  checkKeys(options, OPTIONS, 'chatHandler');
  const { agent, owner, store, history, protocol, postedTools = false } = options;
  if (!isFunction(agent?.resume)) throw invalid('chatHandler needs an agent, such as one from createAgent');
  if (!isFunction(owner))
    throw invalid("chatHandler needs owner: a function from a request to its user's id");
  for (const name of ['context', 'onFinish', 'waitUntil'] as const) {
    if (options[name] !== undefined && !isFunction(options[name]))
      throw invalid(`${name} must be a function`);
  }
  if (store !== undefined && typeof store?.takeSlot !== 'function')
    throw invalid('store must come from memoryStore() or redisStore()');
  if (
    history !== undefined &&
    !(['read', 'append', 'delete'] as const).every((name) => isFunction(history?.[name]))
  )
    throw invalid('history must come from postgresHistory(), or have the methods read, append and delete');
  const areNames = Array.isArray(postedTools) && postedTools.every((name) => typeof name === 'string');
  if (typeof postedTools !== 'boolean' && !areNames)
    throw invalid('postedTools must be true, or a list of names');
  if (postedTools && protocol !== 'ag-ui') throw invalid("postedTools needs protocol: 'ag-ui'");
  checkHeartbeat(options);
  checkFrameOptions(options);
}

export function resolveSettings(options: ChatHandlerOptions): Settings {
  checkOptions(options ?? {});
  const { store = memoryStore(), protocol = 'ai-sdk' } = options;
  const limits = resolveLimits(options.limits);
  const subject = 'The store of chats';
  const briefly = { limit: limits.lease / 2, retries: FEW_RETRIES };
  const withRetry = retrier({ subject, ...briefly });
  const retryWithinLease = retrier({ subject, limit: limits.lease * 0.75, retries: Infinity });
  const retryGiven = options.history && retrier({ subject: 'The history of chats', ...briefly });
  const report = (error: unknown): void => reportError(options, error);
  return {
    ...options,
    protocol,
    limits,
    store,
    history: options.history ?? store.history(limits.keepChat),
    withRetry,
    withHistoryRetry: retryGiven ?? withRetry,
    retryWithinLease,
    retryHistoryWithinLease: retryGiven ?? retryWithinLease,
    stateCache: new StateCache(),
    feeds: new Feeds({ store, withRetry: retryWithinLease, limits, report }),
    activeRuns: new ActiveRuns(),
  };
}
