import type { Reason, ReplyWriter } from './reply-writer.js';

/** One provider's stream format. */
export interface Decoder<Payload> {
  /** Whether a payload can only be this provider's. */
  recognises(payload: Payload): boolean;
  /** Starts on one reply, and gives the function that reads its payloads. */
  open(reply: ReplyWriter): (payload: Payload) => void;
}

export type Reasons = Record<string, Reason | undefined>;
