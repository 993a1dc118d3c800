import type { Encoder, Send } from '../pieces.js';

/** The pieces as they are, then `done` unless the last was an error. `readSSE` is the other end. */
export function stepstreamEncoder(send: Send): Encoder {
  return { write: send, passPause() {}, end: () => send({ type: 'done' }) };
}
