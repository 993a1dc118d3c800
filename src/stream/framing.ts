import type { StepstreamError } from '../common/errors.js';
import { parseJson } from '../common/json.js';
import { excerpt, streamError } from './errors.js';
import { incomplete } from './payload-decoder.js';

/** Cuts a body's text into payloads. */
export interface Framing {
  feed(text: string): void;
  end(): void;
}

export function tooLarge(limit: number): StepstreamError {
  return streamError('event_too_large', `An event is longer than maxEventLength (${limit} characters)`);
}

/** Bad JSON in the very last event is a cut connection, not a faulty server. */
export function parsePayload(text: string, isLast: boolean, parse = parseJson): unknown {
  const payload = parse(text);
  if (payload !== undefined) return payload;
  throw isLast
    ? incomplete()
    : streamError('malformed_stream', `An event is not valid JSON: ${excerpt(text)}`);
}
