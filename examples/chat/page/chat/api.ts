import { HttpError, type Message, StepstreamError } from 'stepstream';
import type { Decisions } from 'stepstream/agents';

export const AGENTS = {
  agent: 'Tool calls',
  react: 'ReAct',
  plan: 'Plan-and-Execute',
  reflexion: 'Reflexion',
};
export type AgentName = keyof typeof AGENTS;

export interface Address {
  agent: AgentName;
  chatId: string;
}

export type Post = { messages: Message[] } | { traceId: string; decisions: Decisions };

const streamOf = ({ agent, chatId }: Address): string => `/api/chat/${agent}/${chatId}/stream`;

export function post({ agent, chatId }: Address, body: Post): Promise<Response> {
  const headers = { 'content-type': 'application/json' };
  return fetch(`/api/chat/${agent}`, { method: 'POST', headers, body: JSON.stringify({ chatId, ...body }) });
}

export function follow(address: Address, lastEventId: string | undefined): Promise<Response> {
  return fetch(streamOf(address), { headers: lastEventId ? { 'last-event-id': lastEventId } : {} });
}

export function cancel(address: Address): Promise<Response> {
  return fetch(streamOf(address), { method: 'DELETE', keepalive: true });
}

const REFUSALS: Record<number, string> = {
  401: 'The server does not know this browser. Allow cookies, and reload the page.',
  409: 'The server is no longer waiting for that.',
  413: 'That message is too long. Shorten it, and send it again.',
};

/** Words for the user. The server has chosen those of an error that came in the stream. */
export function explain(error: unknown): string {
  if (error instanceof HttpError) return REFUSALS[error.status] ?? 'The server could not take the message.';
  return error instanceof StepstreamError && !error.cause
    ? `${error.message}.`
    : 'The server cannot be reached.';
}
