export type ErrorCode =
  | 'invalid_argument'
  | 'parser_ended'
  | 'too_long'
  | 'no_action'
  | 'tool_not_found'
  | 'invalid_input'
  | 'action_rejected'
  | 'action_held'
  | 'client_tool_failed'
  | 'token_limit'
  | 'context_full'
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
  | 'store_unavailable'
  | 'run_lost'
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

export function invalidInput(message: string): StepstreamError {
  return new StepstreamError('invalid_input', message);
}

export function rejection(reason: string, cause?: unknown): StepstreamError {
  return new StepstreamError('action_rejected', reason, { cause });
}

/** Words for anything that can be thrown. It never throws itself. */
function describe(thrown: unknown): string {
  try {
    if (typeof thrown !== 'object' || thrown === null) return String(thrown);
    const { code, message } = thrown as { code?: unknown; message?: unknown };
    if (typeof message !== 'string') return JSON.stringify(message ?? thrown);
    return typeof code === 'string' || typeof code === 'number' ? `${code}: ${message}` : message;
  } catch {
    return 'A value that cannot be shown was thrown';
  }
}

/** An error whose `message` is text. */
export function toError(thrown: unknown): Error {
  try {
    if (thrown instanceof Error && typeof thrown.message === 'string') return thrown;
  } catch {
    // Even a getter or a proxy's trap can throw.
  }
  return new Error(describe(thrown), { cause: thrown });
}

export function hasCode(error: unknown, code: ErrorCode): error is StepstreamError {
  return error instanceof StepstreamError && error.code === code;
}

/** Adds a property, such as what was known when an error was thrown, without listing it among the keys. */
export function annotate<Target>(target: Target, name: string, value: unknown): Target {
  if (target instanceof Object)
    Reflect.defineProperty(target, name, { value, configurable: true, writable: true });
  return target;
}
