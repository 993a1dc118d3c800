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

/** Adds what was known when an error was thrown to it, without listing that among its keys. */
export function annotate(error: unknown, name: string, value: unknown): unknown {
  if (error instanceof Object)
    Reflect.defineProperty(error, name, { value, configurable: true, writable: true });
  return error;
}
