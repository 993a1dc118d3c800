import type { Decisions } from 'stepstream/agents';
import type { LookUp } from '../../formats.js';
import type { TurnEvent } from './timing.js';

export const AGENTS = {
  agent: 'Tool calls',
  react: 'ReAct',
  plan: 'Plan-and-Execute',
  reflexion: 'Reflexion',
  cards: 'Cards',
  files: 'Files',
};
export type AgentName = keyof typeof AGENTS;

export interface ChatMessage {
  id: string;
  role: 'user' | 'assistant';
  content: string;
  events?: TurnEvent[];
}

export type Post =
  | { messages: ChatMessage[]; regenerate: boolean; postId: string }
  | { traceId: string; decisions: Decisions };

/** Each visitor has one chat. The agents share a store, so any of them can read it or stop it. */
const CHAT_ID = 'main';
const CHAT = `/api/chat/agent/${CHAT_ID}`;

const REFUSALS: Record<number, string> = {
  401: 'The server does not know this browser. Allow cookies, and reload the page.',
  409: 'The last reply has not stopped yet. Try again.',
  413: 'That message is too long. Shorten it, and send it again.',
};

/** Its message is for the user. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number) {
    super(REFUSALS[status] ?? 'The server could not take the request.');
    this.status = status;
  }
}

/** The same request would be refused again. */
export const isFinal = (error: unknown): boolean =>
  error instanceof Refusal && [401, 403, 413].includes(error.status);

/** After any other failure, such as a proxy's time-out, the server may have taken the request. */
export const wasNotTaken = (error: unknown): boolean => error instanceof Refusal && error.status < 500;

async function request(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (response.ok) return response;
  throw new Refusal(response.status);
}

export function post(agent: AgentName, fields: Post, signal: AbortSignal): Promise<Response> {
  const headers = { 'content-type': 'application/json' };
  const body = JSON.stringify({ chatId: CHAT_ID, ...fields });
  return request(`/api/chat/${agent}`, { method: 'POST', headers, body, signal });
}

export async function loadChat(signal: AbortSignal): Promise<ChatMessage[]> {
  return (await request(`${CHAT}/messages`, { signal })).json() as Promise<ChatMessage[]>;
}

export async function loadLookUps(traceId: string, signal: AbortSignal): Promise<LookUp[]> {
  return (await request(`/api/look-ups/${traceId}`, { signal })).json() as Promise<LookUp[]>;
}

export const deleteChat = (): Promise<Response> => request(`${CHAT}/messages`, { method: 'DELETE' });
export const followRun = (signal: AbortSignal): Promise<Response> => request(`${CHAT}/stream`, { signal });
export const stopRun = (): Promise<Response> =>
  request(`${CHAT}/stream`, { method: 'DELETE', keepalive: true });

export function explain(error: unknown): string {
  return error instanceof Refusal ? error.message : 'The server cannot be reached.';
}
