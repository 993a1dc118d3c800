import { invalid } from '../common/errors.js';
import { isRecord } from '../json/values.js';
import type { Message, Usage } from '../protocol/model.js';
import type { Decisions, PendingAction, Snapshot } from '../protocol/run.js';
import type { AgUiIds } from './ag-ui/encoder.js';

/** What the server keeps of a paused run. */
export interface Pause {
  snapshot: Snapshot;
  traceId: string;
  pending: PendingAction[];
  messageId: string | undefined;
  /** What `onFinish` has been told of already. */
  usage: Usage;
}

/** A protocol's request, read. It has either `input` or `decide`. */
export interface Post {
  chatId: string;
  /** A conversation that ends with the user's message. */
  input?: Message[];
  /** The client's decision on a pending call, if it sent one. */
  decide?: (call: PendingAction, pause: Pause) => Decisions[string] | undefined;
  /** What the protocol's frames must repeat. */
  ids?: AgUiIds;
  /** Payloads that only a client which has lost the paused message needs. */
  recap?: (pause: Pause) => object[];
}

const MAX_ID_LENGTH = 256;

export function idIn(body: Record<string, unknown>, name: string): string {
  const id = body[name];
  if (typeof id === 'string' && id && id.length <= MAX_ID_LENGTH) return id;
  throw invalid(`${name} must be text of 1 to ${MAX_ID_LENGTH} characters`);
}

export function recordsIn(body: Record<string, unknown>, name: string): Record<string, unknown>[] {
  const list = body[name];
  if (Array.isArray(list) && list.length && list.every(isRecord)) return list;
  throw invalid(`${name} must be an array of one or more objects`);
}

export function checkInput(input: Message[]): Message[] {
  const last = input.at(-1);
  if (last?.role !== 'user') throw invalid("messages must end with the user's");
  if (!last.content.trim() && !last.parts) throw invalid('The message is empty');
  return input;
}

export function approval(approved: unknown, reason: unknown): boolean | string | undefined {
  if (typeof approved !== 'boolean') return undefined;
  return approved || (typeof reason === 'string' && reason) || false;
}
