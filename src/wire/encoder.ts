import { StepstreamError } from '../common/errors.js';
import type { Usage } from '../protocol/model.js';
import type { RunEvent } from '../protocol/run.js';
import type { PublicError } from './public-errors.js';

/** Writes one stream of events in one protocol. */
export interface Encoder {
  event(event: RunEvent): void;
  /** `usage` is what a run that failed had used. */
  end(error?: PublicError, usage?: Usage): void;
}

/** Sends one SSE frame: an object as JSON, or a protocol's own end mark. */
export type Send = (payload: object | '[DONE]') => void;

/** The events as they are, then `done` or `error`. `readSSE` is the other end. */
export function stepstreamEncoder(send: Send): Encoder {
  return {
    event(event) {
      if (event.type !== 'toolError') return send(event);
      const code = event.error instanceof StepstreamError ? event.error.code : undefined;
      send({ ...event, error: { code, message: event.error.message } });
    },
    end: (error) => send(error ? { type: 'error', ...error } : { type: 'done' }),
  };
}
