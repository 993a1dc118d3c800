import { StepstreamError } from '../common/errors.js';
import { redactKeys } from '../common/redact.js';
import type { AgentEvent } from '../protocol/run.js';
import type { PublicError } from './audience.js';

/** Writes one stream of events in one protocol. */
export interface Encoder {
  event(event: AgentEvent): void;
  end(error?: PublicError): void;
}

/** Sends one SSE frame: an object as JSON, or a protocol's own end mark. */
export type Send = (payload: object | '[DONE]') => void;

/** The events as they are, then `done` or `error`. `readSSE` is the other end. */
export function stepstreamEncoder(send: Send): Encoder {
  return {
    event(event) {
      if (event.type !== 'toolError') return send(event);
      const code = event.error instanceof StepstreamError ? event.error.code : undefined;
      send({ ...event, error: { code, message: redactKeys(event.error.message) } });
    },
    end: (error) => send(error ? { type: 'error', ...error } : { type: 'done' }),
  };
}
