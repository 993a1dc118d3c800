import type { Step } from '../protocol/step.js';

export type ErrorCode =
  | 'invalid_argument'
  | 'parser_ended'
  | 'too_long'
  | 'no_action'
  | 'tool_not_found'
  | 'invalid_input'
  | 'action_rejected'
  | 'token_limit'
  | 'filtered'
  | 'http_error'
  | 'provider_error'
  | 'connection_failed'
  | 'incomplete_stream'
  | 'malformed_stream'
  | 'not_a_stream'
  | 'event_too_large'
  | 'timeout'
  | 'no_answer'
  | 'slow_consumer'
  | 'internal';

/** Every error that the library raises. Branch on `code`; messages may be reworded. */
export class StepstreamError extends Error {
  override name = 'StepstreamError';
  readonly code: ErrorCode;
  /** What had been read when a step was cut short. */
  declare step?: Step;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function invalid(message: string): StepstreamError {
  return new StepstreamError('invalid_argument', message);
}

export function toError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown), { cause: thrown });
}
