import type { Message, Usage } from '../../protocol/model.js';
import type { RunEvent, RunStart } from '../../protocol/run.js';

/** An input or a result that is nested deeper is sent as text. */
export const MAX_VALUE_DEPTH = 200;

export interface ClientError {
  type: 'error';
  code: string;
  message: string;
  /** What a run that failed had used. */
  usage?: Usage | undefined;
}

/** In a chat, it has the `reason` that `useChat` gave with its decision. */
type ResumedCall = NonNullable<RunStart['resumed']>[number] & { reason?: string };

/** An event as a client may see it, or the error that ends its stream. It is plain JSON, and a chat's record stores it. */
export type ClientEvent = (
  | Exclude<RunEvent, { type: 'runStart' | 'toolError' | 'childEvent' }>
  | (Omit<RunStart, 'resumed'> & { resumed?: ResumedCall[] })
  | { type: 'toolError'; id: string; action: string; error: SentError; resultUnknown?: true }
  | { type: 'childEvent'; id: string; event: ClientEvent }
  | ClientError
) & {
  /** From `chatHandler`, on all but deltas: the server's time, in milliseconds since the epoch. */
  at?: number;
};

export interface SentError {
  code?: string | undefined;
  message: string;
}

/** A user's message, and what the client was shown in reply. */
export interface ChatTurn {
  id: string;
  user: Message;
  /** What the client attached to the user's message, for itself. */
  metadata?: unknown;
  replyId: string;
  /** The reply's events, under their stored name. */
  pieces: ClientEvent[];
}

/** Writes one stream of events in one protocol. A `ClientError` ends the stream, and otherwise `end` does. */
export interface Encoder {
  write(event: ClientEvent): void;
  /** The events so far led to a pause that has been decided since. These calls were `approved`. */
  skipPause(approved: string[]): void;
  end(): void;
}

/**
 * Sends one SSE frame: an object as JSON, or a protocol's own end mark. A delta also gives the name of its `part`, by
 * which it is joined to others, and its `text`, which must be the payload's last value.
 */
export type Send = (payload: object | '[DONE]', part?: string, text?: string) => void;

/** What a protocol's frames must repeat. */
export interface StreamIds {
  /** The id of the assistant's message. */
  messageId?: string;
  /** For AG-UI: the ids that the client posted. Default: new ones. */
  threadId?: string;
  runId?: string;
}

export interface EncoderIds extends StreamIds {
  /** For AG-UI: by a call's id, the message in which the client posted its result. */
  resultIds?: ReadonlyMap<unknown, string>;
}

export function writeReply(encoder: Encoder, events: ClientEvent[]): void {
  for (const event of events) encoder.write(event);
  if (events.at(-1)?.type !== 'error') encoder.end();
}

/** The payloads that a whole reply is sent as. */
export function payloadsOf<Payload>(
  encoderOf: (send: Send, ids: StreamIds) => Encoder,
  { replyId, pieces }: ChatTurn,
): Payload[] {
  const payloads: Payload[] = [];
  writeReply(
    encoderOf((payload) => payloads.push(payload as Payload), { messageId: replyId }),
    pieces,
  );
  return payloads;
}

export type Delta = Extract<ClientEvent, { type: `${string}Delta` }> & { id?: string };

export function isDelta(event: ClientEvent): event is Delta {
  return event.type.endsWith('Delta');
}
