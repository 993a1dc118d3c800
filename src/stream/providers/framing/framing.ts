import type { StepstreamError } from '../../../common/errors.js';
import { parseExact } from '../../../core/json/exact.js';
import { parseJson } from '../../../core/json/values.js';
import { streamError } from '../errors.js';
import { incomplete } from '../payload-decoder.js';

/** Cuts a body's text into payloads. */
export interface Framing {
  feed(text: string): void;
  end(): void;
}

export function tooLarge(limit: number): StepstreamError {
  return streamError('event_too_large', `An event is longer than maxEventLength (${limit} characters)`);
}

/** Arguments that come as an object, and not as JSON text, whose numbers must keep their digits. */
const HOLDS_ARGUMENTS = /"(?:(?:args|arguments|input)"\s*:\s*\{|numberValue")/;

export function holdsArguments(json: string): boolean {
  return HOLDS_ARGUMENTS.test(json);
}

function parseEvent(json: string): unknown {
  return holdsArguments(json) ? parseExact(json) : parseJson(json);
}

/** Bad JSON in the very last event is a cut connection, not a faulty server. */
export function parsePayload(text: string, isLast: boolean, parse = parseEvent): unknown {
  const payload = parse(text);
  if (payload !== undefined) return payload;
  throw isLast ? incomplete() : streamError('malformed_stream', 'An event is not valid JSON: ', text);
}
