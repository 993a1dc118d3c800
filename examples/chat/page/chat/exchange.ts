import { type ConversationEvent, reduceConversation, type Turn } from 'stepstream';
import type { AgentName, ChatMessage } from './api.js';
import { NEW_TIMING, reduceTiming, type Timing, type TurnEvent } from './timing.js';

/** A message and its reply. All of it comes from the server's events, so it is the same after a reload. */
export interface Exchange {
  /** The message's. */
  id: string;
  /** After a reload, it is unknown until the reply begins. */
  agent: AgentName | undefined;
  turn: Turn;
  timing: Timing;
  /** The server is not known to have the message. */
  isUnsent?: true;
  /** Of an unsent message's POST, while that may still arrive. The server takes it only once. */
  postId?: string;
  /** It has failed, and sending it again would not help. */
  isFinal?: boolean;
}

export function newExchange(id: string, task: string, agent?: AgentName): Exchange {
  const turn: Turn = { task, parts: [], answer: '', status: 'streaming', outcome: null, error: null };
  return { id, agent, turn, timing: NEW_TIMING };
}

export function reduceExchange(before: Exchange, event: TurnEvent): Exchange {
  // A replay begins again, and takes the place of what was shown.
  const exchange =
    event.type === 'runStart' && !event.resumed
      ? newExchange(before.id, event.task, (event.name ?? event.agent) as AgentName)
      : before;
  const turn = reduceConversation([exchange.turn], event).at(-1)!;
  const isFinal = event.type === 'error' && event.code === 'context_full';
  return { ...exchange, turn, isFinal, timing: reduceTiming(exchange.timing, event) };
}

/** A reply that is running is not among the messages, so its exchange is left empty and streaming. */
export function exchangesOf(messages: ChatMessage[]): Exchange[] {
  return messages.flatMap(({ id, role, content }, index) => {
    if (role !== 'user') return [];
    return (messages[index + 1]?.events ?? []).reduce(reduceExchange, newExchange(id, content));
  });
}

export function failExchange(exchange: Exchange, message: string, isFinal = false): Exchange {
  // After a turn that has ended, an error would begin another, which has no task.
  const open: Exchange = { ...exchange, turn: { ...exchange.turn, status: 'streaming' } };
  return { ...reduceExchange(open, { type: 'error', message }), isUnsent: true, isFinal };
}

/** How an exchange looks from when a new message stops it, until the server's record says how it ended. */
export function interruptExchange(exchange: Exchange, decisions: Record<string, boolean> = {}): Exchange {
  const { task, traceId, pending } = exchange.turn;
  const resumed = pending?.map((call) => ({ ...call, approved: decisions[call.id] }));
  // Calls whose approval has been sent may have run.
  const events: ConversationEvent[] = resumed?.every(({ approved }) => approved !== undefined)
    ? [{ type: 'runStart', agent: 'agent', task: task!, traceId: traceId!, resumed }, { type: 'abort' }]
    : [{ type: 'abort' }];
  const turn = events.reduce(reduceConversation, [exchange.turn]).at(-1)!;
  if (turn === exchange.turn) return exchange;
  return { ...exchange, turn, timing: reduceTiming(exchange.timing, { type: 'abort' }) };
}

/** The server's exchanges, and the page's last one where that was running and has more to show. */
export function mergeExchanges(loaded: Exchange[], shown: Exchange | undefined): Exchange[] {
  const last = loaded.at(-1);
  const wasRunning = shown?.turn.status === 'streaming';
  if (last?.turn.status === 'streaming')
    return wasRunning && shown.id === last.id ? loaded.with(-1, shown) : loaded;
  if (!shown || loaded.some(({ id }) => id === shown.id)) return loaded;
  return wasRunning ? [...loaded, failExchange(shown, 'The server no longer has this reply.')] : loaded;
}
