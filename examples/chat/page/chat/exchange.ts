import { reduceConversation, type Turn } from 'stepstream';
import type { AgentName, ChatMessage } from './api.js';
import { NEW_TIMING, reduceTiming, type Timing, type TurnEvent } from './timing.js';

/** A message and its reply. All of it comes from the server's events, so it is the same after a reload. */
export interface Exchange {
  /** The message's. */
  id: string;
  agent: AgentName;
  turn: Turn;
  timing: Timing;
  /** For each step of a plan that has begun, the index of its first part. */
  stepStarts: number[];
  /** The server is not known to have the message. */
  isUnsent?: true;
}

export function newExchange(id: string, task: string, agent: AgentName): Exchange {
  const turn: Turn = { task, parts: [], answer: '', status: 'streaming', outcome: null, error: null };
  return { id, agent, turn, timing: NEW_TIMING, stepStarts: [] };
}

export function reduceExchange(before: Exchange, event: TurnEvent): Exchange {
  // A replay begins again, and takes the place of what was shown.
  const exchange =
    event.type === 'runStart' && !event.resumed ? newExchange(before.id, event.task, event.agent) : before;
  const turn = reduceConversation([exchange.turn], event).at(-1)!;
  const stepStarts =
    event.type === 'planStepStart'
      ? [...exchange.stepStarts.slice(0, event.index), turn.parts.length]
      : exchange.stepStarts;
  return { ...exchange, turn, stepStarts, timing: reduceTiming(exchange.timing, event) };
}

/** A reply that is running is not among the messages, so its exchange is left empty and streaming. */
export function exchangesOf(messages: ChatMessage[]): Exchange[] {
  return messages.flatMap(({ id, role, content }, index) => {
    if (role !== 'user') return [];
    return (messages[index + 1]?.events ?? []).reduce(reduceExchange, newExchange(id, content, 'agent'));
  });
}

export function failExchange(exchange: Exchange, message: string): Exchange {
  return { ...reduceExchange(exchange, { type: 'error', message }), isUnsent: true };
}

/** The server's exchanges, and the page's last one where that has more to show. */
export function mergeExchanges(loaded: Exchange[], shown: Exchange | undefined): Exchange[] {
  const last = loaded.at(-1);
  const wasRunning = shown?.turn.status === 'streaming';
  if (last?.turn.status === 'streaming')
    return wasRunning && shown.id === last.id ? loaded.with(-1, shown) : loaded;
  if (!shown || loaded.some(({ id }) => id === shown.id)) return loaded;
  if (wasRunning) return [...loaded, failExchange(shown, 'The server no longer has this reply.')];
  return shown.isUnsent ? [...loaded, shown] : loaded;
}
