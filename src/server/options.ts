import type { Observable } from 'rxjs';
import { checkKeys } from '../common/checks.js';
import { invalid } from '../common/errors.js';
import type { Message, Usage } from '../protocol/model.js';
import type { AgentRunEnd, AnyEvent, Decisions, Snapshot } from '../protocol/run.js';
import { checkHeartbeat, type EventStreamOptions } from '../wire/event-stream.js';
import { errorFrames, type FrameOptions, type Protocol } from '../wire/frames.js';
import { type ChatLimits, type Limits, resolveLimits } from './limits.js';
import { memoryStore } from './memory-store.js';
import type { ChatStore } from './store.js';
import { timely } from './timely-store.js';

export interface Chat {
  owner: string;
  chatId: string;
}

export interface FinishedRun<Context = unknown> extends Chat {
  context: Context;
  /** The posted conversation. It is empty for a run that was resumed. */
  input: Message[];
  /** What the run added. */
  messages: Message[];
  /** What this run used, without what came before its pause. */
  usage: Usage;
  outcome: AgentRunEnd['outcome'] | 'error';
  error?: unknown;
}

/** What the handler needs of an agent from `createAgent`. */
export interface ServedAgent<Context> {
  run(input: Message[], options: { signal: AbortSignal; context: Context }): Observable<AnyEvent>;
  resume(
    snapshot: Snapshot,
    decisions: Decisions,
    options: { signal: AbortSignal; context: Context },
  ): Observable<AnyEvent>;
}

type Awaitable<Value> = Value | PromiseLike<Value>;

export interface ChatHandlerOptions<Context = unknown>
  extends
    Pick<FrameOptions, 'withhold' | 'onError' | 'errorMessage'>,
    Pick<EventStreamOptions, 'heartbeat' | 'headers'> {
  agent: ServedAgent<Context>;
  /** Who is asking. With no owner, the request gets 401. */
  owner: (request: Request) => Awaitable<string | null | undefined>;
  /** Default: `memoryStore()`. */
  store?: ChatStore;
  /** Default `'ai-sdk'`. */
  protocol?: Protocol;
  /** The `context` of a run's tools and guards. It is asked for again after a pause. */
  context?: (request: Request, chat: Chat) => Awaitable<Context>;
  /** Called once for each run, however it ends. */
  onFinish?: (run: FinishedRun<Context>) => unknown;
  limits?: ChatLimits;
}

/** The options with their defaults filled in. */
export interface Settings extends Omit<ChatHandlerOptions, 'limits'> {
  store: ChatStore;
  protocol: Protocol;
  limits: Limits;
}

// prettier-ignore
const OPTIONS = [
  'agent', 'owner', 'store', 'protocol', 'context', 'onFinish', 'limits',
  'withhold', 'onError', 'errorMessage', 'heartbeat', 'headers',
] satisfies (keyof ChatHandlerOptions)[];

export function resolveSettings(options: ChatHandlerOptions): Settings {
  checkKeys(options ?? {}, OPTIONS, 'chatHandler');
  const { agent, owner, context, store = memoryStore(), protocol = 'ai-sdk' } = options ?? {};
  if (typeof agent?.resume !== 'function') throw invalid('chatHandler needs an agent from createAgent');
  if (typeof owner !== 'function')
    throw invalid("chatHandler needs owner: a function from a request to its user's id");
  if (context !== undefined && typeof context !== 'function')
    throw invalid('context must be a function of the request');
  checkHeartbeat(options);
  // Bad options fail here, not at the first request.
  errorFrames({ ...options, protocol }, undefined, false);
  const limits = resolveLimits(options.limits);
  return { ...options, protocol, limits, store: timely(store, limits.lease / 2) };
}
